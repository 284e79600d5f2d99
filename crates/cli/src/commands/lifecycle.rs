//! Starting, stopping and checking the daemon.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use cliplog_protocol::model::{Limit, ModelStatus, OwnerStatus, Skipped};
use cliplog_protocol::{Client, Folders, Stuck, call};

use crate::client::{Link, NO_DAEMON, unreachable, up_to_date};
use crate::daemon::{ending, launch, migration};
use crate::exit::NothingFound;
use crate::terminal::{local_time, one_line, plural, print, print_json, tell};

const INDEX_TIMEOUT: Duration = Duration::from_secs(300);

pub fn start() -> Result<()> {
    let folders = Folders::find()?;
    let connect = || launch::connect_or_start(&folders, || Client::connect(&folders));
    let client = up_to_date(&folders, migration::show_during(&folders, connect)?).map_err(unreachable)?;
    let OwnerStatus { status, limits, .. } = Link::from(client).call(call::Status)?;
    tell_of_waiting(&limits);
    match status.reason {
        None => Ok(print(format_args!("Recording the {} clipboard.", status.backend))?),
        Some(reason) if status.paused => Ok(print(format_args!("Running, and {reason}."))?),
        Some(reason) => bail!(
            "the daemon runs and serves the history, but does not record: {reason}. See `cliplog doctor`"
        ),
    }
}

pub fn tell_of_waiting(limits: &[Limit]) {
    for Limit { name, read_as, .. } in limits.iter().filter(|limit| limit.waiting) {
        tell(format_args!("{name}, read as {read_as}, would erase much of the history; see `cliplog prune`"));
    }
}

pub fn stop() -> Result<()> {
    let was_running = stop_daemon(&Folders::find()?)?;
    Ok(print(if was_running { "Stopped." } else { "The daemon was not running." })?)
}

/// Says whether one ran.
pub fn stop_daemon(folders: &Folders) -> Result<bool> {
    let reached = match migration::show_during(folders, || Client::connect(folders)) {
        Ok(client) => Ok(client),
        Err(error) => match Stuck::behind(&error) {
            Some(stuck) => Err(stuck),
            None => return Ok(false),
        },
    };
    note_stop(folders);
    match reached {
        Ok(client) => ending::stop(folders, client)?,
        Err(Stuck { pid }) => ending::end(folders, pid)?,
    }
    // Its connections close a moment before it lets go of the lock, which the next daemon needs.
    ending::lets_go_in_time(folders);
    Ok(true)
}

/// So that a connected assistant does not start the daemon again.
pub fn note_stop(folders: &Folders) {
    if let Err(error) = std::fs::write(launch::stop_note(folders), jiff::Timestamp::now().to_string()) {
        tell(format_args!("a connected assistant may start the daemon again: {error}"));
    }
}

pub fn status(json: bool) -> Result<()> {
    let mut link = match Link::open() {
        Err(error) if !error.is::<Stuck>() => {
            tell(NO_DAEMON);
            bail!(NothingFound);
        }
        link => link?,
    };
    let full = link.call(call::Status)?;
    if json {
        return Ok(print_json(&full)?);
    }
    for (label, value) in status_rows(full) {
        print(format_args!("{label:<10} {value}"))?;
    }
    Ok(())
}

