//! Maccy's Core Data store.

use std::path::PathBuf;

use anyhow::Result;
use cliplog_formats::{Kind, Platform};
use cliplog_protocol::path_url;
use jiff::Timestamp;

use crate::core_data::ExternalStorage;
use crate::database::{Columns, Database, Schema};
use crate::host::Host;
use crate::item::{Found, Item, LeftOut, Sink};
use crate::values::Values;
use crate::{places, titles};

const SCHEMA: Schema = Schema {
    manager: "Maccy",
    wanted: "Maccy's Storage.sqlite",
    platform: Platform::MacOs,
    items: "ZHISTORYITEM",
    values: "ZHISTORYITEMCONTENT",
    item_column: "ZITEM",
    type_column: "ZTYPE",
    bytes_column: "ZVALUE",
};
/// The values of a deleted item stay behind, and nothing here leads to them.
const ITEMS: &str = "SELECT * FROM ZHISTORYITEM ORDER BY ZLASTCOPIEDAT, Z_PK";
/// With external storage every value has a prefix, with which no text starts.
const UNPREFIXED_VALUES: &str = "SELECT 1 FROM ZHISTORYITEMCONTENT
    WHERE length(ZVALUE) BETWEEN 1 AND 1000000 AND hex(substr(ZVALUE, 1, 1)) NOT IN ('01', '02')";

const CONTAINER: &str = "Library/Containers/org.p0deje.Maccy/Data";
const STORE: &str = "Library/Application Support/Maccy/Storage.sqlite";
/// Core Data counts from the start of 2001.
const EPOCH_SECONDS: i64 = 978_307_200;

const FILE_URL: &str = "public.file-url";
const REMOTE: &str = "com.apple.is-remote-clipboard";
/// These tell how the copy came to Maccy, and are not the application's.
const NOTES: [&str; 3] = [REMOTE, "org.p0deje.Maccy", "x.nspasteboard.ModifiedType"];

pub fn read(host: &dyn Host, path: Option<PathBuf>, sink: Sink) -> Result<()> {
    let path = path.map_or_else(|| usual_place(host), Ok)?;
    Database::read(host, &path, &SCHEMA, |database| {
        let has_prefixes = !database.has_rows(UNPREFIXED_VALUES)?;
        let external = ExternalStorage::beside(host, &path);
        database.each(ITEMS, |row| {
            let stored = database.values(row.integer("Z_PK"))?;
            let values =
                if has_prefixes { stored.resolved(|bytes| external.resolve(bytes)) } else { Ok(stored) };
            sink(values.and_then(|values| item(&row, values)))
        })
    })
}

fn usual_place(host: &dyn Host) -> Result<PathBuf> {
    let home = host.home()?;
    places::latest(host, "Maccy", &[home.join(CONTAINER).join(STORE), home.join(STORE)])
}

pub(crate) fn item(row: &Columns, mut values: Values) -> Found {
    let pinned = row.text("ZPIN").is_some();
    let is_remote = values.has(REMOTE);
    if is_remote && !pinned {
        return Err(LeftOut::FromAnotherDevice);
    }
    values.take(|name| NOTES.contains(&name));
    join_files(&mut values, is_remote);
    let item = values.to_item()?;
    Ok(Item {
        copied_at: row.number("ZLASTCOPIEDAT").and_then(time),
        first_copied_at: row.number("ZFIRSTCOPIEDAT").and_then(time),
        copy_count: row.integer("ZNUMBEROFCOPIES").and_then(|count| count.try_into().ok()),
        app: row.text("ZAPPLICATION"),
        pinned,
        name: row.text("ZTITLE").filter(|title| pinned && is_name(title, &item)),
        ..item
    })
}

/// Each file has a row of its own.
fn join_files(values: &mut Values, is_remote: bool) {
    let urls = values.take(|name| name == FILE_URL);
    let has_more = values.names().iter().any(|name| Platform::MacOs.encoding_of(name).is_some());
    // That file only carried the copy over from the other device.
    if is_remote && has_more {
        return;
    }
    let usable = |bytes: Option<Vec<u8>>| {
        let url = String::from_utf8(bytes?).ok()?;
        path_url(url.trim_end_matches('\0'))
    };
    let list = String::from_iter(urls.into_iter().filter_map(usable).map(|url| url + "\r\n"));
    values.add(FILE_URL, Some(list.into_bytes()));
}

fn is_name(title: &str, item: &Item) -> bool {
    // An image's title is the text that Maccy recognised in it, which looks like any name.
    let is_image = item.content.kind() == Kind::Image;
    let lists_files = title.starts_with("file://");
    !is_image && !lists_files && !titles::is_made_from(title, &item.content)
}

fn time(seconds: f64) -> Option<Timestamp> {
    let micros = (seconds * 1e6).round() as i64;
    Timestamp::from_microsecond(micros.checked_add(EPOCH_SECONDS * 1_000_000)?).ok()
}
