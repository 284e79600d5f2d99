//! Keeping up with an application that copies again before its last copy has been taken in.
//!
//! An owner answers only for its latest copy. So within a burst, the types and the text are asked for the
//! moment that a copy is announced, and the answers wait for capture. No other reader gets them.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use x11rb::protocol::xproto::{Atom, Window};

use super::{State, X11};
use crate::{Result, Serial};

const BURST_GAP: Duration = Duration::from_millis(250);
const BACKLOG_LIMIT: usize = 128;
const BYTE_LIMIT: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Burst {
    /// The owner whose text capture last read, the type, and when. Some owners answer with all that they
    /// have whatever the type, so no other is asked for one that it has not listed.
    last_read: Option<(Window, Atom, Instant)>,
    /// The states that were asked about and are not listed yet, oldest first, with their owners.
    backlog: VecDeque<(Serial, Window)>,
    /// The state that capture is at, and its owner.
    listed: (Serial, Window),
}

impl Burst {
    pub fn take_oldest(&mut self) -> Option<(Serial, Window)> {
        self.backlog.pop_front()
    }

    pub fn note_listed(&mut self, serial: Serial, owner: Window) {
        self.listed = (serial, owner);
        self.backlog.retain(|&(waiting, _)| waiting > serial);
    }

    pub fn note_text_read(&mut self, target: Atom) {
        self.last_read = Some((self.listed.1, target, Instant::now()));
    }
}

impl X11 {
    /// For the state that has just been announced.
    pub(super) fn ask_ahead(&self, state: &mut State) -> Result<()> {
        let Some((last_owner, text, read_at)) = state.burst.last_read else { return Ok(()) };
        let is_burst = read_at.elapsed() < BURST_GAP && self.is_same_client(state.owner, last_owner);
        let has_room = state.burst.backlog.len() < BACKLOG_LIMIT && state.transfers.size() < BYTE_LIMIT;
        if is_burst && has_room && state.owner != self.window {
            state.burst.backlog.push_back((state.serial, state.owner));
            for target in [self.atoms.TARGETS, text] {
                self.ask(state, target, true)?;
            }
        }
        Ok(())
    }

    /// Lets go of the answers that capture has passed, and says whether later ones wait.
    pub(super) fn trim_backlog(&self) -> bool {
        let mut state = self.state.lock();
        let first_wanted = state.burst.backlog.front().map(|&(serial, _)| serial);
        state.transfers.abandon_ahead_before(first_wanted);
        first_wanted.is_some()
    }
}
