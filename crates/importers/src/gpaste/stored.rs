//! An item as both of GPaste's stores describe it.

use std::path::Path;

use cliplog_formats::{Content, Encoding, Format, Representation};
use jiff::Timestamp;

use crate::host::Host;
use crate::item::{Found, Item, LeftOut};
use crate::values::{Values, read_file};

pub const WANTED: &str = "GPaste's history.xml or history.db";
const TEXT: &str = "text/plain;charset=utf-8";
pub const IMAGE: &str = "image/png";
/// Its names for the types beside the main value.
const TYPES: [(&str, &str); 5] = [
    ("text-html", "text/html"),
    ("text-html-utf8", "text/html;charset=utf-8"),
    ("text-xml", "text/xml"),
    ("text-xml-utf8", "text/xml;charset=utf-8"),
    ("gnome-copied-files", "x-special/gnome-copied-files"),
];

pub struct Stored {
    pub kind: String,
    /// The text, the files, or the path of an image that is not among the `values`.
    pub main: String,
    pub values: Values,
    pub seconds: Option<i64>,
    pub is_favourite: bool,
}

impl Stored {
    /// `history` is the file that it is in.
    pub fn into_item(mut self, host: &dyn Host, history: &Path) -> Found {
        for (own_name, name) in TYPES {
            for bytes in self.values.take(|other| other == own_name) {
                self.values.add(name, bytes);
            }
        }
        match self.kind.as_str() {
            "Password" => return Err(LeftOut::Marked),
            "Image" if self.values.has(IMAGE) => {}
            "Image" => self.values.add(IMAGE, read_image(host, Path::new(&self.main), history)?),
            "Uris" => add_files(&mut self.values, self.main),
            _ => self.values.add(TEXT, Some(self.main.into_bytes())),
        }
        let copied_at = self.seconds.and_then(|seconds| Timestamp::from_second(seconds).ok());
        Ok(Item { copied_at, pinned: self.is_favourite, ..self.values.to_item()? })
    }
}

/// Older versions list paths, and newer ones URIs.
fn add_files(values: &mut Values, files: String) {
    let from_paths = Content::from_value(Format::Files, files.clone().into()).ok();
    let list = from_paths.and_then(|content| content.get(Format::Files).cloned());
    let list = list.unwrap_or_else(|| Representation::new(Encoding::UriList, files.replace('\n', "\r\n")));
    let text = list.decode().map_or(files, String::from);
    values.add(TEXT, Some(text.into_bytes()));
    values.add("text/uri-list", Some(list.bytes.into()));
}

fn read_image(host: &dyn Host, path: &Path, history: &Path) -> Result<Option<Vec<u8>>, LeftOut> {
    // In a folder that has been moved, the images lie beside the history.
    let inside = path.to_str().and_then(|path| path.rsplit_once("/gpaste/"));
    let moved = inside.map(|(_, rest)| history.with_file_name(rest));
    read_file(host, moved.as_deref().filter(|moved| moved.is_file()).unwrap_or(path))
}
