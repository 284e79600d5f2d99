//! `uninstall`: removing all that cliplog has put on the machine, and the history only when asked.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use cliplog_protocol::Folders;
use cliplog_service::keys;

use super::{erasing, lifecycle};
use crate::arguments::Assistant;
use crate::assistants::{self, Removal};
use crate::terminal::{plural, print, tell};
use crate::{login, window};

/// How the names in the state folder start that the history does not need. The user may keep more there.
const DISPOSABLE: [&str; 11] = [
    "bin",
    "daemon.",
    "guest",
    "migrating",
    "model",
    "paste-permission",
    "pipe",
    "session.json",
    "socket",
    "upgrade.lock",
    "window",
];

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
    // One step that fails does not hold up the others, but nothing is removed under a daemon that runs.
    let mut steps = vec![window::quit_all(&folders)];
    let was_running = lifecycle::stop_daemon(&folders)?;
    if !was_running && folders.state.exists() {
        lifecycle::note_stop(&folders);
    }
    steps.extend(Assistant::value_variants().iter().map(|&client| disconnect(client)));
    if folders.is_isolated {
        let folder = folders.state.display();
        print(format_args!("The history and all else stay in {folder}."))?;
        print("A login item is not for that folder; `cliplog service uninstall` removes it.")?;
    } else if erases_history {
        steps.push(remove_login_items());
        steps.push(erase_history(&folders));
    } else {
        steps.push(remove_login_items());
        steps.extend(remove_disposable_files(&folders));
        if folders.data.exists() {
            let history = folders.data.display();
            print(format_args!("The history stays in {history}; `cliplog uninstall --history` erases it."))?;
        }
    }
    let failures = Vec::from_iter(steps.into_iter().filter_map(Result::err));
    for failure in &failures {
        tell(format_args!("{failure:#}"));
    }
    ensure!(failures.is_empty(), "{} not done", plural(failures.len(), "step was", "steps were"));
    Ok(print("Now remove the program the way that you installed it.")?)
}

fn remove_login_items() -> Result<()> {
    for path in login::uninstall()? {
        print(format_args!("Removed {}.", path.display()))?;
    }
    Ok(())
}

fn disconnect(client: Assistant) -> Result<()> {
    let (removal, path) = assistants::disconnect(client)?;
    let path = path.display();
    match removal {
        Removal::NoEntry => {}
        Removal::Left => {
            print(format_args!("{path} keeps an entry for cliplog, which is not this one's to remove."))?
        }
        Removal::Removed(()) => print(format_args!("Took cliplog out of {path}."))?,
    }
    Ok(())
}

fn remove_disposable_files(folders: &Folders) -> Vec<Result<()>> {
    let is_disposable = |name: &str| DISPOSABLE.iter().any(|start| name.starts_with(start));
    let files = fs::read_dir(&folders.state).into_iter().flatten().flatten();
    let disposable = files.filter(|file| file.file_name().to_str().is_some_and(is_disposable));
    disposable.map(|file| remove(&file.path())).collect()
}

/// The key goes first: without it, whatever is left cannot be read.
fn erase_history(folders: &Folders) -> Result<()> {
    keys::destroy(folders)?;
    for folder in [&folders.data, &folders.config, &folders.state] {
        if !folder.exists() {
            continue;
        }
        // What a link leads to may hold other things too.
        let target = folder.is_symlink().then(|| fs::canonicalize(folder)).transpose()?;
        remove(folder)?;
        match target {
            None => print(format_args!("Removed {}.", folder.display()))?,
            Some(target) => {
                tell(format_args!("{} was a link; delete {} yourself", folder.display(), target.display()))
            }
        }
    }
    Ok(())
}

fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    removed.with_context(|| format!("cannot remove {}; delete it by hand", path.display()))
}
