//! The connection to the desktop, and what is known of the copy that it holds.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use cliplog_desktop::{Backend, Desktop, Event, Serial, Session};
use cliplog_formats::Content;
use parking_lot::{Condvar, Mutex, RwLock};

use crate::recorder::{Author, Fate, Ticket};
use crate::{Error, Result};

pub(crate) struct Board {
    forced: Option<Backend>,
    session: Mutex<Session>,
    /// Whether to look for a session other than the one it was started in.
    may_roam: bool,
    link: RwLock<std::result::Result<Arc<dyn Desktop>, String>>,
    signals: Sender<Event>,
    pub(super) state: Mutex<State>,
    pub(super) advanced: Condvar,
    /// Callers read one at a time. An application answers in turn, so a crowd would starve capture.
    pub reading: Mutex<()>,
}

#[derive(Default)]
pub(super) struct State {
    /// The last copy, which stays known while the clipboard is empty, for a rescue.
    pub last: Option<Held>,
    pub emptied_at: Serial,
}

#[derive(Clone)]
pub(crate) struct Held {
    pub serial: Serial,
    pub ticket: Ticket,
    /// `None` where it was not read, or must not be kept.
    pub content: Option<Content>,
    pub author: Author,
    /// Whether the daemon itself owns the clipboard.
    pub is_served: bool,
    /// Its entry is to be hidden, which must hold even where it gets none.
    pub is_hidden: bool,
    pub(super) is_rule_output: bool,
    pub(super) owner: Option<u64>,
    pub(super) since: Instant,
}

impl Held {
    pub(super) fn unread(serial: Serial, fate: Fate) -> Self {
        let (ticket, author, since) = (Ticket::of(fate), Author::Desktop, Instant::now());
        Self {
            serial,
            ticket,
            content: None,
            author,
            is_served: false,
            is_hidden: false,
            is_rule_output: false,
            owner: None,
            since,
        }
    }
}

impl State {
    pub fn latest(&self) -> Serial {
        self.last.as_ref().map_or(self.emptied_at, |held| held.serial.max(self.emptied_at))
    }
}

impl Board {
    pub fn new(forced: Option<Backend>, session: Session, may_roam: bool) -> (Self, Receiver<Event>) {
        let (signals, inbox) = mpsc::channel();
        let (session, link) = (session.into(), Err("not connected yet".into()).into());
        let (state, advanced, reading) = Default::default();
        (Self { forced, session, may_roam, link, signals, state, advanced, reading }, inbox)
    }

    pub fn desktop(&self) -> Result<Arc<dyn Desktop>> {
        self.link().map_err(Error::unavailable)
    }

    pub fn link(&self) -> std::result::Result<Arc<dyn Desktop>, String> {
        self.link.read().clone()
    }

    /// Tries the session in use, then the one that the user's manager knows.
    pub fn connect(&self) -> bool {
        let session = self.session.lock().clone();
        let announced = || session.of_user_manager().filter(Session::names_a_display);
        self.connect_to(&session)
            || self.may_roam && announced().is_some_and(|session| self.connect_to(&session))
    }

    /// A daemon with no display takes that of a client that has one.
    pub fn offer(&self, session: &Session) {
        if self.may_roam && session.names_a_display() && self.link().is_err() && self.connect_to(session) {
            self.signal(Event::Changed);
        }
    }

    fn connect_to(&self, wanted: &Session) -> bool {
        let mut session = self.session.lock();
        if self.link().is_ok() {
            return true;
        }
        let signals = self.signals.clone();
        let link =
            cliplog_desktop::connect(self.forced, wanted, Arc::new(move |event| drop(signals.send(event))));
        if let Ok(desktop) = &link {
            tracing::info!("watching the {} clipboard", desktop.backend().name());
            *session = wanted.clone();
        }
        let is_connected = link.is_ok();
        *self.link.write() = link.map_err(|error| error.to_string());
        is_connected
    }

    fn signal(&self, event: Event) {
        drop(self.signals.send(event));
    }

    pub(super) fn disconnect(&self, why: String) {
        tracing::warn!("the display is gone: {why}");
        *self.link.write() = Err(why);
    }

    /// What capture made of the clipboard's state `serial`. It waits until `deadline` for that.
    pub fn held_at(&self, serial: Serial, deadline: Instant) -> Option<Held> {
        let mut state = self.state.lock();
        self.advanced.wait_while_until(&mut state, |state| state.latest() < serial, deadline);
        let empty = (state.emptied_at == serial).then(|| Held::unread(serial, Fate::Empty));
        state.last.clone().filter(|held| held.serial == serial).or(empty)
    }

    /// The session whose desktop is in use.
    pub fn session(&self) -> Option<Session> {
        let has_desktop = self.link().is_ok_and(|desktop| desktop.backend() != Backend::Memory);
        has_desktop.then(|| self.session.lock().clone())
    }
}
