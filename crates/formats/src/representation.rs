use std::borrow::Cow;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::{Error, Format, files, windows};

/// How a representation's bytes are laid out, whatever the platform calls the type.
///
/// The store keeps the position of a variant and an export keeps its name: only append.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    Utf8,
    Latin1,
    /// UTF-16LE, ended by a NUL.
    WindowsText,
    /// UTF-8, or whatever a byte-order mark says.
    Html,
    /// A header of byte offsets, then UTF-8.
    WindowsHtml,
    Rtf,
    Png,
    Jpeg,
    Webp,
    Bmp,
    Tiff,
    /// A BMP without its file header.
    Dib,
    UriList,
    /// `copy` or `cut`, then one URI a line.
    GnomeFiles,
    /// A `DROPFILES` structure.
    WindowsFiles,
}

impl Encoding {
    pub fn format(self) -> Format {
        match self {
            Self::Utf8 | Self::Latin1 | Self::WindowsText => Format::Text,
            Self::Html | Self::WindowsHtml => Format::Html,
            Self::Rtf => Format::Rtf,
            Self::Png | Self::Jpeg | Self::Webp | Self::Bmp | Self::Tiff | Self::Dib => Format::Image,
            Self::UriList | Self::GnomeFiles | Self::WindowsFiles => Format::Files,
        }
    }
}

/// The bytes of one raw type of one copy, exactly as the application gave them.
#[derive(Clone, PartialEq, Eq)]
pub struct Representation {
    pub encoding: Encoding,
    pub bytes: Bytes,
}

impl Representation {
    pub fn new(encoding: Encoding, bytes: impl Into<Bytes>) -> Self {
        Self { encoding, bytes: bytes.into() }
    }

    pub fn format(&self) -> Format {
        self.encoding.format()
    }

    /// The value of any format but an image: text, markup, or paths, one a line.
    pub fn decode(&self) -> Result<Cow<'_, str>, Error> {
        let bytes = &self.bytes[..];
        Ok(match self.encoding {
            _ if bytes.is_empty() => "".into(),
            Encoding::Utf8 | Encoding::Rtf => encoding_rs::UTF_8.decode_without_bom_handling(bytes).0,
            Encoding::Latin1 => encoding_rs::mem::decode_latin1(bytes),
            Encoding::WindowsText => windows::decode_text(bytes).into(),
            Encoding::Html => encoding_rs::UTF_8.decode(bytes).0,
            Encoding::WindowsHtml => windows::decode_html(bytes),
            Encoding::UriList | Encoding::GnomeFiles => files::paths(bytes)?.into(),
            Encoding::WindowsFiles => windows::decode_files(bytes)?.into(),
            _ => return Err(Error::Undecodable),
        })
    }

    /// The page that it was copied from, where its own bytes say so.
    pub fn source_address(&self) -> Option<&str> {
        if self.encoding == Encoding::WindowsHtml { windows::source_of_html(&self.bytes) } else { None }
    }
}

// Written by hand so that no log line can carry copied bytes.
impl std::fmt::Debug for Representation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}({} bytes)", self.encoding, self.bytes.len())
    }
}
