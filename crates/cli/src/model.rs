//! `cliplog model`.

use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use bytesize::ByteSize;
use cliplog_api::environment;
use cliplog_meaning::{DEFAULT_HUB, OFFERED, Offered, Source};
use cliplog_protocol::model::OwnerStatus;
use cliplog_protocol::{Folders, call};
use indicatif::{ProgressBar, ProgressStyle};

use crate::arguments::Model;
use crate::client::Link;
use crate::terminal::{one_line, plural, print, tell};

const FOLDER_HOLDS: &str = "a model's folder holds config.json, 1_Pooling/config.json, tokenizer.json and \
    model.safetensors, as sentence-transformers saves them";

pub fn run(command: Model) -> Result<()> {
    match command {
        Model::Install { model } => install(model.as_deref()),
        Model::Remove => remove(),
        Model::Serve { folder, background } => {
            if background {
                yield_priority();
            }
            Ok(cliplog_meaning::serve(&folder, BufReader::new(io::stdin()), io::stdout())?)
        }
    }
}

/// The program that the daemon runs for a model.
pub fn program() -> Option<PathBuf> {
    crate::program::own_path().ok().map(PathBuf::from)
}

/// Windows sets the priority as the process starts.
fn yield_priority() {
    #[cfg(unix)]
    let _ = rustix::process::nice(10);
}

fn install(wanted: Option<&Path>) -> Result<()> {
    let folders = Folders::find()?;
    let name = match wanted {
        Some(wanted) => install_name_or_folder(wanted, &folders)?,
        None => download(&OFFERED[0], &folders)?,
    };
    print(format_args!("Installed {}.", one_line(&name)))?;
    match daemon_status() {
        None => print("The daemon uses it from its next start.")?,
        Some(OwnerStatus { embedding_pending: 0, .. }) => {}
        Some(OwnerStatus { embedding_pending, .. }) => {
            let count = plural(embedding_pending as usize, "entry is", "entries are");
            print(format_args!("{count} being embedded, newest first; `cliplog status` shows how far."))?;
        }
    }
    Ok(())
}

fn install_name_or_folder(wanted: &Path, folders: &Folders) -> Result<String> {
    let is_named = |model: &&Offered| {
        let short = model.repository.rsplit('/').next().unwrap_or_default();
        [model.name, model.repository].iter().any(|name| wanted.as_os_str().eq_ignore_ascii_case(name))
            || (wanted.as_os_str().eq_ignore_ascii_case(short) && !wanted.is_dir())
    };
    match OFFERED.iter().find(is_named) {
        Some(model) if !wanted.join("config.json").exists() => download(model, folders),
        _ if wanted.is_dir() => cliplog_meaning::install(&Source::Folder(wanted), folders)
            .map_err(|error| anyhow!("{error}; nothing was changed, and {FOLDER_HOLDS}")),
        _ => {
            let names = OFFERED.map(|model| model.name).join(", ");
            bail!("{} is neither a folder nor one of the models on offer: {names}", wanted.display())
        }
    }
}

fn download(model: &Offered, folders: &Folders) -> Result<String> {
    let hub = environment::web_address("HF_ENDPOINT").map_err(anyhow::Error::msg)?;
    let hub = hub.as_ref().map_or(DEFAULT_HUB, |hub| hub.as_str());
    cliplog_api::install_tls();
    tell(format_args!("downloading {} ({})", model.repository, ByteSize(model.size()).display().si()));
    let style =
        ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left")?;
    let bar = ProgressBar::new(model.size()).with_style(style);
    let source = Source::Hub { address: hub, model, on_progress: &|bytes| bar.inc(bytes) };
    let installed = cliplog_meaning::install(&source, folders);
    bar.finish_and_clear();
    installed.map_err(|error| anyhow!("{error}; nothing was changed. Try again, or install from a folder"))
}

fn remove() -> Result<()> {
    let was_there = cliplog_meaning::remove(&Folders::find()?).context("the model was not removed")?;
    daemon_status();
    let outcome = if was_there { "Removed the model and its vectors." } else { "No model is installed." };
    Ok(print(format_args!("{outcome} Search by meaning goes by the words alone."))?)
}

/// Asking makes the daemon look at the model's folder.
fn daemon_status() -> Option<OwnerStatus> {
    Link::open().ok()?.call(call::Status).ok()
}

/// For `doctor`. It loads the model, which checks every file's hash.
pub fn finding(folders: &Folders) -> Result<String, String> {
    if !folders.model().exists() {
        return Ok("none; `cliplog model install` makes search by meaning better".into());
    }
    cliplog_meaning::check(&folders.model())
        .map_err(|problem| format!("{problem}; run `cliplog model install`"))
}
