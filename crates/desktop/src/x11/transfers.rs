//! Keeping track of the values that owners have been asked for. Nothing here talks to the server.

use std::time::{Duration, Instant};

use cliplog_formats::REPRESENTATION_LIMIT;
use x11rb::protocol::xproto::{Atom, GetPropertyReply, Window};

use crate::{Error, Serial};

/// A late answer to a destroyed window kills an Xlib owner, so abandoned windows stay a while.
const ABANDONED_LIMIT: usize = 32;

#[derive(Default, PartialEq, Hash)]
pub(super) struct Value {
    /// The type that the owner gave it, which need not be the one asked for.
    pub kind: Atom,
    pub bytes: Vec<u8>,
}

/// Each transfer has a window of its own, so a late answer cannot pass for another's.
#[derive(Default)]
pub(super) struct Transfers {
    open: Vec<Transfer>,
    idle_windows: Vec<Window>,
}

pub(super) struct Transfer {
    window: Window,
    pub serial: Serial,
    pub target: Atom,
    pub is_chunked: bool,
    pub is_finished: bool,
    pub is_awaited: bool,
    /// It was asked for before capture wanted it.
    is_ahead: bool,
    pub active_at: Instant,
    /// In bytes, with those that were not kept.
    pub received: usize,
    pub value: Value,
    pub error: Option<Error>,
}

impl Transfers {
    pub fn begin(&mut self, window: Window, serial: Serial, target: Atom, is_ahead: bool) {
        self.open.push(Transfer {
            window,
            serial,
            target,
            is_chunked: false,
            is_finished: false,
            is_awaited: true,
            is_ahead,
            active_at: Instant::now(),
            received: 0,
            value: Value::default(),
            error: None,
        });
    }

    pub fn on(&mut self, window: Window) -> Option<&mut Transfer> {
        self.open.iter_mut().find(|transfer| transfer.window == window)
    }

    /// Frees the windows of those that are over, for later transfers.
    pub fn recycle(&mut self) {
        let done = self.open.extract_if(.., |transfer| transfer.is_finished && !transfer.is_awaited);
        self.idle_windows.extend(done.map(|transfer| transfer.window));
    }

    pub fn take_idle_window(&mut self) -> Option<Window> {
        self.idle_windows.pop()
    }

    /// The bytes that have come, and wait to be taken.
    pub fn size(&self) -> usize {
        self.open.iter().map(|transfer| transfer.value.bytes.len()).sum()
    }

    /// When an unfinished transfer of this state last moved.
    pub fn last_activity(&self, serial: Serial) -> Option<Instant> {
        let running = self.open.iter().filter(|open| open.serial == serial && !open.is_finished);
        running.map(|open| open.active_at).max()
    }

    pub fn unanswered_within(&self, time: Duration) -> usize {
        self.open.iter().filter(|open| !open.is_finished && open.active_at.elapsed() < time).count()
    }

    /// With no serial, all of them.
    pub fn abandon_ahead_before(&mut self, serial: Option<Serial>) {
        for transfer in &mut self.open {
            if transfer.is_ahead && serial.is_none_or(|serial| transfer.serial < serial) {
                transfer.is_ahead = false;
                transfer.is_awaited = false;
                transfer.value = Value::default();
            }
        }
        self.recycle();
    }

    /// The window of a request that was sent ahead. From now on, the caller awaits it.
    pub fn take_ahead(&mut self, serial: Serial, target: Atom) -> Option<Window> {
        let is_it = |open: &&mut Transfer| open.is_ahead && open.serial == serial && open.target == target;
        let transfer = self.open.iter_mut().find(is_it)?;
        transfer.is_ahead = false;
        Some(transfer.window)
    }

    /// Only where there are too many. The caller destroys the window.
    pub fn take_oldest_abandoned(&mut self) -> Option<Window> {
        let abandoned = self.open.iter().filter(|transfer| !transfer.is_awaited).count();
        if abandoned <= ABANDONED_LIMIT {
            return None;
        }
        let oldest = self.open.iter().position(|transfer| !transfer.is_awaited)?;
        Some(self.open.remove(oldest).window)
    }
}

impl Transfer {
    pub fn take_in(&mut self, chunk: GetPropertyReply) {
        self.received += chunk.value.len() + chunk.bytes_after as usize;
        if self.received > REPRESENTATION_LIMIT {
            self.error.get_or_insert(Error::TooLarge(self.received));
        }
        if self.is_awaited && self.error.is_none() {
            self.value.kind = chunk.type_;
            self.value.bytes.extend(chunk.value);
        }
    }
}
