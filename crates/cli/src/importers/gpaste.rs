//! GPaste's `history.xml`, version 2.0. Its passwords are left out.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use cliplog_formats::{Content, Format};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use serde_json::Value;

use super::{Sink, content_of, line_of};
use crate::home::Home;
use crate::terminal::tell;

#[derive(Default)]
struct Item {
    kind: String,
    date: Option<String>,
    /// Each with its type, but for the main one.
    values: Vec<(Option<String>, String)>,
}

pub fn read(file: Option<PathBuf>, sink: Sink) -> Result<()> {
    let usual =
        || Home::find().map(|home| home.folder("XDG_DATA_HOME", ".local/share").join("gpaste/history.xml"));
    let path = file.map_or_else(usual, Ok)?;
    let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let attribute = |tag: &BytesStart, name| Some(tag.try_get_attribute(name).ok()??.value.into_owned());
    let (mut reader, mut items) = (Reader::from_str(&text), Vec::<Item>::new());
    loop {
        match (
            reader.read_event().ok().with_context(|| format!("{} is not valid XML", path.display()))?,
            items.last_mut(),
        ) {
            (Event::Start(tag), _) if tag.name().0 == "item" => {
                items.push(Item {
                    kind: attribute(&tag, "kind").unwrap_or_default(),
                    date: attribute(&tag, "date"),
                    ..Item::default()
                });
            }
            (Event::Start(tag), Some(item)) if tag.name().0 == "value" => {
                item.values.push((attribute(&tag, "mime"), String::new()))
            }
            (Event::CData(data), Some(item)) => {
                // GPaste escapes these two even inside CDATA.
                let value = data.into_inner().replace("&gt;", ">").replace("&amp;", "&");
                item.values.last_mut().into_iter().for_each(|(_, text)| text.push_str(&value));
            }
            (Event::Eof, _) => return items.into_iter().rev().filter_map(line).try_for_each(sink),
            _ => {}
        }
    }
}

fn line(item: Item) -> Option<Value> {
    let main = item.values.iter().find(|(mime, _)| mime.is_none())?.1.clone();
    let mut content = match item.kind.as_str() {
        "Password" => return None,
        "Uris" => Content::from_value(Format::Files, main.clone().into()).unwrap_or(Content::from_text(main)),
        "Image" => {
            let bytes = fs::read(&main)
                .inspect_err(|error| tell(format_args!("the image {main} is left out: {error}")));
            content_of(vec![("image/png".into(), bytes.ok()?)])
        }
        _ => Content::from_text(main),
    };
    let typed = item.values.into_iter().filter_map(|(mime, value)| {
        let name = match mime?.as_str() {
            "text-html" => "text/html".to_owned(),
            "gnome-copied-files" => "x-special/gnome-copied-files".to_owned(),
            other => other.to_owned(),
        };
        Some((name, BASE64_STANDARD.decode(value.trim()).ok()?))
    });
    content_of(typed.collect()).iter().cloned().for_each(|value| content.insert(value));
    let mut line = line_of(&content);
    line["copiedAt"] =
        serde_json::json!(item.date.and_then(|date| jiff::Timestamp::from_second(date.parse().ok()?).ok()));
    Some(line)
}
