//! Asking the selection's owner for a value, whole or in chunks (INCR).

use std::time::{Duration, Instant};

use cliplog_formats::REPRESENTATION_LIMIT;
use parking_lot::MutexGuard;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{Atom, ConnectionExt as _, GetPropertyReply, SelectionNotifyEvent, Window};

use super::connect::hidden_window;
use super::{State, X11};
use crate::{Error, Result, Serial};

/// Simple owners drop requests during a chunked transfer, so ours queue, unless one is this quiet.
const STALLED: Duration = Duration::from_millis(300);
const CHUNK_TIMEOUT: Duration = Duration::from_secs(2);
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(30);
/// An unwanted transfer is read to its end, or the owner would serve nobody else. This is where
/// it is taken to be endless.
const DRAIN_LIMIT: usize = 16 * REPRESENTATION_LIMIT;
/// A late answer to a destroyed window kills an Xlib owner, so abandoned windows stay a while.
const ABANDONED_LIMIT: usize = 32;

pub(super) type Value = (Atom, Vec<u8>);

/// Each transfer has a window of its own, so a late answer cannot pass for another's.
#[derive(Default)]
pub(super) struct Transfers {
    open: Vec<Transfer>,
    idle_windows: Vec<Window>,
}

struct Transfer {
    window: Window,
    serial: Serial,
    target: Atom,
    is_chunked: bool,
    is_finished: bool,
    is_awaited: bool,
    /// It was asked for before capture wanted it.
    is_ahead: bool,
    active_at: Instant,
    received: usize,
    value: Value,
    error: Option<Error>,
}

impl Transfers {
    fn on(&mut self, window: Window) -> Option<&mut Transfer> {
        self.open.iter_mut().find(|transfer| transfer.window == window)
    }

    fn recycle(&mut self) {
        let done = self.open.extract_if(.., |transfer| transfer.is_finished && !transfer.is_awaited);
        self.idle_windows.extend(done.map(|transfer| transfer.window));
    }

    /// The bytes that have come, and wait to be taken.
    pub fn size(&self) -> usize {
        self.open.iter().map(|transfer| transfer.value.1.len()).sum()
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

    fn claim_ahead(&mut self, serial: Serial, target: Atom) -> Option<Window> {
        let is_it = |open: &&mut Transfer| open.is_ahead && open.serial == serial && open.target == target;
        let transfer = self.open.iter_mut().find(is_it)?;
        transfer.is_ahead = false;
        Some(transfer.window)
    }

    fn take_oldest_abandoned(&mut self) -> Option<Window> {
        let is_abandoned = |transfer: &&Transfer| !transfer.is_awaited;
        let are_too_many = self.open.iter().filter(is_abandoned).count() > ABANDONED_LIMIT;
        let at = self.open.iter().position(|transfer| is_abandoned(&transfer))?;
        are_too_many.then(|| self.open.remove(at).window)
    }
}

impl Transfer {
    fn take_in(&mut self, chunk: GetPropertyReply) {
        self.received += chunk.value.len() + chunk.bytes_after as usize;
        if self.received > REPRESENTATION_LIMIT {
            self.error.get_or_insert(Error::TooLarge(self.received));
        }
        if self.is_awaited && self.error.is_none() {
            self.value.0 = chunk.type_;
            self.value.1.extend(chunk.value);
        }
    }
}

impl State {
    fn check(&self, serial: Serial) -> Result<()> {
        self.lost.clone().or((self.serial != serial).then_some(Error::Changed)).map_or(Ok(()), Err)
    }
}

impl X11 {
    pub(super) fn fetch(&self, serial: Serial, target: Atom, deadline: Instant) -> Result<Value> {
        let window = self.ask(&mut *self.take_turn(serial, deadline)?, target, false)?;
        self.connection.flush()?;
        self.await_answer(window, serial, deadline)
    }

    /// As [`Self::fetch`], but it takes the answer to a request that was sent ahead, where there is one.
    pub(super) fn fetch_or_claim(&self, serial: Serial, target: Atom, deadline: Instant) -> Result<Value> {
        let claimed = self.state.lock().transfers.claim_ahead(serial, target);
        match claimed {
            Some(window) => self.await_answer(window, serial, deadline),
            None => self.fetch(serial, target, deadline),
        }
    }

