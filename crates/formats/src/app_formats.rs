//! The types that only an application itself understands, such as a spreadsheet's cells with their formulas.

use bytes::Bytes;

use crate::raw_types::INKSCAPE;
use crate::{Offer, Platform};

/// The most bytes and types of one copy's own formats.
pub const APP_BYTES_LIMIT: usize = 8 << 20;
pub const APP_TYPES_LIMIT: usize = 32;
/// LibreOffice describes a whole object in a type's name.
pub const TYPE_NAME_LIMIT: usize = 1024;

const SVG: &str = "image/svg+xml";

// Each pattern is in lower case. One that ends in `*` stands for every name that starts so.

/// Asking for one of these changes something: it deletes, saves a file, or leaves a link in the document.
const WITH_SIDE_EFFECTS: &[&str] = &[
    "delete",
    "insert_*",
    "save_targets",
    "xdnd*",
    "application/vnd.portal.*",
    "application/x-moz-file*",
    "application/x-openoffice-link*",
    "link",
    "link source*",
    "objectlink",
    "ownerlink",
    "filecontents",
    "filegroupdescriptor*",
    "com.apple.pasteboard.promised-*",
    "com.apple.nsfilepromise*",
    "nspromise*",
    "com.microsoft.link-source",
    "com.microsoft.objectlink",
];
/// The same thing drawn once more, which can freeze an application for as long as it draws.
const PICTURES: &[&str] = &[
    "image/*",
    "pixmap",
    "bitmap",
    "drawable",
    "postscript",
    "encapsulated_postscript*",
    "adobe_portable_document_format",
    "apple_pict",
    "application/pdf",
    "application/postscript",
    "application/x-qt-image",
    "application/x-moz-nativeimage",
    "application/x-openoffice-bitmap*",
    "application/x-openoffice-emf*",
    "application/x-openoffice-wmf*",
    "application/x-openoffice-gdimetafile*",
    "application/x-openoffice-highcontrast*",
    "application/x-openoffice-svbx*",
    "java_dataflavor:image/*",
    "png",
    "jfif",
    "gif",
    "com.adobe.pdf",
    "com.apple.pict",
    "com.compuserve.gif",
    "com.microsoft.bmp",
    "public.heic",
];
/// The usual formats in other spellings.
const DUPLICATES: &[&str] = &[
    "text/plain*",
    "text/html*",
    "text/richtext",
    "text/unicode",
    "compound_text",
    "c_string",
    "utf-*",
    "iso10646-1",
    "application/x-libreoffice-tsvc",
    "application/x-openoffice-sylk*",
    "application/x-openoffice-dif*",
    "rich text format*",
    "public.utf16*",
];
/// These tell of the owner, the clipboard or the moment, and would be wrong or harmful later.
const TRANSIENT: &[&str] = &[
    "targets",
    "timestamp",
    "multiple",
    "target_sizes",
    "incr",
    "background",
    "foreground",
    "colormap",
    "character_position",
    "column_number",
    "line_number",
    "length",
    "list_length",
    "class",
    "client_window",
    "file_name",
    "host_name",
    "hostname",
    "ip_address",
    "module",
    "name",
    "os",
    "owner_os",
    "procedure",
    "process",
    "task",
    "user",
    "tk_*",
    "_motif_*",
    "gtk_text_buffer_contents",
    "java_dataflavor:application/x-java-jvm-local*",
    "java_dataflavor:application/x-java-remote*",
    "application/x-libreoffice-internal-id*",
    "application/x-kde-cutselection",
    "application/x-kde-onlyreplaceempty",
    "application/x-copyq-*",
    "chromium/x-internal-*",
    "chromium internal source *",
    "org.chromium.internal.*",
    "org.nspasteboard.*",
    "com.apple.is-remote-clipboard",
    "com.microsoft.ole.source.*",
    "dyn.*",
    "cf_*",
    "dataobject*",
    "ole private data",
    "embed source",
    "embedded object",
    "native",
    "object descriptor",
    "preferred dropeffect",
    "canincludeinclipboardhistory",
    "canuploadtocloudclipboard",
];

/// The bytes of one raw type, under any name.
#[derive(Clone, PartialEq, Eq)]
pub struct RawValue {
    pub name: String,
    pub bytes: Bytes,
}

impl RawValue {
    /// All that a write puts on the clipboard. An application's own formats are the richest, so they lead.
    pub fn all(offers: Vec<Offer>, mut app_formats: Vec<Self>) -> Vec<Self> {
        app_formats
            .extend(offers.into_iter().map(|offer| Self { name: offer.name.into(), bytes: offer.bytes }));
        app_formats
    }
}

impl Platform {
    /// The offered types that are worth keeping as the application's own, in its order.
    pub fn app_types(self, offered: &[String]) -> Vec<&str> {
        if offered.iter().any(|name| name == INKSCAPE) {
            return vec![INKSCAPE];
        }
        let has_other_picture = offered.iter().any(|name| name.starts_with("image/") && name != SVG);
        let mut types = Vec::new();
        for name in offered.iter().map(String::as_str) {
            let is_wanted = self.is_app_type(name) && !(name == SVG && has_other_picture);
            if is_wanted && types.len() < APP_TYPES_LIMIT && !types.contains(&name) {
                types.push(name);
            }
        }
        types
    }

    /// Whether a type may be kept and offered as an application's own.
    pub fn is_app_type(self, name: &str) -> bool {
        if !(1..=TYPE_NAME_LIMIT).contains(&name.len()) || name.contains(char::is_control) {
            return false;
        }
        let lower = name.to_ascii_lowercase();
        let fits = |pattern: &&str| {
            pattern.strip_suffix('*').map_or(lower == *pattern, |start| lower.starts_with(start))
        };
        let is_ruled_out = [WITH_SIDE_EFFECTS, PICTURES, DUPLICATES, TRANSIENT]
            .iter()
            .any(|patterns| patterns.iter().any(fits));
        // Beside its own names, macOS lists each type again under an old one, in words.
        let is_old_name = self == Self::MacOs && (name.contains(' ') || !name.contains('.'));
        let is_known = self.encoding_of(name).is_some() || self.is_marker(name) || self.is_address_type(name);
        [INKSCAPE, SVG].contains(&name) || !(is_ruled_out || is_old_name || is_known)
    }
}
