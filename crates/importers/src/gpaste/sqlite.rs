//! GPaste's `history.db`.

use std::path::Path;

use anyhow::{Result, ensure};
use cliplog_formats::Platform;

use super::stored::{IMAGE, Stored, WANTED};
use crate::database::{Columns, Database, Schema};
use crate::host::Host;
use crate::item::Sink;
use crate::values::Values;

const NEWEST_VERSION: i64 = 3;
const SCHEMA: Schema = Schema {
    manager: "GPaste",
    wanted: WANTED,
    platform: Platform::Linux,
    items: "items",
    values: "special_values",
    item_column: "item_id",
    type_column: "mime",
    bytes_column: "data",
};

pub fn read(host: &dyn Host, path: &Path, sink: Sink) -> Result<()> {
    Database::read(host, path, &SCHEMA, |database| {
        database.each("PRAGMA user_version", |row| {
            let version = row.integer("user_version").unwrap_or_default();
            let shown = path.display();
            ensure!(version <= NEWEST_VERSION, "{shown} has version {version}; upgrade cliplog to read it");
            Ok(())
        })?;
        database.each("SELECT * FROM items ORDER BY rank", |row| {
            let values = database.values(row.integer("id"))?;
            sink(stored(&row, values).into_item(host, path))
        })
    })
}

pub fn stored(row: &Columns, mut values: Values) -> Stored {
    if let Some(image) = row.bytes("image") {
        values.add(IMAGE, Some(image.to_vec()));
    }
    Stored {
        kind: row.text("kind").unwrap_or_default(),
        main: String::from_utf8_lossy(row.bytes("value").unwrap_or_default()).into_owned(),
        values,
        seconds: row.integer("date"),
        is_favourite: row.is_set("favourite"),
    }
}
