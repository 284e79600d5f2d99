//! `sync`: pairing, and how the devices stand.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use cliplog_chooser::devices::{presence, progress, summary, why_not_reached};
use cliplog_protocol::call;
use cliplog_protocol::model::{MailboxStatus, Pairing, SyncCommand, SyncStatus, Unconfirmed};
use indicatif::{ProgressBar, ProgressStyle};

use super::mailbox;
use crate::arguments::Sync;
use crate::client::Link;
use crate::terminal::{agrees, plural, print, print_json, tell};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(400);
const OFF: &str =
    "Sync is off. To turn it on, run `cliplog sync invite` here and `cliplog sync join` elsewhere.";

pub fn run(command: Sync, json: bool) -> Result<()> {
    let mut link = Link::open()?;
    let mut ask = |command| link.call(call::Sync(command));
    match command {
        Sync::Invite { name } => {
            show_invitation(&ask(SyncCommand::Invite { name: name.clone() })?, json)?;
            finish_pairing(ask(SyncCommand::AwaitPairing)?, name, json)
        }
        Sync::Join { code, name } => {
            ask(SyncCommand::Join { code: code.join(" "), name: name.clone() })?;
            finish_pairing(ask(SyncCommand::AwaitPairing)?, name, json)?;
            let merged = exchange()?;
            if json { Ok(()) } else { show_devices(&merged, false) }
        }
        Sync::Devices => show_devices(&ask(SyncCommand::Look)?, json),
        Sync::Now => {
            let status = exchange()?;
            show_devices(&status, json)?;
            check_mailbox(status)
        }
        Sync::Mailbox { place: None, off: false } => show_mailbox(ask(SyncCommand::Look)?.mailbox, json),
        Sync::Mailbox { place, .. } => {
            let mailbox = place.as_deref().map(mailbox::parse).transpose()?;
            let status = ask(SyncCommand::SetMailbox(mailbox))?;
            match &status.mailbox {
                _ if json => print_json(&status.mailbox)?,
                Some(mailbox) => {
                    print(format_args!("The mailbox is {}. Set it on each device.", mailbox.place))?
                }
                None => print("There is no mailbox now.")?,
            }
            check_mailbox(status)
        }
        Sync::Remove { name } => {
            warn_of_pending_forgets(&ask(SyncCommand::Look)?, &name)?;
            let status = ask(SyncCommand::Remove { name: name.clone() })?;
            if json {
                return show_devices(&status, true);
            }
            Ok(print(format_args!("Removed {name}. It gets nothing more, and keeps what it has."))?)
        }
        Sync::Leave => {
            warn_of_devices_left_behind(ask(SyncCommand::Leave)?);
            if json { Ok(()) } else { Ok(print("Sync is off. The history here is kept.")?) }
        }
    }
}

fn show_mailbox(mailbox: Option<MailboxStatus>, json: bool) -> Result<()> {
    if json {
        return Ok(print_json(&mailbox)?);
    }
    Ok(print(mailbox.map_or("There is no mailbox.".into(), describe))?)
}

/// A removed device is sent nothing more, so it would keep those entries for good.
fn warn_of_pending_forgets(status: &SyncStatus, name: &str) -> Result<()> {
    let device = status.devices.iter().find(|device| device.name.eq_ignore_ascii_case(name));
    let Some(Unconfirmed { forgets: forgets @ 1.., .. }) = device.and_then(|device| device.unconfirmed)
    else {
        return Ok(());
    };
    let entries = plural(forgets, "forgotten entry", "forgotten entries");
    tell(format_args!("{name} may still hold {entries}, and erases none once it is removed"));
    if io::stdin().is_terminal() {
        ensure!(agrees("Remove it now?")?, "it is still paired; turn it on and run `cliplog sync now` first");
    }
    Ok(())
}

/// Names the devices that will not hear that this one has left, or that lack some of its changes.
fn warn_of_devices_left_behind(SyncStatus { name, devices, mailbox, .. }: SyncStatus) {
    let name = name.unwrap_or_default();
    for device in devices {
        if !device.connected && mailbox.is_none() {
            tell(format_args!("{} was not reached; run `cliplog sync remove \"{name}\"` there", device.name));
        }
        if let Some(what) = device.unconfirmed.and_then(Unconfirmed::in_words) {
            tell(format_args!("{} had yet to confirm {what}", device.name));
        }
    }
}

fn show_invitation(status: &SyncStatus, json: bool) -> Result<()> {
    let Some(Pairing::Inviting { code, ticket, is_announced }) = &status.pairing else { return Ok(()) };
    if json {
        return Ok(print_json(&serde_json::json!({"code": code, "ticket": ticket}))?);
    }
    print("On the other device, within ten minutes, run:\n")?;
    if *is_announced {
        print(format_args!("  cliplog sync join {code}\n\nor, where that does not find this one:\n"))?;
    }
    print(format_args!("  cliplog sync join {ticket}\n"))?;
    Ok(print("Whoever joins can read the history. Waiting for one attempt...")?)
}

