//! Editing an entry's text.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cliplog_protocol::model::{Amendment, EntryId, Window};
use cliplog_protocol::{Folders, call};

use super::link::Link;

/// With no text, it opens the user's editor.
pub fn edit(link: &mut Link, id: EntryId, mut text: Option<String>) -> Result<()> {
    if text.is_none() {
        let entry = link.call(call::Entry(id, Window::WHOLE))?;
        text = in_editor(&entry.summary.text)?;
    }
    link.call(call::Amend(id, Amendment { text, pinned: None }))
}

/// `None` where the text was left as it was.
fn in_editor(text: &str) -> Result<Option<String>> {
    let chosen = ["VISUAL", "EDITOR"].into_iter().find_map(cliplog_api::environment::text);
    let line = chosen.unwrap_or(if cfg!(windows) { "notepad" } else { "vi" }.into());
    // A backslash is no escape in a path of Windows'.
    let line = if cfg!(windows) { line.replace('\\', "/") } else { line };
    let words = shell_words::split(&line)?;
    let (editor, options) = words.split_first().context("set $EDITOR, or pass --text")?;
    // The runtime folder is in memory, so the plain text and the editor's swap file stay off the disk.
    let folder = env::var_os("XDG_RUNTIME_DIR").map_or_else(tempfile::tempdir, tempfile::tempdir_in)?;
    Folders::make_private(folder.path())?;
    let path = folder.path().join("entry.txt");
    fs::write(&path, text)?;
    // By itself, Windows would look only for `code.exe`, and not for `code.cmd`.
    let program = which::which(editor).unwrap_or(editor.into());
    let status = Command::new(program).args(options).arg(&path).status();
    let status = status.with_context(|| format!("cannot run `{editor}`; set $EDITOR, or pass --text"))?;
    ensure!(status.success(), "the editor failed, so the entry is as it was");
    let edited = fs::read_to_string(&path).context("the edited file is not UTF-8")?;
    // Editors end a file with a newline, which the copy did not have.
    let trimmed = edited.strip_suffix("\r\n").or(edited.strip_suffix('\n')).filter(|_| !text.ends_with('\n'));
    let edited = trimmed.unwrap_or(&edited);
    Ok((edited != text).then(|| edited.to_owned()))
}
