//! Which of the types that an application offers are worth asking for.

use bytes::Bytes;
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::Encoding::{self, *};
use crate::{Format, Representation, windows};

/// Java knows it only in this spelling.
pub(crate) const HTML_IN_UTF8: &str = "text/html;charset=UTF-8";
/// Inkscape offers each of its export filters beside this, and some open a dialog when they are asked.
pub(crate) const INKSCAPE: &str = "image/x-inkscape-svg";
/// Firefox gives a copy's site in this type.
const FIREFOX_ORIGIN: &str = "text/x-moz-url-priv";

/// A family of type names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    Linux,
    MacOs,
    Windows,
}

/// An offered type that maps to a format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Source<'a> {
    pub name: &'a str,
    pub encoding: Encoding,
}

impl Source<'_> {
    /// Text in a charset that its type names is kept as UTF-8, and Windows' padding is cut off.
    pub fn representation(&self, bytes: Bytes) -> Representation {
        match named_charset(self.name) {
            Some((_, charset)) if charset != UTF_8 => {
                Representation::new(self.encoding, charset.decode(&bytes).0.into_owned())
            }
            _ => Representation::new(self.encoding, bytes.slice(..windows::value_length(self.name, &bytes))),
        }
    }
}

// Within a format the best type stands first.
const LINUX: &[(&str, Encoding)] = &[
    ("UTF8_STRING", Utf8),
    ("text/plain;charset=utf-8", Utf8),
    ("text/plain", Utf8),
    ("STRING", Latin1),
    ("TEXT", Utf8),
    (HTML_IN_UTF8, Html),
    ("text/html", Html),
    ("text/rtf", Rtf),
    ("application/rtf", Rtf),
    ("image/png", Png),
    ("image/jpeg", Jpeg),
    ("image/webp", Webp),
    ("image/bmp", Bmp),
    ("image/tiff", Tiff),
    ("text/uri-list", UriList),
    ("x-special/gnome-copied-files", GnomeFiles),
    ("x-special/mate-copied-files", GnomeFiles),
    ("application/x-kde4-urilist", UriList),
];

const MACOS: &[(&str, Encoding)] = &[
    ("public.utf8-plain-text", Utf8),
    ("public.html", Html),
    ("public.rtf", Rtf),
    ("public.png", Png),
    ("public.tiff", Tiff),
    ("public.jpeg", Jpeg),
    ("public.file-url", UriList),
];

const WINDOWS: &[(&str, Encoding)] = &[
    (windows::TEXT, WindowsText),
    (windows::HTML, WindowsHtml),
    (windows::RTF, Rtf),
    ("PNG", Png),
    ("CF_DIBV5", Dib),
    ("CF_DIB", Dib),
    ("CF_HDROP", WindowsFiles),
];

impl Platform {
    pub(crate) fn types(self) -> &'static [(&'static str, Encoding)] {
        match self {
            Self::Linux => LINUX,
            Self::MacOs => MACOS,
            Self::Windows => WINDOWS,
        }
    }

    /// The types whose presence means "do not record". Their bytes can be the password.
    pub(crate) fn markers(self) -> &'static [&'static str] {
        match self {
            Self::Linux => &["x-kde-passwordManagerHint"],
            Self::MacOs => &[
                "org.nspasteboard.ConcealedType",
                "org.nspasteboard.TransientType",
                "com.agilebits.onepassword",
                "net.antelle.keeweb",
                "de.petermaurer.TransientPasteboardType",
            ],
            Self::Windows => &["ExcludeClipboardContentFromMonitorProcessing", "Clipboard Viewer Ignore"],
        }
    }

    /// The type in which Chromium and the browsers built on it give the address of a copy's page.
    pub fn source_address_type(self) -> &'static str {
        match self {
            Self::Linux => "chromium/x-source-url",
            Self::MacOs => "org.chromium.source-url",
            Self::Windows => "Chromium internal source URL",
        }
    }

    /// Every type that can name a copy's page, the most exact first.
    pub fn address_types(self) -> impl Iterator<Item = &'static str> {
        [self.source_address_type()].into_iter().chain((self == Self::Linux).then_some(FIREFOX_ORIGIN))
    }

    pub(crate) fn is_address_type(self, name: &str) -> bool {
        self.address_types().any(|known| known == name)
    }

    /// The address in the bytes of one of [`Self::address_types`]. Firefox gives it in UTF-16.
    pub fn address_in(bytes: &[u8]) -> String {
        let charset = if bytes.get(1) == Some(&0) { UTF_16LE } else { UTF_8 };
        charset.decode(bytes).0.trim_end_matches('\0').to_owned()
    }

    /// Some versions of KeePassXC give Linux's marker on Windows too.
    pub fn is_marker(self, name: &str) -> bool {
        self.markers().iter().chain(Self::Linux.markers()).any(|marker| marker.eq_ignore_ascii_case(name))
    }

    pub fn encoding_of(self, name: &str) -> Option<Encoding> {
        self.types().iter().find(|(known, _)| same_type(known, name)).map(|&(_, encoding)| encoding)
    }

    /// The offered types that hold `format`, best first.
    pub fn sources(self, offered: &[String], format: Format) -> impl Iterator<Item = Source<'_>> {
        let known = self.types().iter().filter(move |(_, encoding)| encoding.format() == format.source());
        let mut sources = Vec::from_iter(known.filter_map(|&(known, encoding)| {
            offered.iter().find(|name| same_type(known, name)).map(|name| Source { name, encoding })
        }));
        let others = offered.iter().filter(|name| self == Self::Linux && self.encoding_of(name).is_none());
        let named = others.filter_map(|name| Some(Source { name, encoding: named_charset(name)?.0 }));
        sources.extend(named.filter(|source| source.encoding.format() == format.source()));
        // Inkscape's HTML is an export, for which it starts a script.
        sources.retain(|source| source.encoding != Html || !offered.iter().any(|name| name == INKSCAPE));
        sources.sort_by_key(|source| charset_rank(source.name));
        sources.into_iter()
    }
}

/// For a text or HTML whose type names a charset.
fn named_charset(name: &str) -> Option<(Encoding, &'static encoding_rs::Encoding)> {
    let mut parts = name.split(';').map(str::trim);
    let encoding = match parts.next()?.to_ascii_lowercase().as_str() {
        "text/plain" => Utf8,
        "text/html" => Html,
        _ => return None,
    };
    let (_, label) =
        parts.filter_map(|part| part.split_once('=')).find(|(key, _)| key.eq_ignore_ascii_case("charset"))?;
    Some((encoding, encoding_rs::Encoding::for_label_no_replacement(label.trim_matches('"').as_bytes())?))
}

/// Lower is better. A type that names no charset is in that of the locale, which may lose characters.
fn charset_rank(name: &str) -> u8 {
    match named_charset(name) {
        _ if name == "UTF8_STRING" => 0,
        Some((_, charset)) if charset == UTF_8 => 0,
        Some((_, charset)) if charset == UTF_16LE || charset == UTF_16BE => 1,
        Some(_) if name.to_ascii_lowercase().contains("ascii") => 4,
        Some(_) => 2,
        None => 3,
    }
}

/// Toolkits differ in case and spacing: `text/plain; charset=UTF-8`.
fn same_type(known: &str, offered: &str) -> bool {
    fn plain(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|&byte| byte != b' ').map(|byte| byte.to_ascii_lowercase())
    }
    plain(known).eq(plain(offered))
}
