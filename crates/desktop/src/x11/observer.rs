//! Looking at Xwayland's selection, with no part in it.

use std::sync::{Arc, mpsc};
use std::time::Instant;

use x11rb::protocol::xfixes::{ClientDisconnectFlags, ConnectionExt as _};
use x11rb::protocol::xproto::Window;

use super::connect::watch;
use super::{SERVER_TIMEOUT, X11};
use crate::{Desktop, Error, Listing, Result, Serial, Session};

pub(crate) struct Observer {
    x11: Arc<X11>,
    window_manager: Window,
}

impl Observer {
    /// The handshake has no time limit of its own.
    pub fn open(session: Session) -> Result<Self> {
        let (sender, answer) = mpsc::channel();
        crate::spawn("xwayland", move || drop(sender.send(Self::connect(&session))))?;
        answer.recv_timeout(SERVER_TIMEOUT).or(Err(Error::Unavailable("it does not answer".into())))?
    }

    fn connect(session: &Session) -> Result<Self> {
        let x11 = watch(session, Arc::new(drop))?;
        // An Xwayland that ends with its last client must not stay for this one. An older server ignores it.
        x11.connection.xfixes_set_client_disconnect_mode(ClientDisconnectFlags::TERMINATE)?.ignore_error();
        let window_manager = x11.window_manager()?;
        Ok(Self { x11, window_manager })
    }

    pub fn desktop(&self) -> &dyn Desktop {
        &*self.x11
    }

    pub fn is_lost(&self) -> bool {
        self.x11.state.lock().lost.is_some()
    }

    /// The present state, where an X client owns the selection, and not the compositor or nobody.
    pub fn x_client_copy(&self) -> Result<Option<Serial>> {
        let state = match self.x11.catch_up() {
            Ok(state) => state,
            Err(_) if self.is_lost() => return Ok(None),
            Err(_) => return Err(Error::Silent),
        };
        let is_clients =
            state.owner != x11rb::NONE && !self.x11.is_same_client(state.owner, self.window_manager);
        Ok(is_clients.then_some(state.serial))
    }

    /// What the owner offers in the state `serial`. One that refuses to say offers nothing.
    pub fn list(&self, serial: Serial, deadline: Instant) -> Result<Listing> {
        match self.x11.list_once(deadline) {
            Ok(listing) if listing.serial != serial => Err(Error::Changed),
            Err(Error::Refused) => Ok(Listing { serial, ..Listing::default() }),
            listed => listed,
        }
    }
}
