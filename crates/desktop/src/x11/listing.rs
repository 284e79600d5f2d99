//! Asking the selection's owner which types it offers.

use std::time::{Duration, Instant};

use cliplog_formats::{Platform, TYPE_NAME_LIMIT};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{Atom, ConnectionExt as _, Window};

use super::bursts::Announced;
use super::transfers::Value;
use super::{State, X11, tk};
use crate::{Error, Listing, Result, Serial};

/// An owner that is silent for so long is asked again.
const WAKE_AFTER: Duration = Duration::from_millis(500);
const TYPE_LIMIT: usize = 4096;

impl X11 {
    pub(super) fn list_present(&self, deadline: Instant) -> Result<Listing> {
        loop {
            match self.list_once(deadline) {
                Err(Error::Changed) if Instant::now() < deadline => {}
                result => return result,
            }
        }
    }

    pub(super) fn list_once(&self, deadline: Instant) -> Result<Listing> {
        let state = self.state.lock();
        let State { serial, owner, .. } = *state;
        drop(state);
        let first_answer = self.fetch(serial, self.atoms.TARGETS, first_deadline(deadline));
        self.list_from(first_answer, serial, owner, deadline)
    }

    /// Both requests go out together, and the owner answers them in turn.
    pub(super) fn list_and_fetch(
        &self,
        serial: Serial,
        target: Atom,
        deadline: Instant,
    ) -> Result<(Listing, Option<Value>)> {
        let mut state = self.take_turn(serial, deadline)?;
        let owner = state.owner;
        let types_window = self.ask(&mut state, self.atoms.TARGETS, false)?;
        let value_window = self.ask(&mut state, target, false)?;
        drop(state);
        self.connection.flush()?;
        let first_answer = self.await_answer(types_window, serial, first_deadline(deadline));
        let value_deadline = if first_answer.is_ok() { deadline } else { Instant::now() };
        let value = self.await_answer(value_window, serial, value_deadline);
        Ok((self.list_from(first_answer, serial, owner, deadline)?, value.ok()))
    }

    /// The oldest state of a burst that can still be listed, or else the present one.
    pub(super) fn list_oldest(&self, deadline: Instant) -> Result<Listing> {
        loop {
            let Announced { serial, owner, app, .. } = self.state.lock().next_to_capture();
            let first_answer = self.fetch_or_take_ahead(serial, self.atoms.TARGETS, first_deadline(deadline));
            if first_answer == Err(Error::Silent) {
                // An owner that has dropped one request has dropped the other too.
                self.trim_backlog();
            }
            match self.list_from(first_answer, serial, owner, deadline) {
                Ok(listing) => {
                    let app = listing.app.or(app);
                    self.state.lock().burst.listed.app.clone_from(&app);
                    return Ok(Listing { app, ..listing });
                }
                Err(_) if self.state.lock().serial != serial && Instant::now() < deadline => {}
                Err(error) => return Err(error),
            }
        }
    }

    fn list_from(
        &self,
        first_answer: Result<Value>,
        serial: Serial,
        owner: Window,
        deadline: Instant,
    ) -> Result<Listing> {
        // An Xlib owner can leave a request that comes right on its claim in its queue, until the next wakes it.
        let answer = match first_answer {
            Err(Error::Silent) if Instant::now() < deadline => {
                self.fetch(serial, self.atoms.TARGETS, deadline)
            }
            answer => answer,
        };
        let targets = match answer {
            // With no owner, the server itself refuses. So does mutter, which stays the owner after a clear.
            Err(Error::Refused)
                if owner == x11rb::NONE || self.is_same_client(owner, self.window_manager()?) =>
            {
                return Ok(Listing { serial, ..Listing::default() });
            }
            Err(Error::TooLarge(_)) => return Err(Error::Refused),
            result => result?.bytes,
        };
        let (targets, rest) = targets.as_chunks();
        if targets.len() > TYPE_LIMIT || !rest.is_empty() {
            return Err(Error::Refused);
        }
        let types = self.names_of(targets.iter().map(|&atom| Atom::from_ne_bytes(atom)).collect())?;
        let app = self.application_at(serial, owner);
        let needs_takeover = tk::is_plain(&types);
        let mut state = self.state.lock();
        if state.serial == serial && tk::is_tk(&types) && !needs_takeover {
            state.tk.get_or_insert_default();
        }
        Ok(Listing {
            app,
            owner: Some(owner.into()),
            needs_takeover,
            ..Listing::new(Platform::Linux, serial, types)
        })
    }

    /// It is looked up once for each state.
    fn application_at(&self, serial: Serial, owner: Window) -> Option<String> {
        let state = self.state.lock();
        if let Some(app) = state.app.as_ref().filter(|_| state.serial == serial) {
            return app.clone();
        }
        drop(state);
        let app = self.application_of(owner);
        let mut state = self.state.lock();
        if state.serial == serial {
            state.app = Some(app.clone());
        }
        app
    }

    fn names_of(&self, atoms: Vec<Atom>) -> Result<Vec<String>> {
        let mut names = self.names.lock();
        if names.len() > TYPE_LIMIT {
            names.clear();
        }
        let unknown = atoms.iter().filter(|atom| !names.contains_key(atom));
        let asked = unknown.map(|&atom| Ok((atom, self.connection.get_atom_name(atom)?)));
        for (atom, cookie) in asked.collect::<Result<Vec<_>>>()? {
            // Some owners list atoms that do not exist.
            if let Ok(reply) = cookie.reply() {
                let name = String::from_utf8_lossy(&reply.name).chars().take(TYPE_NAME_LIMIT + 1).collect();
                names.insert(atom, name);
            }
        }
        Ok(atoms.iter().filter_map(|atom| names.get(atom).cloned()).collect())
    }
}

/// For the first request, so that there is time to ask again.
fn first_deadline(deadline: Instant) -> Instant {
    deadline.min(Instant::now() + WAKE_AFTER)
}
