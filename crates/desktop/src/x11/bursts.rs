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
/// An owner that has stopped answering must not find a heap of requests when it wakes.
const UNANSWERED_LIMIT: usize = 8;

#[derive(Default)]
pub(super) struct Burst {
    /// The state whose text capture last read, the type, and when. Some owners answer with all that they
    /// have whatever the type, so no other is asked for one that it has not listed.
    last_read: Option<(Announced, Atom, Instant)>,
    /// The states that were asked about and are not listed yet, oldest first.
    backlog: VecDeque<Announced>,
    /// The state that capture is at.
    pub listed: Announced,
}

/// One state of the clipboard, as capture comes to it.
#[derive(Clone, Default)]
pub(super) struct Announced {
    pub serial: Serial,
    pub owner: Window,
    /// For one of the backlog, that of the copy before. Its application may be gone when its turn comes.
    pub app: Option<String>,
    is_from_backlog: bool,
}

impl Burst {
    pub fn note_text_read(&mut self, target: Atom) {
        self.last_read = Some((self.listed.clone(), target, Instant::now()));
    }
}

impl State {
    /// The oldest of the backlog, or else the present one.
    pub fn next_to_capture(&mut self) -> Announced {
        let present = Announced { serial: self.serial, owner: self.owner, ..Announced::default() };
        self.burst.listed = self.burst.backlog.pop_front().unwrap_or(present);
        self.burst.listed.clone()
    }
}

impl X11 {
    /// For the state that has just been announced.
    pub(super) fn ask_ahead(&self, state: &mut State) -> Result<()> {
        let Some((last, text, read_at)) = state.burst.last_read.clone() else { return Ok(()) };
        let is_burst = read_at.elapsed() < BURST_GAP && self.is_same_client(state.owner, last.owner);
        let has_room = state.burst.backlog.len() < BACKLOG_LIMIT && state.transfers.size() < BYTE_LIMIT;
        let is_answering = state.transfers.unanswered_within(BURST_GAP) < UNANSWERED_LIMIT;
        if is_burst && has_room && is_answering && state.owner != self.window {
            let announced =
                Announced { serial: state.serial, owner: state.owner, app: last.app, is_from_backlog: true };
            state.burst.backlog.push_back(announced);
            for target in [self.atoms.TARGETS, text] {
                self.ask(state, target, true)?;
            }
        }
        Ok(())
    }

    /// Lets go of the answers that capture has passed, and says whether later states wait.
    pub(super) fn trim_backlog(&self) -> bool {
        let mut state = self.state.lock();
        let first_wanted = state.burst.backlog.front().map(|announced| announced.serial);
        state.transfers.abandon_ahead_before(first_wanted);
        // The state after a backlog may have been announced before capture came to that.
        let listed = &state.burst.listed;
        first_wanted.is_some() || (listed.is_from_backlog && listed.serial < state.serial)
    }
}