fn finish_pairing(status: SyncStatus, wanted_name: Option<String>, json: bool) -> Result<()> {
    let with = match status.pairing {
        Some(Pairing::Paired { with }) => with,
        Some(Pairing::Failed { problem }) => bail!(problem),
        _ => bail!("another pairing has taken this one's place"),
    };
    let name = status.name.unwrap_or_default();
    if let Some(wanted) = wanted_name.filter(|wanted| *wanted != name) {
        let is_taken = status.devices.iter().any(|device| device.name.eq_ignore_ascii_case(&wanted));
        tell(if is_taken {
            "another device has that name"
        } else {
            "a device keeps the name of its first pairing"
        });
    }
    if json {
        return Ok(print_json(&serde_json::json!({"pairedWith": with, "name": name}))?);
    }
    Ok(print(format_args!("Paired with {with}. This device is {name}."))?)
}

/// Shows its progress on a terminal.
fn exchange() -> Result<SyncStatus> {
    let is_done = AtomicBool::new(!io::stderr().is_terminal());
    thread::scope(|scope| {
        let progress_thread = scope.spawn(|| show_progress(&is_done));
        let status = Link::open().and_then(|mut link| link.call(call::Sync(SyncCommand::Exchange)));
        is_done.store(true, Ordering::Relaxed);
        progress_thread.thread().unpark();
        status
    })
}

fn show_progress(is_done: &AtomicBool) -> Result<()> {
    let style = ProgressStyle::with_template("Merging {wide_bar} {pos}/{len}. It goes on after Ctrl+C.")?;
    let mut bar = None;
    while !is_done.load(Ordering::Relaxed) {
        let devices = Link::open()?.call(call::Sync(SyncCommand::Look))?.devices;
        let connected = devices.iter().filter(|device| device.connected);
        let left =
            connected.map(|device| device.incoming + device.unconfirmed.unwrap_or_default().changes).sum();
        if left > 0 {
            let bar = bar.get_or_insert_with(|| ProgressBar::new(left).with_style(style.clone()));
            let total = left.max(bar.length().unwrap_or(0));
            bar.set_length(total);
            bar.set_position(total - left);
        }
        thread::park_timeout(PROGRESS_INTERVAL);
    }
    if let Some(bar) = bar {
        bar.finish_and_clear();
    }
    Ok(())
}

fn show_devices(status: &SyncStatus, json: bool) -> Result<()> {
    for message in status.note.iter().chain(&status.problem) {
        tell(message);
    }
    if json {
        return Ok(status.devices.iter().try_for_each(print_json)?);
    }
    let Some(own) = &status.name else { return Ok(print(OFF)?) };
    let names = status.devices.iter().map(|device| &device.name).chain([own]);
    let width = names.map(|name| name.chars().count()).max().unwrap_or(0);
    print(format_args!("{own:width$}  this device"))?;
    for device in &status.devices {
        print(format_args!("{:width$}  {}; {}", device.name, presence(device), progress(device)))?;
        if let Some(why) = why_not_reached(device) {
            print(format_args!("{:width$}  {why}", ""))?;
        }
    }
    if let Some(mailbox) = status.mailbox.clone() {
        print(format_args!("Mailbox: {}", describe(mailbox)))?;
    }
    Ok(())
}

fn describe(MailboxStatus { place, problem }: MailboxStatus) -> String {
    problem.map_or(place.clone(), |problem| format!("{place}. {problem}"))
}

fn check_mailbox(status: SyncStatus) -> Result<()> {
    match status.mailbox.and_then(|mailbox| mailbox.problem) {
        Some(problem) => bail!("{problem} Nothing is lost: it is tried again by itself."),
        None => Ok(()),
    }
}

/// For `status` and `doctor`. A device that is only off is no fault.
pub fn findings(status: SyncStatus) -> Vec<(&'static str, Result<String, String>)> {
    let own = status.name.as_ref().map_or(String::new(), |name| format!(", as {name}"));
    let overall = match &status.problem {
        Some(problem) => Err(problem.clone()),
        None => Ok(summary(&status) + &own),
    };
    let mut findings = vec![("sync", overall)];
    for device in &status.devices {
        let Some(why) = why_not_reached(device) else { continue };
        let finding = format!("{}, {}: {why}", device.name, presence(device));
        findings.push(("device", if device.problem.is_some() { Err(finding) } else { Ok(finding) }));
    }
    if let Some(mailbox) = status.mailbox {
        let finding = if mailbox.problem.is_some() { Err(describe(mailbox)) } else { Ok(mailbox.place) };
        findings.push(("mailbox", finding));
    }
    findings.extend(status.note.map(|note| ("note", Ok(note))));
    findings
}
