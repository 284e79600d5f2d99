//! `uninstall`: removing all that cliplog has put on the machine, and the history only when asked.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use cliplog_protocol::Folders;
use cliplog_service::keys;

use super::{erasing, lifecycle};
use crate::arguments::Assistant;
use crate::daemon::launch;
use crate::terminal::{plural, print, tell};
use crate::{assistants, login, window};

pub fn run(erases_history: bool, is_confirmed: bool) -> Result<()> {
    let folders = Folders::find()?;
    // The user chose that folder, and may keep other things in it.
    ensure!(
        !(erases_history && folders.is_isolated),
        "CLIPLOG_HOME holds the history; run `cliplog uninstall`, then delete {}",
        folders.state.display()
    );
    if erases_history && !is_confirmed {
        erasing::confirm("the whole history, its key and the settings")?;
    }
    window::quit_all(&folders)?;
    lifecycle::stop_daemon(&folders)?;

    // One step that fails does not hold up the others.
    let mut steps = vec![remove_login_items()];
    steps.extend(Assistant::value_variants().iter().map(|&client| disconnect(client)));
    if erases_history {
        steps.push(erase_history(&folders));
    } else {
        steps.push(keep_history(&folders));
    }
    let failures = Vec::from_iter(steps.into_iter().filter_map(Result::err));
    for failure in &failures {
        tell(format_args!("{failure:#}"));
    }
    ensure!(failures.is_empty(), "{} not done", plural(failures.len(), "step was", "steps were"));
    Ok(print("Now close your assistants, and remove the program the way that you installed it.")?)
}

fn remove_login_items() -> Result<()> {
    for path in login::uninstall()? {
        print(format_args!("Removed {}.", path.display()))?;
    }
    Ok(())
}

fn disconnect(client: Assistant) -> Result<()> {
    if let Some(path) = assistants::disconnect(client)? {
        print(format_args!("Took cliplog out of {}.", path.display()))?;
    }
    Ok(())
}

fn keep_history(folders: &Folders) -> Result<()> {
    if folders.is_isolated {
        return Ok(print(format_args!("The history and all else stay in {}.", folders.state.display()))?);
    }
    // Without the stop note, an assistant that is still connected would start the daemon again.
    let mut kept = vec![folders.remembered_file(), launch::stop_note(folders)];
    kept.extend(keys::files(folders));
    // The XDG variables can put the history or the settings in that folder too.
    let holds_history = folders.data.starts_with(&folders.state);
    if !holds_history {
        kept.push(folders.config_file());
        for path in files_in(&folders.state)?.iter().filter(|path| !kept.contains(path)) {
            remove(path)?;
        }
    }
    if folders.data.exists() {
        let history = folders.data.display();
        print(format_args!("The history stays in {history}; `cliplog uninstall --history` erases it."))?;
    }
    Ok(())
}

/// The key goes first: without it, whatever is left cannot be read.
fn erase_history(folders: &Folders) -> Result<()> {
    keys::destroy(folders)?;
    for folder in [&folders.data, &folders.config, &folders.state] {
        if folder.exists() {
            remove(folder)?;
            print(format_args!("Removed {}.", folder.display()))?;
        }
    }
    Ok(())
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        files => files?.map(|file| Ok(file?.path())).collect(),
    }
}

fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    removed.with_context(|| format!("cannot remove {}; delete it by hand", path.display()))
}
