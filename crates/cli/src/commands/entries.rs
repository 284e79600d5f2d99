//! `show`, `edit` and `forget`.

use std::io::{self, IsTerminal};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use cliplog_api::local::Request;
use cliplog_formats::Format;
use cliplog_service::model::{Amendment, Detail, EntryId, Forgotten, Selection, Window};

use crate::NothingFound;
use crate::arguments::Forget;
use crate::link::Link;
use crate::terminal::{block, local_time, one_line, plural, print, print_json, tell};

pub fn show(id: EntryId, format: Option<Format>, json: bool) -> Result<()> {
    let mut link = Link::open()?;
    if let Some(format) = format {
        return super::clipboard::print_in(format, &link.bytes(Request::EntryValue(id, format))?);
    }
    let detail: Detail = link.ask(Request::Entry(id, Window::WHOLE))?;
    if json {
        return Ok(print_json(&detail)?);
    }
    let entry = &detail.summary;
    let mut facts = vec![entry.kind.to_string(), format!("copied {}", local_time(entry.copied_at))];
    facts.extend(entry.app.as_ref().map(|app| format!("in {}", one_line(app))));
    facts.extend((detail.copy_count > 1).then(|| format!("{} times", detail.copy_count)));
    let flags = [(entry.pinned, "pinned"), (entry.hidden, "hidden"), (entry.current, "on the clipboard")];
    facts.extend(flags.into_iter().filter(|&(is_set, _)| is_set).map(|(_, flag)| flag.to_owned()));
    let formats = Vec::from_iter(
        detail.formats.iter().map(|stored| format!("{} ({} bytes)", stored.format, stored.bytes)),
    );
    print(format_args!(
        "Entry {id}: {}\nFormats: {}\n\n{}",
        facts.join(", "),
        formats.join(", "),
        block(&entry.text)
    ))?;
    for earlier in &detail.earlier_values {
        print(format_args!("\nUntil {}:\n{}", local_time(earlier.replaced_at), block(&earlier.text)))?;
    }
    Ok(())
}

pub fn edit(link: &mut Link, id: EntryId, text: Option<String>) -> Result<()> {
    let text = match text {
        Some(text) => Some(text),
        None => in_editor(&link.ask::<Detail>(Request::Entry(id, Window::WHOLE))?.summary.text)?,
    };
    link.order(Request::Amend(id, Amendment { text, pinned: None }))
}

/// `None` where the text was left as it was.
fn in_editor(text: &str) -> Result<Option<String>> {
    let chosen = ["VISUAL", "EDITOR"].into_iter().find_map(cliplog_api::environment::text);
    let words = shell_words::split(&chosen.unwrap_or(if cfg!(windows) { "notepad" } else { "vi" }.into()))?;
    let (editor, options) = words.split_first().context("set $EDITOR, or pass --text")?;
    // The runtime folder is in memory, so the plain text and the editor's swap file stay off the disk.
    let folder = env::var_os("XDG_RUNTIME_DIR").map_or_else(tempfile::tempdir, tempfile::tempdir_in)?;
    cliplog_service::Folders::make_private(folder.path())?;
    let path = folder.path().join("entry.txt");
    fs::write(&path, text)?;
    let status = Command::new(editor).args(options).arg(&path).status();
    let status = status.with_context(|| format!("cannot run `{editor}`; set $EDITOR, or pass --text"))?;
    ensure!(status.success(), "the editor failed, so the entry is as it was");
    let edited = fs::read_to_string(&path).context("the edited file is not UTF-8")?;
    // Editors end a file with a newline, which the copy did not have.
    let trimmed = edited.strip_suffix("\r\n").or(edited.strip_suffix('\n')).filter(|_| !text.ends_with('\n'));
    Ok(Some(trimmed.unwrap_or(&edited).to_owned()).filter(|edited| edited != text))
}

pub fn forget(Forget { ids, matching, last, all, yes }: Forget, json: bool) -> Result<()> {
    let mut link = Link::open()?;
    let selection =
        matching.map(Selection::Matching).or(last.map(Selection::Last)).or(all.then_some(Selection::All));
    let ids = match selection {
        Some(selection) => link.ask(Request::Select(selection))?,
        None => std::collections::BTreeSet::from_iter(ids),
    };
    if ids.is_empty() {
        tell("no entry matches");
        bail!(NothingFound);
    }
    if ids.len() > 1 && !yes {
        ensure!(io::stdin().is_terminal(), "this would erase {} entries; pass --yes to go on", ids.len());
        eprint!("Erase {} entries for good? [y/N] ", ids.len());
        let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
        ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "nothing was erased");
    }
    let outcome: Forgotten = link.ask(Request::Forget(ids))?;
    if json {
        return Ok(print_json(&outcome)?);
    }
    print(format_args!("Forgot {}.", plural(outcome.forgotten, "entry", "entries")))?;
    if !outcome.still_in.is_empty() {
        let others = Vec::from_iter(outcome.still_in.iter().map(u64::to_string)).join(" ");
        print(format_args!(
            "The same text is still in other entries. To erase them too: cliplog forget {others}"
        ))?;
    }
    Ok(())
}
