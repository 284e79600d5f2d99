//! GPaste's `history.xml`, which has the newest item first.

use std::fs::File;
use std::io::{BufReader, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use cliplog_formats::Platform;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::stored::{Stored, WANTED};
use crate::host::Host;
use crate::item::{LeftOut, Sink};
use crate::places::open_file;
use crate::values::Values;

const VERSION: &str = "2.0";

pub fn read(host: &dyn Host, path: &Path, sink: Sink) -> Result<()> {
    each_stored(path, |stored| sink(stored.and_then(|stored| stored.into_item(host, path))))
}

/// Oldest first.
pub fn each_stored(path: &Path, mut visit: impl FnMut(Result<Stored, LeftOut>) -> Result<()>) -> Result<()> {
    // GPaste saves by replacing the file, so an open one stays as it is.
    let file = open_file(path, WANTED)?;
    for start in item_starts(&file, path)?.into_iter().rev() {
        visit(item_at(&file, start).ok_or(LeftOut::Unreadable))?;
    }
    Ok(())
}

/// Checks the whole file, and keeps none of its text.
fn item_starts(file: &File, path: &Path) -> Result<Vec<u64>> {
    let shown = path.display();
    let mut reader = Reader::from_reader(BufReader::new(file));
    let mut buffer = Vec::new();
    let version = version_of(&mut reader);
    let version = version.with_context(|| format!("{shown} holds no history of GPaste; give {WANTED}"))?;
    ensure!(
        version == VERSION,
        "{shown} has version {version}, and cliplog reads {VERSION}; upgrade the older of GPaste and cliplog"
    );
    let mut starts = Vec::new();
    loop {
        let start = reader.buffer_position();
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(tag)) if tag.name().0 == "item" => starts.push(start),
            Ok(Event::End(tag)) if tag.name().0 == "history" => return Ok(starts),
            Ok(Event::Eof) | Err(_) => {
                bail!("{shown} is cut short or damaged; copy it again, or use a backup")
            }
            Ok(_) => {}
        }
        buffer.clear();
    }
}

fn version_of(reader: &mut Reader<BufReader<&File>>) -> Option<String> {
    loop {
        match reader.read_event_into(&mut Vec::new()).ok()? {
            Event::Start(tag) if tag.name().0 == "history" => return attribute(&tag, "version"),
            Event::Start(_) | Event::Eof => return None,
            _ => {}
        }
    }
}

fn item_at(mut file: &File, start: u64) -> Option<Stored> {
    file.seek(SeekFrom::Start(start)).ok()?;
    let mut reader = Reader::from_reader(BufReader::new(file));
    let mut buffer = Vec::new();
    let Event::Start(tag) = reader.read_event_into(&mut buffer).ok()? else { return None };
    let mut stored = Stored {
        kind: attribute(&tag, "kind")?,
        main: String::new(),
        values: Values::new(Platform::Linux),
        seconds: attribute(&tag, "date").and_then(|date| date.parse().ok()),
        is_favourite: attribute(&tag, "favourite").is_some_and(|flag| flag == "true"),
    };
    let mut mime = None;
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).ok()? {
            Event::Start(tag) => mime = attribute(&tag, "mime"),
            Event::CData(data) => match mime.take() {
                Some(mime) => {
                    let bytes = BASE64_STANDARD.decode(data.into_inner().trim()).ok()?;
                    stored.values.add(mime, Some(bytes));
                }
                // GPaste escapes these two even inside CDATA.
                None => stored.main += &data.into_inner().replace("&gt;", ">").replace("&amp;", "&"),
            },
            Event::End(tag) if tag.name().0 == "item" => return Some(stored),
            Event::Eof => return None,
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}
