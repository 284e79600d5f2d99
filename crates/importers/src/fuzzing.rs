//! What the fuzz target needs: each importer's parsing, with no program to run and no file to follow.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cliplog_formats::{COPY_LIMIT, Platform};
use rusqlite::Connection;
use rusqlite::types::Value;

use crate::core_data::ExternalStorage;
use crate::database::Columns;
use crate::gpaste::stored::Stored;
use crate::gpaste::{sqlite, xml};
use crate::host::Host;
use crate::item::Found;
use crate::snapshot::Snapshot;
use crate::values::{Values, single_value};
use crate::{cliphist, copyq, ditto, maccy, ringboard};

struct Silent;

impl Host for Silent {
    fn tell(&self, _: &str) {}

    fn home(&self) -> Result<PathBuf> {
        bail!("there is no home folder")
    }

    fn folder(&self, _: &str, _: &str) -> Result<PathBuf> {
        self.home()
    }

    fn on_interrupt(&self, _: Box<dyn FnOnce() + Send>) -> io::Result<()> {
        Ok(())
    }
}

/// Panics unless an item is within the limits, and makes one line.
fn check(found: Found) {
    let Ok(item) = found else { return };
    assert!((1..=COPY_LIMIT).contains(&item.content.size()));
    assert!(!item.into_line().to_string().contains('\n'));
}

pub fn ringboard(folder: &Path) {
    _ = ringboard::read(&Silent, Some(folder.into()), &mut |found| {
        check(found);
        Ok(())
    });
}

/// `image` stands for any file that the history names.
pub fn gpaste_xml(history: &Path, image: &str) {
    _ = xml::each_stored(history, |stored| {
        if let Ok(stored) = stored {
            check_gpaste(stored, history, image);
        }
        Ok(())
    });
}

/// The fields are as for [`ditto`], and `image` as for [`gpaste_xml`].
pub fn gpaste_row(history: &Path, image: &str, fields: &[&[u8]]) {
    let names = ["kind", "value", "date", "favourite", "image"];
    with_row(&names, fields, Platform::Linux, |row, values| {
        check_gpaste(sqlite::stored(row, values), history, image);
    });
}

fn check_gpaste(mut stored: Stored, history: &Path, image: &str) {
    if stored.kind == "Image" {
        stored.main = image.into();
    }
    check(stored.into_item(&Silent, history));
}

/// The header of a database, and of any log beside it.
pub fn snapshot(database: &Path) {
    drop(Snapshot::take(&Silent, database));
}

pub fn cliphist(line: &[u8], value: &[u8]) {
    if let Some(listed) = cliphist::parse(&String::from_utf8_lossy(line)) {
        check(single_value(&listed.mime, Some(value.into())));
    }
}

pub fn copyq(line: &[u8]) {
    if let Ok(copyq::Printed::Item(encoded)) = serde_json::from_slice(line) {
        check(copyq::item(encoded));
    }
}

/// The fields are the row's columns, and then types and values in turn.
pub fn ditto(fields: &[&[u8]]) {
    let names = ["mText", "QuickPasteText", "lDate", "lDontAutoDelete", "lParentID", "stickyClipOrder"];
    with_row(&names, fields, Platform::Windows, |row, values| check(ditto::item(row, values)));
}

/// As [`ditto`]. Each value has Core Data's prefix, or none.
pub fn maccy(store: &Path, fields: &[&[u8]]) {
    let names = ["ZTITLE", "ZPIN", "ZLASTCOPIEDAT", "ZFIRSTCOPIEDAT", "ZNUMBEROFCOPIES", "ZAPPLICATION"];
    let external = ExternalStorage::beside(&Silent, store);
    with_row(&names, fields, Platform::MacOs, |row, stored| {
        let values = stored.resolved(|bytes| external.resolve(bytes));
        check(values.and_then(|values| maccy::item(row, values)));
    });
}

fn with_row(names: &[&str], fields: &[&[u8]], platform: Platform, visit: impl FnOnce(&Columns, Values)) {
    thread_local!(static CONNECTION: Connection = Connection::open_in_memory().unwrap());
    let Some((columns, rest)) = fields.split_at_checked(names.len()) else { return };
    let mut values = Values::new(platform);
    for [name, bytes] in rest.as_chunks().0 {
        values.add(String::from_utf8_lossy(name), Some(bytes.to_vec()));
    }
    let query = format!("SELECT ? AS {}", names.join(", ? AS "));
    let parameters = rusqlite::params_from_iter(columns.iter().copied().map(column_of));
    CONNECTION.with(|connection| {
        let mut statement = connection.prepare_cached(&query).unwrap();
        let mut rows = statement.query(parameters).unwrap();
        visit(&Columns(rows.next().unwrap().unwrap()), values);
    });
}

/// SQLite lets any column hold any type.
fn column_of(bytes: &[u8]) -> Value {
    let text = String::from_utf8_lossy(bytes);
    let number = text.parse().map(Value::Integer).or_else(|_| text.parse().map(Value::Real));
    number.unwrap_or_else(|_| Value::Blob(bytes.into()))
}
