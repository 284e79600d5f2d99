//! What an importer finds: an item, or a reason to leave one out.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use cliplog_formats::{Content, RawValue, Representation};
use jiff::Timestamp;
use serde_json::{Value, json};

pub type Found = Result<Item, LeftOut>;
pub type Sink<'a> = &'a mut dyn FnMut(Found) -> Result<()>;

#[derive(Default)]
pub struct Item {
    pub content: Content,
    pub app_formats: Vec<RawValue>,
    pub source_url: Option<String>,
    pub copied_at: Option<Timestamp>,
    pub first_copied_at: Option<Timestamp>,
    pub copy_count: Option<u64>,
    pub app: Option<String>,
    pub pinned: bool,
    /// Only a pin keeps it.
    pub name: Option<String>,
}

impl Item {
    /// A line of an export.
    pub fn into_line(self) -> Value {
        let encode = |bytes: &[u8]| BASE64_STANDARD.encode(bytes);
        let representation =
            |value: &Representation| json!({"encoding": value.encoding, "base64": encode(&value.bytes)});
        let app_format = |value: &RawValue| json!({"type": value.name, "base64": encode(&value.bytes)});
        json!({
            "representations": Vec::from_iter(self.content.iter().map(representation)),
            "appFormats": Vec::from_iter(self.app_formats.iter().map(app_format)),
            "sourceUrl": self.source_url,
            "copiedAt": self.copied_at,
            "firstCopiedAt": self.first_copied_at,
            "copyCount": self.copy_count,
            "app": self.app,
            "pinned": self.pinned,
            "pinName": self.name,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeftOut {
    Marked,
    FromAnotherDevice,
    Encrypted,
    NoKnownFormat,
    TooLarge,
    Changed,
    Unreadable,
}

impl LeftOut {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Marked => "marked as a password, or as not to be kept",
            Self::FromAnotherDevice => "from Universal Clipboard, where a password loses its mark",
            Self::Encrypted => "encrypted",
            Self::NoKnownFormat => "no text, files or image that cliplog reads",
            Self::TooLarge => "over the limit of 64 MiB for a format, or of 128 MiB in all",
            Self::Changed => "moved or removed during the import; import again",
            Self::Unreadable => "missing or damaged in the source",
        }
    }
}
