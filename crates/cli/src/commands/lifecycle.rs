//! Starting, stopping and checking the daemon.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use cliplog_api::local::{Client, Request};
use cliplog_service::Folders;
use cliplog_service::model::{OwnerStatus, Verification};

use crate::link::{Link, NO_DAEMON};
use crate::terminal::{local_time, plural, print, print_json, tell};
use crate::{NothingFound, launch};

pub fn start() -> Result<()> {
    let status =
        Link::from(launch::connect_or_start(&Folders::find()?)?).ask::<OwnerStatus>(Request::Status)?.status;
    match status.reason {
        None => Ok(print(format_args!("Recording the {} clipboard.", status.backend))?),
        Some(reason) if status.paused => Ok(print(format_args!("Running, and {reason}."))?),
        Some(reason) => bail!(
            "the daemon runs and serves the history, but does not record: {reason}. See `cliplog doctor`"
        ),
    }
}

pub fn stop() -> Result<()> {
    let folders = Folders::find()?;
    let Ok(mut client) = Client::connect(&folders) else { return Ok(print("The daemon was not running.")?) };
    if let Err(error) = std::fs::write(launch::stop_note(&folders), jiff::Timestamp::now().to_string()) {
        tell(format_args!("a connected assistant may start the daemon again: {error}"));
    }
    // The daemon may be gone before its answer is out.
    drop(client.exchange::<()>(&Request::Stop, &[]));
    client.wait_for_exit();
    Ok(print("Stopped.")?)
}

pub fn status(json: bool) -> Result<()> {
    let Ok(mut link) = Link::open() else {
        tell(NO_DAEMON);
        bail!(NothingFound);
    };
    let full: OwnerStatus = link.ask(Request::Status)?;
    if json {
        return Ok(print_json(&full)?);
    }
    let status = &full.status;
    let row = |label: &str, value: String| print(format_args!("{label:<10} {value}"));
    row("recording", status.reason.as_ref().map_or("yes".into(), |reason| format!("no ({reason})")))?;
    row("daemon", format!("version {}, pid {}, backend {}", status.version, full.pid, status.backend))?;
    row(
        "entries",
        format!(
            "{} ({} pinned, {} hidden, {} not indexed yet)",
            status.entries, status.pinned, full.hidden, full.index_pending
        ),
    )?;
    row(
        "names",
        [plural(status.variables, "variable", "variables"), plural(full.secrets, "secret", "secrets")]
            .join(", "),
    )?;
    let rules =
        [(status.actions, "action"), (status.triggers, "trigger"), (status.abbreviations, "abbreviation")];
    row("rules", rules.map(|(count, what)| plural(count, what, &format!("{what}s"))).join(", "))?;
    row(
        "history",
        full.data_folder.as_ref().map_or("in memory only".into(), |folder| folder.display().to_string()),
    )?;
    row(
        "api",
        full.api.as_ref().map_or("off".into(), |api| {
            api.problem.clone().unwrap_or(format!("http://127.0.0.1:{}", api.port))
        }),
    )?;
    if let Some(skipped) = &status.skipped {
        row(
            "skipped",
            format!(
                "{}; the last at {}: {}",
                skipped.count,
                local_time(skipped.last_at),
                skipped.last_reason
            ),
        )?;
    }
    Ok(status.notes.iter().chain(&full.config_problem).try_for_each(|note| row("note", note.clone()))?)
}

pub fn verify(json: bool) -> Result<()> {
    let report: Verification = Link::open()?.ask(Request::Verify)?;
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
        "some entries are damaged; restore a backup, or run `cliplog forget {damaged}`"
    );
    ensure!(
        report.mismatches == 0,
        "the entries differ from the log in {} places; run `cliplog reindex`",
        report.mismatches
    );
    ensure!(report.sound, "{} variables, rules or notes are damaged; set them again", report.damaged_others);
    Ok(())
}

pub fn reindex() -> Result<()> {
    let mut link = Link::open()?;
    link.order(Request::Reindex)?;
    let total = link.ask::<OwnerStatus>(Request::Status)?.status.entries;
    let bar = indicatif::ProgressBar::new(total);
    while let pending @ 1.. = link.ask::<OwnerStatus>(Request::Status)?.index_pending {
        bar.set_position(total.saturating_sub(pending));
        std::thread::sleep(Duration::from_millis(200));
    }
    bar.finish_and_clear();
    Ok(print(format_args!("Indexed {}.", plural(total, "entry", "entries")))?)
}
