//! Ditto's database. It keeps no applications, and only the time of a clip's first copy.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use cliplog_formats::{Encoding, Platform, Source};
use jiff::Timestamp;

use crate::database::{Columns, Database, Schema};
use crate::host::Host;
use crate::item::{Found, Item, LeftOut, Sink};
use crate::values::Values;
use crate::{places, titles};

const SCHEMA: Schema = Schema {
    manager: "Ditto",
    wanted: "Ditto's Ditto.db, whose path is in its options",
    platform: Platform::Windows,
    items: "Main",
    values: "Data",
    item_column: "lParentID",
    type_column: "strClipBoardFormat",
    bytes_column: "ooData",
};
const NOT_DELETED: &str = "AND lID NOT IN (SELECT clipID FROM MainDeletes WHERE clipID IS NOT NULL)";
/// Older versions wrote 0 or NULL.
const NOT_STICKY: [f64; 2] = [-2_147_483_647.0, 0.0];

const STORE_PACKAGE: &str = "Packages/60145ScottBrogden.ditto-cp_n6b029mg40na2/LocalCache/Local";

const UNICODE_TEXT: &str = "CF_UNICODETEXT";
/// Windows' ANSI code pages, the commonest first.
const CODE_PAGES: [&str; 15] = [
    "windows-1252",
    "windows-1250",
    "windows-1251",
    "windows-1253",
    "windows-1254",
    "windows-1255",
    "windows-1256",
    "windows-1257",
    "windows-1258",
    "windows-874",
    "shift_jis",
    "gbk",
    "euc-kr",
    "big5",
    "utf-8",
];

pub fn read(host: &dyn Host, path: Option<PathBuf>, sink: Sink) -> Result<()> {
    let path = path.map_or_else(|| usual_place(host), Ok)?;
    Database::read(host, &path, &SCHEMA, |database| {
        let not_deleted = if database.has_table("MainDeletes")? { NOT_DELETED } else { "" };
        let clips = format!("SELECT * FROM Main WHERE bIsGroup IS NOT 1 {not_deleted} ORDER BY lDate, lID");
        database.each(&clips, |row| sink(item(&row, database.values(row.integer("lID"))?)))
    })
}

/// Installed, from the Store, or from Chocolatey.
fn usual_place(host: &dyn Host) -> Result<PathBuf> {
    let local = host.folder("LOCALAPPDATA", "AppData/Local")?;
    let folders = [
        host.folder("APPDATA", "AppData/Roaming")?.join("Ditto"),
        local.join(STORE_PACKAGE).join("Ditto_WindowsApp"),
        local.join("Ditto_WindowsApp"),
        local.join("Ditto_ChocolateyApp"),
    ];
    let mut places = Vec::from_iter(folders.iter().map(|folder| folder.join("Ditto.db")));
    // Where that name is taken, Ditto goes on with Ditto_1.db.
    for file in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
        let name = file.file_name().to_string_lossy().into_owned();
        let number = name.strip_prefix("Ditto_").and_then(|rest| rest.strip_suffix(".db"));
        if number.is_some_and(|number| number.parse::<u32>().is_ok()) {
            places.push(file.path());
        }
    }
    places::latest(host, "Ditto", &places)
}

pub(crate) fn item(row: &Columns, mut values: Values) -> Found {
    if values.get("CanIncludeInClipboardHistory").is_some_and(|flag| flag.starts_with(&[0; 4])) {
        return Err(LeftOut::Marked);
    }
    let description = row.text("mText").unwrap_or_default();
    // Without a text, Ditto describes a clip by a type or by its files.
    let describes_type = values.has(&description) || description.starts_with("Copied File");
    if values.has("CF_TEXT") && !values.has(UNICODE_TEXT) {
        let text = values.get("CF_TEXT").map(|ansi| to_unicode(ansi, &description));
        values.add(UNICODE_TEXT, text);
    }
    // These are Ditto's own, not the application's.
    values.take(|name| name.starts_with("Ditto"));
    let item = values.to_item()?;

    let quick_paste = row.text("QuickPasteText");
    let pinned = quick_paste.is_some() || is_kept_for_ever(row);
    let is_edited = pinned && !describes_type && !titles::is_made_from(&description, &item.content);
    let seconds = row.integer("lDate").filter(|&seconds| seconds > 0);
    Ok(Item {
        copied_at: seconds.and_then(|seconds| Timestamp::from_second(seconds).ok()),
        pinned,
        name: quick_paste.or(is_edited.then_some(description)),
        ..item
    })
}

/// Whether Ditto's limits spare the clip.
fn is_kept_for_ever(row: &Columns) -> bool {
    let is_sticky = |column| row.number(column).is_some_and(|order| !NOT_STICKY.contains(&order));
    let is_in_group = row.integer("lParentID").is_some_and(|group| group > 0);
    row.is_set("lDontAutoDelete")
        || row.is_set("lShortCut")
        || is_in_group
        || is_sticky("stickyClipOrder")
        || is_sticky("stickyClipGroupOrder")
}

/// The code page is not stored, but Ditto decoded the description with it.
fn to_unicode(ansi: &[u8], description: &str) -> Vec<u8> {
    let ansi = ansi.split(|&byte| byte == 0).next().unwrap_or_default();
    let decode = |code_page: &str| {
        let name = format!("text/plain;charset={code_page}");
        let text = Source { name: &name, encoding: Encoding::Utf8 }.representation(ansi.to_vec().into());
        String::from_utf8_lossy(&text.bytes).into_owned()
    };
    let described = CODE_PAGES.into_iter().map(decode).find(|text| text.starts_with(description));
    let text = described.unwrap_or_else(|| decode(CODE_PAGES[0]));
    text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect()
}
