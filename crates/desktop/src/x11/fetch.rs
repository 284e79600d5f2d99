//! Asking the selection's owner for a value, whole or in chunks (INCR).

use std::time::{Duration, Instant};

use cliplog_formats::REPRESENTATION_LIMIT;
use parking_lot::MutexGuard;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{Atom, ConnectionExt as _, GetPropertyReply, SelectionNotifyEvent, Window};

use super::connect::hidden_window;
use super::transfers::{Transfer, Value};
use super::{State, X11};
use crate::{Error, Result, Serial};

/// Simple owners drop requests during a chunked transfer, so ours queue, unless one is this quiet.
const STALLED_AFTER: Duration = Duration::from_millis(300);
const CHUNK_TIMEOUT: Duration = Duration::from_secs(2);
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(30);
/// An unwanted transfer is read to its end, or the owner would serve nobody else. This is where
/// it is taken to be endless.
const DRAIN_LIMIT: usize = 16 * REPRESENTATION_LIMIT;

impl State {
    /// Fails unless the clipboard is still in the state `serial`.
    fn check(&self, serial: Serial) -> Result<()> {
        match &self.lost {
            Some(error) => Err(error.clone()),
            None if self.serial != serial => Err(Error::Changed),
            None => Ok(()),
        }
    }
}

impl X11 {
    pub(super) fn fetch(&self, serial: Serial, target: Atom, deadline: Instant) -> Result<Value> {
        let window = self.ask(&mut *self.take_turn(serial, deadline)?, target, false)?;
        self.connection.flush()?;
        self.await_answer(window, serial, deadline)
    }

    /// As [`Self::fetch`], but it takes the answer to a request that was sent ahead, where there is one.
    pub(super) fn fetch_or_take_ahead(
        &self,
        serial: Serial,
        target: Atom,
        deadline: Instant,
    ) -> Result<Value> {
        let sent_ahead = self.state.lock().transfers.take_ahead(serial, target);
        match sent_ahead {
            Some(window) => self.await_answer(window, serial, deadline),
            None => self.fetch(serial, target, deadline),
        }
    }

    pub(super) fn await_answer(&self, window: Window, serial: Serial, deadline: Instant) -> Result<Value> {
        let mut state = self.state.lock();
        let outcome = loop {
            let unchanged = state.check(serial);
            let transfer = state.transfers.on(window).expect("an awaited transfer stays open");
            let until = if transfer.is_chunked {
                (transfer.active_at + CHUNK_TIMEOUT).min(deadline + TRANSFER_TIMEOUT)
            } else {
                deadline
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

    /// Waits until no transfer of this state is moving.
    pub(super) fn take_turn(&self, serial: Serial, deadline: Instant) -> Result<MutexGuard<'_, State>> {
        let mut state = self.state.lock();
        loop {
            state.check(serial)?;
            let stalled_at = state.transfers.last_activity(serial).map(|active_at| active_at + STALLED_AFTER);
            match stalled_at.filter(|&until| until > Instant::now()) {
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
        let window = match state.transfers.take_idle_window() {
            Some(window) => window,
            None => hidden_window(&self.connection, self.root)?,
        };
        state.transfers.begin(window, state.serial, target, is_ahead);
        let property = self.atoms.CLIPLOG_VALUE;
        self.connection.convert_selection(
            window,
            self.atoms.CLIPBOARD,
            target,
            property,
            x11rb::CURRENT_TIME,
        )?;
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
                let least_size = reply.value32().and_then(|mut sizes| sizes.next()).unwrap_or(0) as usize;
                if least_size > REPRESENTATION_LIMIT {
                    transfer.error.get_or_insert(Error::TooLarge(least_size));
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
            self.advance(window, |transfer| {
                if chunk.value.is_empty() {
                    transfer.is_finished = true;
                } else {
                    transfer.take_in(chunk);
                }
            });
        }
        Ok(())
    }

    fn take_property(&self, window: Window) -> Result<Option<GetPropertyReply>> {
        let property = self.atoms.CLIPLOG_VALUE;
        let words = REPRESENTATION_LIMIT as u32 / 4;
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