fn status_rows(full: OwnerStatus) -> Vec<(&'static str, String)> {
    let status = full.status;
    let counted = |count, what: &str| plural(count, what, &format!("{what}s"));
    let recording = status.reason.map_or("yes".into(), |reason| format!("no ({reason})"));
    let daemon = format!("version {}, pid {}, backend {}", status.version, full.pid, status.backend);
    let entries = format!(
        "{} ({} pinned, {} hidden, {} not indexed yet)",
        status.entries, status.pinned, full.hidden, full.index_pending
    );
    let names = [counted(status.variables, "variable"), counted(full.secrets, "secret")];
    let rules = [
        counted(status.actions, "action"),
        counted(status.triggers, "trigger"),
        counted(status.abbreviations, "abbreviation"),
    ];
    let history = full.data_folder.map_or("in memory only".into(), |folder| folder.display().to_string());
    let api =
        full.api.map_or("off".into(), |api| api.problem.unwrap_or(format!("http://127.0.0.1:{}", api.port)));
    let limits = Vec::from_iter(full.limits.iter().map(|limit| &*limit.read_as)).join(", ");
    let mut rows = vec![
        ("recording", recording),
        ("daemon", daemon),
        ("entries", entries),
        ("limits", limits),
        ("names", names.join(", ")),
        ("rules", rules.join(", ")),
        ("history", history),
        ("meaning", meaning(full.model, status.entries, full.embedding_pending)),
        ("api", api),
    ];
    rows.extend(
        super::sync::findings(full.sync).into_iter().map(|(label, Ok(text) | Err(text))| (label, text)),
    );
    if full.recognition_pending > 0 || full.recognition_failed > 0 {
        let (pending, failed) = (full.recognition_pending, full.recognition_failed);
        rows.push(("images", format!("{pending} waiting for text recognition, {failed} failed")));
    }
    if !full.set_aside.is_empty() {
        let ids = Vec::from_iter(full.set_aside.iter().map(u64::to_string)).join(" ");
        let count = plural(full.set_aside.len(), "entry", "entries");
        let advice = "searches may miss them; `cliplog reindex` tries again";
        rows.push(("set aside", format!("{count} on which a worker died ({ids}); {advice}")));
    }
    for (label, copies) in [("skipped", status.skipped), ("withheld", full.withheld)] {
        let Some(Skipped { count, last_reason, last_at }) = copies else { continue };
        rows.push((label, format!("{count}; the last at {}: {last_reason}", local_time(last_at))));
    }
    rows.extend(status.notes.into_iter().chain(full.config_problem).map(|note| ("note", note)));
    rows
}

fn meaning(model: Option<ModelStatus>, entries: u64, pending: u64) -> String {
    match model {
        None => "by words; `cliplog model install` adds a model".into(),
        Some(ModelStatus { problem: Some(problem), .. }) => {
            format!("by words, as {problem}; run `cliplog model install`")
        }
        Some(ModelStatus { name, .. }) => {
            let embedded = entries.saturating_sub(pending);
            format!("{}, {embedded} of {entries} entries embedded", one_line(&name.unwrap_or_default()))
        }
    }
}

pub fn verify(json: bool) -> Result<()> {
    let report = Link::open()?.call(call::Verify)?;
    if json {
        print_json(&report)?;
    } else if report.sound {
        print(format_args!(
            "Sound: {} entries, {} events, {} blobs.",
            report.entries, report.events, report.blobs
        ))?;
    }
    let damaged = Vec::from_iter(report.damaged_entries.iter().map(u64::to_string)).join(" ");
    ensure!(
        damaged.is_empty(),
        "some entries are damaged; restore a backup, or save what is left of them with `cliplog rescue` and run \
         `cliplog forget {damaged}`"
    );
    ensure!(
        report.mismatches == 0,
        "the entries differ from the log in {} places; save them with `cliplog rescue`, then run `cliplog reindex`",
        report.mismatches
    );
    ensure!(report.sound, "{} variables, rules or notes are damaged; set them again", report.damaged_others);
    Ok(())
}

pub fn reindex() -> Result<()> {
    let mut link = Link::open()?;
    link.call(call::Reindex)?;
    let total = link.call(call::Status)?.status.entries;
    let bar = indicatif::ProgressBar::new(total);
    let mut fewest = u64::MAX;
    let mut progress_at = Instant::now();
    while let pending @ 1.. = link.call(call::Status)?.index_pending {
        if pending < fewest {
            fewest = pending;
            progress_at = Instant::now();
        }
        ensure!(
            progress_at.elapsed() < INDEX_TIMEOUT,
            "the index does not grow; see the daemon's log. Searches work meanwhile"
        );
        bar.set_position(total.saturating_sub(pending));
        std::thread::sleep(Duration::from_millis(200));
    }
    bar.finish_and_clear();
    Ok(print(format_args!("Indexed {}.", plural(total, "entry", "entries")))?)
}
