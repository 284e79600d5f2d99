//! Becoming the one daemon, in place of an older one where that runs.
//!
//! The new daemon stops the old one itself. So a client that is killed halfway never leaves the user with none,
//! and an older client hardly has time to start its own.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, bail, ensure};
use cliplog_api::local::Socket;
use cliplog_protocol::guest::{Tool, ToolCall};
use cliplog_protocol::model::{Value, Writing};
use cliplog_protocol::{Client, Folders, Reason, Request, call};
use cliplog_service::{Config, Service, keys};
use serde::Deserialize;
use serde_json::json;

use super::ending;
use super::handshake::Rival;
use crate::program;

/// An older client can still win the race for the lock.
const TRIES: usize = 3;
/// A daemon's connections close a moment before it lets go of the lock.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
const LEAST_ROOM: u64 = 8 << 20;
const POLL: Duration = Duration::from_millis(1);

/// What the older daemon had, and the store does not.
pub struct Predecessor {
    pub has_private_clipboard: bool,
    /// What the clipboard held during a pause.
    unrecorded: Option<Value>,
}

/// The fields of `status` that every version has.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OldStatus {
    backend: String,
    #[serde(default)]
    paused: bool,
    data_folder: Option<PathBuf>,
}

/// Held while a daemon or a window is being replaced, so that several clients replace it once.
pub fn lock(folders: &Folders) -> Result<File> {
    let lock = Folders::private_file().open(folders.state.join("upgrade.lock"))?;
    lock.lock()?;
    Ok(lock)
}

/// Whether a daemon or a window of that version is to be replaced.
pub fn is_due(folders: &Folders, version: &str) -> bool {
    program::is_older(version) && program::runs_as_owner(folders)
}

pub fn older_daemon(folders: &Folders) -> Option<Client> {
    Client::connect(folders).ok().filter(|client| is_due(folders, &client.daemon.version))
}

/// Fails with [`Rival`] where a daemon runs that is not to be replaced.
pub fn claim(folders: &Folders, may_replace: bool) -> Result<(Socket, Option<Predecessor>)> {
    if let Some(socket) = try_claim(folders)? {
        return Ok((socket, None));
    }
    ensure!(may_replace && program::runs_as_owner(folders), Rival);
    let _turn = lock(folders)?;
    for _ in 0..TRIES {
        let Some(mut older) = older_daemon(folders) else { break };
        let version = older.daemon.version.clone();
        let predecessor = prepare(folders, &mut older)
            .with_context(|| format!("the daemon of version {version} was not replaced"))?;
        tracing::info!("replacing the daemon of version {version}");
        ending::stop(folders, older)?;
        if let Some(socket) = claim_soon(folders)? {
            return Ok((socket, Some(predecessor)));
        }
    }
    bail!(Rival)
}

fn try_claim(folders: &Folders) -> Result<Option<Socket>> {
    Socket::claim(folders).with_context(|| format!("cannot use {}", folders.state.display()))
}

fn claim_soon(folders: &Folders) -> Result<Option<Socket>> {
    let began = Instant::now();
    loop {
        let socket = try_claim(folders)?;
        if socket.is_some() || began.elapsed() > LOCK_TIMEOUT {
            return Ok(socket);
        }
        thread::sleep(POLL);
    }
}

/// Fails where the older daemon must stay, as its history would be lost or this one could not start.
fn prepare(folders: &Folders, older: &mut Client) -> Result<Predecessor> {
    let status: OldStatus = older.exchange(&Request::Status, &[])?.0?;
    let data_folder = status
        .data_folder
        .context("its history is in memory only; save it with `cliplog export`, then run `cliplog stop`")?;
    check_room(&data_folder).with_context(|| format!("cannot write in {}", data_folder.display()))?;
    Config::load(&folders.config_file()).map_err(Error::msg)?;
    keys::check(folders)?;
    let unrecorded = if status.paused { read_unless_withheld(older) } else { None };
    Ok(Predecessor { has_private_clipboard: status.backend == "memory", unrecorded })
}

/// A migration that stops on a full disk leaves a history that the older version no longer opens.
fn check_room(folder: &Path) -> io::Result<()> {
    // A migration was measured to add a hundredth.
    let history_size =
        fs::read_dir(folder)?.flatten().filter_map(|file| file.metadata().ok()).map(|file| file.len());
    let room = LEAST_ROOM + history_size.sum::<u64>() / 50;
    let mut probe = tempfile::tempfile_in(folder)?;
    io::copy(&mut io::repeat(1).take(room), &mut probe)?;
    probe.sync_all()
}

/// A password is not handed on, since its manager could not clear it any more.
fn read_unless_withheld(older: &mut Client) -> Option<Value> {
    let inspect = ToolCall {
        tool: Tool::Inspect,
        arguments: json!({}),
        client: "cliplog".into(),
        has_history: false,
        max_chars: None,
    };
    let (inspection, _) = older.exchange::<serde_json::Value>(&Request::Tool(inspect), &[]).ok()?;
    if inspection.ok()?["structuredContent"]["withheld"] == true {
        return None;
    }
    older.call(call::Read(None)).ok()?.ok()
}

impl Predecessor {
    /// On Linux, what the older daemon served went with it.
    pub fn put_clipboard_back(self, service: &Service) {
        service.put_clipboard_back();
        let Some(Value { format, bytes, .. }) = self.unrecorded else { return };
        let owner = service.owner();
        let is_empty = owner.read(None, None).is_err_and(|error| error.reason == Reason::FormatUnavailable);
        if is_empty && let Err(error) = owner.write(Writing::Value(format, bytes)) {
            tracing::warn!("the last value was not put back: {error}");
        }
    }
}
