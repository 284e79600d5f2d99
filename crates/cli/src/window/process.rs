//! The resident window's process: reaching it, starting it, ending it, and replacing one of an older version.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use cliplog_protocol::Folders;
use cliplog_window::control::{Address, Reply, Request};

use crate::daemon::launch::background_command;
use crate::daemon::takeover;
use crate::program;

pub const ACTIVATION_TOKEN: &str = "XDG_ACTIVATION_TOKEN";
const START_TIMEOUT: Duration = Duration::from_secs(30);
const RETRY_DELAY: Duration = Duration::from_millis(5);
const UNSAVED_TEXT_DELAY: Duration = Duration::from_secs(2);
const STUCK: &str = "the window's process runs and does not answer; end it, and run `cliplog window`";

/// `None` where no window runs.
pub fn ask(address: &Address, request: &Request) -> Result<Option<Reply>> {
    #[cfg(windows)]
    cliplog_window::let_window_take_focus();
    match address.ask(request) {
        Ok(Reply { failure: Some(failure), .. }) => bail!(failure),
        Ok(reply) => Ok(Some(reply)),
        Err(error) if error.kind() == ErrorKind::TimedOut => bail!(STUCK),
        Err(_) => Ok(None),
    }
}

/// Asks the window of this display, of this version or a newer one. Also says whether it had to be started.
pub fn ask_or_start(folders: &Folders, request: &Request) -> Result<(Reply, bool)> {
    let address = Address::here(folders);
    replace_if_older(folders, &address)?;
    if let Some(reply) = ask(&address, request)? {
        return Ok((reply, false));
    }
    let command = resident_command(folders, None)?;
    Ok((start(folders, command, &address, request)?, true))
}

/// Returns once its hotkeys are free.
pub fn quit(address: &Address) -> Result<()> {
    let began = Instant::now();
    if ask(address, &Request::Quit)?.is_none() {
        return Ok(());
    }
    while !address.is_free()? {
        ensure!(began.elapsed() < START_TIMEOUT, STUCK);
        thread::sleep(RETRY_DELAY);
    }
    Ok(())
}

pub fn quit_all(folders: &Folders) -> Result<()> {
    Address::all(folders).iter().try_for_each(quit)
}

/// On every display. It waits for a window in which text is being edited.
pub fn replace_all_older(folders: &Folders) -> Result<()> {
    for address in Address::all(folders) {
        while replace_if_older(folders, &address)? == Replacement::PutOff {
            thread::sleep(UNSAVED_TEXT_DELAY);
        }
    }
    Ok(())
}

#[derive(PartialEq)]
enum Replacement {
    Done,
    PutOff,
}

fn replace_if_older(folders: &Folders, address: &Address) -> Result<Replacement> {
    // Before the first window there may be no folder for the lock.
    if !folders.state.exists() || !program::runs_as_owner(folders) {
        return Ok(Replacement::Done);
    }
    let _turn = takeover::lock(folders)?;
    let is_older = |reply: &Reply| reply.version.as_deref().is_none_or(program::is_older);
    let Some(older) = ask(address, &Request::Reload)?.filter(is_older) else { return Ok(Replacement::Done) };
    if older.has_unsaved_text {
        return Ok(Replacement::PutOff);
    }
    // Its environment can be read only while it runs.
    let command = resident_command(folders, Some(older.pid))?;
    quit(address)?;
    start(folders, command, address, &Request::Reload)?;
    Ok(Replacement::Done)
}

fn log_file(folders: &Folders) -> PathBuf {
    folders.state.join("window.log")
}

fn resident_command(folders: &Folders, replaced: Option<u32>) -> Result<Command> {
    let mut command = background_command(folders, &log_file(folders), replaced)?;
    command.args(["window", "--hidden", "--foreground", "--detach"]).env_remove(ACTIVATION_TOKEN);
    Ok(command)
}

/// Returns the new window's answer to a first request.
fn start(folders: &Folders, mut command: Command, address: &Address, request: &Request) -> Result<Reply> {
    let log = log_file(folders);
    let logged_before = fs::metadata(&log)?.len() as usize;
    let mut child = command.spawn().context("cannot start the window")?;
    let began = Instant::now();
    while began.elapsed() < START_TIMEOUT {
        if let Some(reply) = ask(address, request)? {
            // The daemon lives long, and would keep a child that has ended.
            thread::spawn(move || child.wait());
            return Ok(reply);
        }
        // One that finds a rival started at the same time ends well.
        if child.try_wait()?.is_some_and(|status| !status.success()) {
            let logged = fs::read(&log)?;
            let why = String::from_utf8_lossy(logged.get(logged_before..).unwrap_or_default());
            bail!("the window did not start: {}", why.trim().trim_start_matches("cliplog: "));
        }
        thread::sleep(RETRY_DELAY);
    }
    bail!("the window has not come up in time; see {}", log.display())
}
