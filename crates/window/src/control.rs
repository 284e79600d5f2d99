//! The socket by which a command reaches the resident window. Each display has its own.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use cliplog_protocol::address::{self, Listener, ListenerExt, Stream};
use cliplog_protocol::{Folders, Session, VERSION, frame};
use serde::{Deserialize, Serialize};

const TIMEOUT: Duration = Duration::from_secs(15);
const FRAME_LIMIT: usize = 64 << 10;
const DISPLAY_NAME_LIMIT: usize = 16;
const PREFIX: &str = "window";
const SUFFIX: &str = ".socket";

/// `Reload` and `Quit` keep their shape across versions, since a newer one replaces a window by them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// It reads its settings again, and stays as it is.
    Reload,
    /// With the token by which a Wayland desktop lets it take the focus.
    Toggle(Option<String>),
    PasteNext,
    Quit,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reply {
    pub pid: u32,
    pub version: Option<String>,
    /// It would lose text if it were replaced now.
    pub has_unsaved_text: bool,
    /// Why the request failed.
    pub failure: Option<String>,
    /// What is wrong with the hotkeys or the settings.
    pub problems: Vec<String>,
    /// How to get hotkeys, on a desktop that gives none.
    pub advice: Option<String>,
}

/// Where the window of one display listens.
#[derive(Clone)]
pub struct Address(PathBuf);

impl Address {
    /// That of this process's display.
    pub fn here(folders: &Folders) -> Self {
        let Session { wayland_display, display, .. } = Session::from_env();
        let display = display.map(|display| display.trim_end_matches(".0").to_owned());
        let display = wayland_display.or(display).filter(|_| cfg!(target_os = "linux")).unwrap_or_default();
        let name = display.replace(|c: char| !c.is_ascii_alphanumeric(), "");
        let name = &name[name.len().saturating_sub(DISPLAY_NAME_LIMIT)..];
        Self(folders.state.join(format!("{PREFIX}{name}{SUFFIX}")))
    }

    /// Those of all displays on which a window has run.
    pub fn all(folders: &Folders) -> Vec<Self> {
        let is_address = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
        let files = fs::read_dir(&folders.state).into_iter().flatten().flatten();
        let sockets = files.filter(|file| file.file_name().to_str().is_some_and(is_address));
        sockets.map(|file| Self(file.path())).collect()
    }

    /// Fails with [`io::ErrorKind::TimedOut`] where a window runs and does not answer.
    pub fn ask(&self, request: &Request) -> io::Result<Reply> {
        let stream = address::connect(&self.0)?;
        frame::write(&stream, request, &[])?;
        read(&stream)
    }

    /// Whether no window holds it.
    pub fn is_free(&self) -> io::Result<bool> {
        Ok(self.try_lock()?.is_some())
    }

    fn try_lock(&self) -> io::Result<Option<File>> {
        let lock = Folders::private_file().open(self.0.with_extension("lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

fn read<T: serde::de::DeserializeOwned>(mut stream: &Stream) -> io::Result<T> {
    if address::is_readable(stream, TIMEOUT) == Some(false) {
        return Err(io::ErrorKind::TimedOut.into());
    }
    Ok(serde_json::from_slice(&frame::read_within(&mut stream, FRAME_LIMIT)?.header)?)
}

/// The right to be the one window on this display.
pub struct Control {
    listener: Listener,
    _lock: File,
}

/// A command that waits for its answer.
pub(crate) struct Caller(Stream);

impl Control {
    /// `None` where another window runs.
    pub fn claim(folders: &Folders) -> io::Result<Option<Self>> {
        Folders::make_private(&folders.state)?;
        let here = Address::here(folders);
        let Some(lock) = here.try_lock()? else { return Ok(None) };
        Ok(Some(Self { listener: address::listen(&here.0)?, _lock: lock }))
    }

    /// Serves for ever.
    pub(crate) fn serve(self, take: impl Fn(Request, Caller)) {
        for stream in self.listener.incoming().flatten() {
            if let Ok(request) = read(&stream) {
                take(request, Caller(stream));
            }
        }
    }
}

impl Caller {
    /// The command may have gone, which is no fault.
    pub fn answer(self, reply: Reply) {
        let reply = Reply { pid: std::process::id(), version: Some(VERSION.into()), ..reply };
        drop(frame::write(&self.0, &reply, &[]));
    }
}
