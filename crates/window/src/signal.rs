//! What other threads tell the window's own.

use std::sync::{Arc, mpsc};

use cliplog_chooser::Problem;
use cliplog_protocol::model::{EntryId, PasteQueue, Summary, SyncStatus};
use serde::{Deserialize, Serialize};
use vello_cpu::Pixmap;
use winit::event_loop::EventLoopProxy;

use crate::control::{Caller, Request};
use crate::hotkey::Purpose;

pub enum Signal {
    Request(Request, Caller),
    Hotkey(Pressed),
    /// The same, after the keys that were pressed before it.
    HotkeyInTurn(Pressed),
    /// The desktop has taken the hotkeys on. It holds where they are changed.
    #[cfg(target_os = "linux")]
    HotkeysBound(&'static str),
    #[cfg(target_os = "linux")]
    PrefersDark(bool),
    /// The chooser has rows to receive.
    Rows,
    /// The history has changed, or the daemon has come or gone.
    Changed,
    State(State),
    Loaded(Wanted, Result<Loaded, Problem>),
    Tray(TrayAction),
    Accessibility(accesskit_winit::Event),
    /// For the user, where the window may be hidden.
    Tell(String),
    /// No notification could show it.
    Undelivered(String),
}

/// A hotkey that was pressed.
pub struct Pressed {
    pub purpose: Purpose,
    /// The keyboard waits until this is dropped, so that no key goes astray.
    pub keyboard: Option<mpsc::Sender<()>>,
    /// By which a Wayland desktop lets the window take the focus.
    pub token: Option<String>,
}

/// How the daemon is doing.
#[derive(Clone, Default)]
pub struct State {
    pub recording: Recording,
    pub queue: PasteQueue,
    /// With credentials masked.
    pub recent: Vec<Summary>,
    pub sync: SyncStatus,
}

impl State {
    pub fn has_queue(&self) -> bool {
        self.queue.is_collecting || !self.queue.ids.is_empty()
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Recording {
    #[default]
    On,
    Paused,
    Failing,
    NoDaemon,
}

/// What a view needs beside its rows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wanted {
    Picture {
        id: EntryId,
        width: u32,
        height: u32,
    },
    /// `length` tells one value of the entry from the next.
    Text {
        id: EntryId,
        length: usize,
        offset: usize,
        is_revealed: bool,
    },
}

#[derive(Clone)]
pub enum Loaded {
    Picture { pixels: Arc<Pixmap>, full_size: (u32, u32) },
    Text(Arc<Summary>),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum TrayAction {
    /// Its menu is about to show, or its host has come.
    Refresh,
    Open,
    Copy(EntryId),
    Pause,
    Resume,
    StartDaemon,
    StartQueue,
    EndQueue,
    Settings,
    Quit,
}

#[derive(Clone)]
pub struct Signals(pub EventLoopProxy<Signal>);

impl Signals {
    /// The window may be ending, which is no fault.
    pub fn send(&self, signal: Signal) {
        drop(self.0.send_event(signal));
    }
}

impl From<accesskit_winit::Event> for Signal {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::Accessibility(event)
    }
}
