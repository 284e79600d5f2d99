//! GPaste's history, in either of its plain stores.

pub(crate) mod stored;

pub(crate) mod sqlite;

pub(crate) mod xml;

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::host::Host;
use crate::item::Sink;
use crate::places;

pub fn read(host: &dyn Host, path: Option<PathBuf>, sink: Sink) -> Result<()> {
    let path = path.map_or_else(|| usual_place(host), Ok)?;
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("xmls" | "dbs") => bail!(
            "{} is encrypted; move it to a plain store with `gpaste-client migrate`, and import again",
            path.display()
        ),
        Some("db") => sqlite::read(host, &path, sink),
        _ => xml::read(host, &path, sink),
    }
}

fn usual_place(host: &dyn Host) -> Result<PathBuf> {
    let folder = host.folder("XDG_DATA_HOME", ".local/share")?.join("gpaste");
    let names = ["history.xml", "history.db", "history.xmls", "history.dbs"];
    places::latest(host, "GPaste", &names.map(|name| folder.join(name)))
}
