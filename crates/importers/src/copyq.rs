//! CopyQ, through its own scripting. It keeps no times.

use std::env;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use cliplog_formats::{Platform, REPRESENTATION_LIMIT};
use serde::Deserialize;

use crate::host::Host;
use crate::item::{Found, Item, LeftOut, Sink};
use crate::program::Program;
use crate::values::Values;

/// Prints a `Printed` on each line. The first tab, which gets the copies, comes last and so stands on top.
/// CopyQ would expand a backslash.
const SCRIPT: &str = "function say(value) { print(JSON.stringify(value) + String.fromCharCode(10)); }
tab().reverse().forEach(function (name) {
  tab(name);
  var rows = 0;
  try { rows = count(); } catch (error) {}
  if (rows <= 0) say('emptyTab');
  for (var row = rows - 1; row >= 0; row--) {
    var item = getItem(row), values = [];
    for (var type in item) values.push([type, item[type].length > LIMIT ? null : str(toBase64(item[type]))]);
    say({item: values});
  }
})";

const PINNED: &str = "application/x-copyq-item-pinned";
const ENCRYPTED: &str = "application/x-copyq-encrypted";
const MARKERS: [&str; 2] = ["application/x-copyq-secret", "application/x-copyq-hidden"];
const NAMES: [&str; 2] = ["application/x-copyq-item-notes", "application/x-copyq-tags"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Printed {
    /// Types, each with its bytes in base64 unless they are too many.
    Item(Vec<(String, Option<String>)>),
    /// One that stays locked looks the same.
    EmptyTab,
}

pub fn read(host: &dyn Host, sink: Sink) -> Result<()> {
    let script = SCRIPT.replace("LIMIT", &REPRESENTATION_LIMIT.to_string());
    let mut program = start(host, &["eval", &script])?;
    let mut empty_tabs = 0;
    let mut has_notes = false;
    for line in BufReader::new(&mut program).split(b'\n') {
        // The parser's message could quote an item.
        let printed = serde_json::from_slice(&line?).ok();
        match printed.context("copyq gave something other than its items")? {
            Printed::Item(encoded) => {
                has_notes |= encoded.iter().any(|(name, _)| NAMES.contains(&name.as_str()));
                sink(item(encoded))?;
            }
            Printed::EmptyTab => empty_tabs += 1,
        }
    }
    ensure!(program.has_succeeded()?, "`copyq eval` failed; start CopyQ, and import again");
    if has_notes {
        host.tell("notes and tags stay in CopyQ; only a pinned item keeps their first line, as its name");
    }
    if empty_tabs > 0 {
        let tabs = if empty_tabs == 1 { "tab" } else { "tabs" };
        host.tell(&format!(
            "{empty_tabs} {tabs} gave no items; unlock any that is encrypted, and import again"
        ));
    }
    Ok(())
}

/// Its installers for macOS and Windows leave it off the path.
fn start(host: &dyn Host, arguments: &[&str]) -> Result<Program> {
    Program::start("copyq", arguments).or_else(|error| {
        let installed = usual_places(host)?.into_iter().find(|path| path.is_file());
        Program::start(installed.ok_or(error)?, arguments)
    })
}

fn usual_places(host: &dyn Host) -> Result<Vec<PathBuf>> {
    let home = host.home()?;
    Ok(match env::consts::OS {
        "macos" => {
            let folders = [PathBuf::from("/Applications"), home.join("Applications")];
            folders.map(|folder| folder.join("CopyQ.app/Contents/MacOS/CopyQ")).into()
        }
        "windows" => {
            let shared = ["ProgramFiles", "ProgramFiles(x86)"].into_iter().filter_map(env::var_os);
            let own = host.folder("LOCALAPPDATA", r"AppData\Local")?.join("Programs");
            let folders = shared.map(PathBuf::from).chain([own]);
            folders.map(|folder| folder.join(r"CopyQ\copyq.exe")).collect()
        }
        _ => Vec::new(),
    })
}

pub(crate) fn item(encoded: Vec<(String, Option<String>)>) -> Found {
    // CopyQ uses MIME types on every system.
    let mut values = Values::new(Platform::Linux);
    for (name, base64) in encoded {
        let bytes = base64.map(|base64| BASE64_STANDARD.decode(base64)).transpose();
        values.add(name, bytes.or(Err(LeftOut::Unreadable))?);
    }
    if MARKERS.iter().any(|marker| values.has(marker)) {
        return Err(LeftOut::Marked);
    }
    if values.has(ENCRYPTED) {
        return Err(LeftOut::Encrypted);
    }
    let first_line = |name| {
        let text = str::from_utf8(values.get(name)?).ok()?;
        text.trim().lines().next().map(str::to_owned)
    };
    let name = NAMES.into_iter().find_map(first_line);
    Ok(Item { pinned: values.has(PINNED), name, ..values.to_item()? })
}
