//! Taking the selection, or giving it up.

use std::time::Duration;

use bytes::Bytes;
use cliplog_formats::RawValue;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{Atom, ConnectionExt as _, Window};
use x11rb::wrapper::GrabServer;

use super::{State, X11};
use crate::{Error, Result, Serial};

/// How long the compositor may take to fetch a copy for Wayland.
const BRIDGE_TIMEOUT: Duration = Duration::from_millis(500);

impl X11 {
    pub(super) fn write_values(&self, offers: Vec<RawValue>, replacing: Option<Serial>) -> Result<Serial> {
        let _one_at_a_time = self.writing.lock();
        if offers.is_empty() && self.is_in_wayland {
            let empty_text = self.put_empty_text(replacing)?;
            return self.put(offers, Some(empty_text));
        }
        self.put(offers, replacing)
    }

    /// mutter passes a clear on to Wayland only from an X client whose copy it has taken up.
    fn put_empty_text(&self, replacing: Option<Serial>) -> Result<Serial> {
        let serial =
            self.put(vec![RawValue { name: "UTF8_STRING".into(), bytes: Bytes::new() }], replacing)?;
        let mut state = self.state.lock();
        let is_waiting = |state: &mut State| state.serial == serial && state.fetched != serial;
        self.progress.wait_while_for(&mut state, is_waiting, BRIDGE_TIMEOUT);
        Ok(serial)
    }

    fn put(&self, offers: Vec<RawValue>, replacing: Option<Serial>) -> Result<Serial> {
        let owner = if offers.is_empty() { x11rb::NONE } else { self.window };
        let offers = offers.into_iter().map(|offer| Ok((self.atom(&offer.name)?, offer.bytes)));
        let offers = offers.collect::<Result<_>>()?;
        // The grab makes the check and the change one step.
        let grab = GrabServer::grab(&self.connection)?;
        let claimed = self.claim(owner, offers, replacing);
        drop(grab);
        self.connection.flush()?;
        claimed
    }

    fn claim(&self, owner: Window, offers: Vec<(Atom, Bytes)>, replacing: Option<Serial>) -> Result<Serial> {
        let mut state = self.catch_up()?;
        let time = match replacing {
            Some(serial) if serial != state.serial => return Err(Error::Changed),
            // As early as the server accepts, so that a copy already on its way still wins.
            Some(_) if state.owned_at != 0 && state.owned_at != state.server_time => {
                state.owned_at.wrapping_add(1)
            }
            _ => state.server_time,
        };
        state.staged = Some(offers);
        state.written = None;
        drop(state);
        self.connection.set_selection_owner(owner, self.atoms.CLIPBOARD, time)?;
        let mut state = self.catch_up()?;
        state.staged = None;
        state.written.ok_or(Error::Changed)
    }
}
