//! The X11 `CLIPBOARD` selection, watched through XFixes.
//!
//! One connection carries everything, so the server's order of events tells which copy a reply
//! belongs to. One thread reads the events; callers wait for it on a condition variable.

mod connect;

mod owner;

mod transfers;

mod fetch;

mod bursts;

mod tk;

mod listing;

mod writing;

mod serve;

mod manager;

mod events;

mod observer;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use bytes::Bytes;
use cliplog_formats::{Format, Offer, Platform, RawValue};
use parking_lot::{Condvar, Mutex, MutexGuard};
use x11rb::connection::Connection;
use x11rb::errors::{ConnectionError, ReplyError, ReplyOrIdError};
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, PropMode, Timestamp, Window};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::{Backend, Desktop, Error, Listener, Listing, Result, Serial};
pub(crate) use connect::open;
pub(crate) use observer::Observer;
use transfers::Value;

const SERVER_TIMEOUT: Duration = Duration::from_secs(2);

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        CLIPBOARD, CLIPBOARD_MANAGER, MANAGER, SAVE_TARGETS, TARGETS, TIMESTAMP, MULTIPLE, INCR, ATOM_PAIR, NULL,
        UTF8_STRING, TEXT, WM_S0, CLIPLOG_VALUE, CLIPLOG_TICK,
    }
}

struct X11 {
    connection: RustConnection,
    listener: Listener,
    root: Window,
    /// Owns the selection when we do.
    window: Window,
    atoms: Atoms,
    /// The compositor then owns the selection for its native applications.
    is_in_wayland: bool,
    /// A cache, which saves asking the server.
    names: Mutex<HashMap<Atom, String>>,
    state: Mutex<State>,
    /// Notified when the thread of events has changed `state`.
    progress: Condvar,
    writing: Mutex<()>,
    /// A tick is an empty change to a property of ours. Its event comes after all earlier ones.
    ticks_sent: Mutex<u64>,
}

#[derive(Default)]
struct State {
    serial: Serial,
    owner: Window,
    owned_at: Timestamp,
    /// The owner's application, once it has been looked up.
    app: Option<Option<String>>,
    /// The offers of a write that the server has not confirmed, and then its serial.
    staged: Option<Vec<(Atom, Bytes)>>,
    written: Option<Serial>,
    /// The last of our own writes whose value the compositor has asked for.
    fetched: Serial,
    /// The last state of which a value has been read.
    read: Serial,
    /// Our window that is the clipboard manager, and since when.
    manager: Option<(Window, Timestamp)>,
    ticks_received: u64,
    /// As of the last tick.
    server_time: Timestamp,
    /// Set while the owner announces no further copy, and must stay the owner.
    tk: Option<tk::Watched>,
    transfers: transfers::Transfers,
    burst: bursts::Burst,
    lost: Option<Error>,
}

impl Desktop for X11 {
    fn backend(&self) -> Backend {
        Backend::X11
    }

    fn serial(&self) -> Result<Serial> {
        Ok(self.catch_up()?.serial)
    }

    fn list(&self, deadline: Instant) -> Result<Listing> {
        self.list_present(deadline)
    }

    fn read(&self, serial: Serial, name: &str, deadline: Instant) -> Result<Bytes> {
        let target = self.atom(name)?;
        self.fetch(serial, target, deadline).map(|value| self.take_value(serial, target, value))
    }

    fn list_with_value(
        &self,
        serial: Serial,
        name: &str,
        deadline: Instant,
    ) -> Result<(Listing, Option<Bytes>)> {
        let target = self.atom(name)?;
        match self.list_and_fetch(serial, target, deadline) {
            Err(Error::Changed) => Ok((self.list(deadline)?, None)),
            Err(error) => Err(error),
            Ok((listing, value)) => Ok((listing, value.map(|value| self.take_value(serial, target, value)))),
        }
    }

    fn list_to_capture(&self, deadline: Instant) -> Result<Listing> {
        self.list_oldest(deadline)
    }

    fn read_to_capture(&self, serial: Serial, name: &str, deadline: Instant) -> Result<Bytes> {
        let target = self.atom(name)?;
        let value = self.fetch_or_take_ahead(serial, target, deadline)?;
        if Platform::Linux.encoding_of(name).is_some_and(|encoding| encoding.format() == Format::Text) {
            self.state.lock().burst.note_text_read(target);
        }
        Ok(self.take_value(serial, target, value))
    }

    fn has_backlog(&self) -> bool {
        self.trim_backlog()
    }

    fn write(&self, offers: Vec<Offer>, replacing: Option<Serial>) -> Result<Serial> {
        self.write_with(offers, Vec::new(), replacing)
    }

    fn write_with(
        &self,
        offers: Vec<Offer>,
        app_formats: Vec<RawValue>,
        replacing: Option<Serial>,
    ) -> Result<Serial> {
        self.write_values(RawValue::all(offers, app_formats), replacing)
    }

    fn is_owner_private(&self) -> bool {
        let owner = self.state.lock().owner;
        self.is_private_browser(owner)
    }

    fn look_for_unannounced(&self) -> Option<Duration> {
        self.poll_tk()
    }

    fn names_applications(&self) -> bool {
        !self.is_in_wayland
    }
}

impl X11 {
    fn take_value(&self, serial: Serial, target: Atom, Value { kind, bytes }: Value) -> Bytes {
        let mut state = self.state.lock();
        state.read = state.read.max(serial);
        drop(state);
        // `TEXT` lets the owner pick the encoding.
        if target == self.atoms.TEXT && kind == u32::from(AtomEnum::STRING) {
            return bytes.into_iter().map(char::from).collect::<String>().into();
        }
        bytes.into()
    }

    /// Waits until every earlier event has been handled, which also tells the server's time.
    fn catch_up(&self) -> Result<MutexGuard<'_, State>> {
        // Each caller waits for its own tick, since an earlier one may predate a copy.
        let mut sent = self.ticks_sent.lock();
        *sent += 1;
        let ours = *sent;
        let tick = self.atoms.CLIPLOG_TICK;
        self.connection.change_property8(PropMode::APPEND, self.window, tick, AtomEnum::STRING, &[])?;
        drop(sent);
        self.connection.flush()?;
        let mut state = self.state.lock();
        let is_waiting = |state: &mut State| state.ticks_received < ours && state.lost.is_none();
        if self.progress.wait_while_for(&mut state, is_waiting, SERVER_TIMEOUT).timed_out() {
            return Err(Error::Unavailable("the X server does not answer".into()));
        }
        state.lost.clone().map_or(Ok(state), Err)
    }

    fn atom(&self, name: &str) -> Result<Atom> {
        if let Some((&atom, _)) = self.names.lock().iter().find(|(_, known)| *known == name) {
            return Ok(atom);
        }
        let atom = self.connection.intern_atom(false, name.as_bytes())?.reply()?.atom;
        self.names.lock().insert(atom, name.to_owned());
        Ok(atom)
    }
}

macro_rules! unavailable_from {
    ($($error:ty),*) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::Unavailable(format!("the X connection failed: {error}"))
            }
        }
    )*};
}
unavailable_from!(ConnectionError, ReplyError, ReplyOrIdError);
