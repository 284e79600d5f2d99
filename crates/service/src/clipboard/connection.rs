//! The connection to the desktop, which may come late, go, and come back.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use cliplog_desktop::{Backend, Desktop, Event, Listener, Session};
use parking_lot::{Mutex, MutexGuard, RwLock};

use super::notification_queue::NotificationQueue;

/// Opens a session's clipboard, as [`cliplog_desktop::connect`] does.
pub type Connect = Box<
    dyn Fn(Option<Backend>, &Session, Listener) -> cliplog_desktop::Result<Arc<dyn Desktop>> + Send + Sync,
>;

pub(crate) struct Connection {
    connect: Connect,
    forced: Option<Backend>,
    session: Mutex<Session>,
    /// Whether to look for a session other than the one it was started in.
    may_roam: bool,
    /// The desktop, or why there is none.
    desktop: RwLock<Result<Arc<dyn Desktop>, String>>,
    sender: Sender<Event>,
    events: Mutex<Receiver<Event>>,
    notifications: NotificationQueue,
}

impl Connection {
    pub fn new(connect: Connect, forced: Option<Backend>, session: Session, may_roam: bool) -> Self {
        let (sender, events) = mpsc::channel();
        Self {
            connect,
            forced,
            session: Mutex::new(session),
            may_roam,
            desktop: RwLock::new(Err("not connected yet".into())),
            sender,
            events: Mutex::new(events),
            notifications: NotificationQueue::default(),
        }
    }

    pub fn desktop(&self) -> Result<Arc<dyn Desktop>, String> {
        self.desktop.read().clone()
    }

    /// Tries the session in use, then the one that the user's manager knows.
    pub fn connect(&self) {
        let session = self.session.lock().clone();
        if self.connect_to(&session) || !self.may_roam {
            return;
        }
        if let Some(announced) = session.of_user_manager().filter(Session::names_a_display) {
            self.connect_to(&announced);
        }
    }

    pub fn needs_session(&self) -> bool {
        self.may_roam && self.desktop().is_err()
    }

    /// A daemon with no display takes that of a client that has one.
    pub fn offer(&self, session: &Session) {
        if self.needs_session() && session.names_a_display() && self.connect_to(session) {
            self.send(Event::Changed);
        }
    }

    /// The session whose desktop is in use.
    pub fn session(&self) -> Option<Session> {
        let has_desktop = self.desktop().is_ok_and(|desktop| desktop.backend() != Backend::Memory);
        has_desktop.then(|| self.session.lock().clone())
    }

    pub fn notify(&self, line: String) {
        if let Some(session) = self.session() {
            self.notifications.show(session, line);
        }
    }

    /// The desktop's events. They are for the watcher alone.
    pub(super) fn events(&self) -> MutexGuard<'_, Receiver<Event>> {
        self.events.lock()
    }

    pub(super) fn send(&self, event: Event) {
        drop(self.sender.send(event));
    }

    pub(super) fn disconnect(&self, why: String) {
        tracing::warn!("the display is gone: {why}");
        *self.desktop.write() = Err(why);
    }

    fn connect_to(&self, wanted: &Session) -> bool {
        let mut session = self.session.lock();
        if self.desktop().is_ok() {
            return true;
        }
        let sender = self.sender.clone();
        let opened = (self.connect)(self.forced, wanted, Arc::new(move |event| drop(sender.send(event))));
        if let Ok(desktop) = &opened {
            tracing::info!("watching the {} clipboard", desktop.backend().name());
            *session = wanted.clone();
        }
        let is_connected = opened.is_ok();
        *self.desktop.write() = opened.map_err(|error| error.to_string());
        is_connected
    }
}