    pub(super) fn await_answer(&self, window: Window, serial: Serial, deadline: Instant) -> Result<Value> {
        let mut state = self.state.lock();
        let outcome = loop {
            let unchanged = state.check(serial);
            let transfer = state.transfers.on(window).expect("an awaited transfer stays open");
            let until = match transfer.is_chunked {
                true => (transfer.active_at + CHUNK_TIMEOUT).min(deadline + TRANSFER_TIMEOUT),
                false => deadline,
            };
            match (transfer.error.clone(), unchanged) {
                (Some(error), _) => break Err(error),
                (None, _) if transfer.is_finished => break Ok(()),
                (None, Err(error)) => break Err(error),
                (None, Ok(())) if Instant::now() >= until => break Err(Error::Silent),
                (None, Ok(())) => self.progress.wait_until(&mut state, until),
            };
        };
        let transfer = state.transfers.on(window).expect("an awaited transfer stays open");
        transfer.is_awaited = false;
        let value = std::mem::take(&mut transfer.value);
        state.transfers.recycle();
        outcome.map(|()| value)
    }

    pub(super) fn take_turn(&self, serial: Serial, deadline: Instant) -> Result<MutexGuard<'_, State>> {
        let mut state = self.state.lock();
        loop {
            state.check(serial)?;
            let running =
                state.transfers.open.iter().filter(|open| open.serial == serial && !open.is_finished);
            match running.map(|open| open.active_at + STALLED).max().filter(|&until| until > Instant::now()) {
                Some(_) if Instant::now() >= deadline => return Err(Error::Silent),
                Some(until) => self.progress.wait_until(&mut state, until.min(deadline)),
                None => return Ok(state),
            };
        }
    }

    /// Begins a transfer of the present state's value. The caller flushes.
    pub(super) fn ask(&self, state: &mut State, target: Atom, is_ahead: bool) -> Result<Window> {
        if let Some(window) = state.transfers.take_oldest_abandoned() {
            self.connection.destroy_window(window)?;
        }
        let idle = state.transfers.idle_windows.pop();
        let window = idle.map_or_else(|| hidden_window(&self.connection, self.root), Ok)?;
        state.transfers.open.push(Transfer {
            window,
            serial: state.serial,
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
        let (selection, property) = (self.atoms.CLIPBOARD, self.atoms.CLIPLOG_VALUE);
        self.connection.convert_selection(window, selection, target, property, x11rb::CURRENT_TIME)?;
        Ok(window)
    }

    pub(super) fn answered(&self, answer: &SelectionNotifyEvent) -> Result<()> {
        let window = answer.requestor;
        let is_expected =
            |open: &Transfer| !open.is_chunked && !open.is_finished && open.target == answer.target;
        if !self.state.lock().transfers.on(window).is_some_and(|open| is_expected(open)) {
            return Ok(());
        }
        let reply = if answer.property == x11rb::NONE { None } else { self.take_property(window)? };
        self.advance(window, |transfer| match reply {
            Some(reply) if reply.type_ == self.atoms.INCR => {
                transfer.is_chunked = true;
                let least = reply.value32().and_then(|mut sizes| sizes.next()).unwrap_or(0) as usize;
                if least > REPRESENTATION_LIMIT {
                    transfer.error.get_or_insert(Error::TooLarge(least));
                }
            }
            Some(reply) => {
                transfer.take_in(reply);
                transfer.is_finished = true;
            }
            None => {
                transfer.error.get_or_insert(Error::Refused);
                transfer.is_finished = true;
            }
        });
        Ok(())
    }

    pub(super) fn chunk_arrived(&self, window: Window) -> Result<()> {
        let is_expected =
            |open: &Transfer| open.is_chunked && !open.is_finished && open.received < DRAIN_LIMIT;
        if self.state.lock().transfers.on(window).is_some_and(|open| is_expected(open))
            && let Some(chunk) = self.take_property(window)?
        {
            self.advance(window, |transfer| match chunk.value.is_empty() {
                true => transfer.is_finished = true,
                false => transfer.take_in(chunk),
            });
        }
        Ok(())
    }

    fn take_property(&self, window: Window) -> Result<Option<GetPropertyReply>> {
        let (property, words) = (self.atoms.CLIPLOG_VALUE, REPRESENTATION_LIMIT as u32 / 4);
        let reply =
            self.connection.get_property(true, window, property, 0u32, 0, words)?.reply_unchecked()?;
        if reply.as_ref().is_some_and(|reply| reply.bytes_after > 0) {
            self.connection.delete_property(window, property)?;
        }
        Ok(reply.filter(|reply| reply.type_ != x11rb::NONE))
    }

    fn advance(&self, window: Window, step: impl FnOnce(&mut Transfer)) {
        let mut state = self.state.lock();
        let serial = state.serial;
        if let Some(transfer) = state.transfers.on(window) {
            // After a change, even the same owner may be answering with its next copy.
            if transfer.serial != serial {
                transfer.error = Some(Error::Changed);
            }
            transfer.active_at = Instant::now();
            step(transfer);
        }
        state.transfers.recycle();
        drop(state);
        self.progress.notify_all();
    }
}
