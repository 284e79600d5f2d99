//! The `CLIPBOARD_MANAGER` selection. Toolkits wait for its owner before they exit, but only where it has one.

use std::sync::Arc;

use bytes::Bytes;
use x11rb::connection::Connection;
use x11rb::protocol::xfixes::ConnectionExt as _;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt as _, EventMask, PropMode, SelectionRequestEvent, Timestamp,
};
use x11rb::wrapper::ConnectionExt as _;

use super::X11;
use super::connect::{changes_of_owner, hidden_window};
use super::serve::{Responder, property_of};
use crate::{Result, Serial};

/// A `SAVE_TARGETS` request. It is answered when this is dropped, since some toolkits wait for ever.
pub(super) struct SaveRequest {
    pub x11: Arc<X11>,
    pub request: SelectionRequestEvent,
    pub serial: Serial,
}

impl X11 {
    /// Becomes the manager now where there is none, and later whenever a manager leaves.
    pub(super) fn offer_to_be_manager(&self) -> Result<()> {
        self.connection.xfixes_select_selection_input(
            self.window,
            self.atoms.CLIPBOARD_MANAGER,
            changes_of_owner(),
        )?;
        let now = self.catch_up()?.server_time;
        self.claim_manager(now)
    }

    pub(super) fn claim_manager(&self, time: Timestamp) -> Result<()> {
        let selection = self.atoms.CLIPBOARD_MANAGER;
        let owner = || Result::Ok(self.connection.get_selection_owner(selection)?.reply()?.owner);
        if owner()? != x11rb::NONE {
            return Ok(());
        }
        let window = hidden_window(&self.connection, self.root)?;
        self.state.lock().manager = Some((window, time));
        self.connection.set_selection_owner(window, selection, time)?;
        if owner()? != window {
            return self.resign_as_manager();
        }
        let announcement =
            ClientMessageEvent::new(32, self.root, self.atoms.MANAGER, [time, selection, window, 0, 0]);
        self.connection.send_event(false, self.root, EventMask::STRUCTURE_NOTIFY, announcement)?;
        Ok(self.connection.flush()?)
    }

    /// A manager that replaces another waits for the old one's window to go.
    pub(super) fn resign_as_manager(&self) -> Result<()> {
        let manager = self.state.lock().manager.take();
        if let Some((window, _)) = manager {
            self.connection.destroy_window(window)?;
        }
        Ok(())
    }

    /// For any target but `SAVE_TARGETS`.
    pub(super) fn describe_manager(&self, request: &SelectionRequestEvent) -> Result<()> {
        let since = self.state.lock().manager.map_or(0, |(_, since)| since);
        let mut responder = Responder::new(self);
        responder.offer(vec![(self.atoms.SAVE_TARGETS, Bytes::new())], since);
        responder.answer(request)
    }
}

impl SaveRequest {
    /// It refuses where nothing of the copy was read, as in a pause.
    fn answer(&self) -> Result<()> {
        let Self { x11, request, serial } = self;
        let is_saved = x11.state.lock().read == *serial;
        let property = property_of(request);
        if is_saved {
            x11.connection.change_property32(
                PropMode::REPLACE,
                request.requestor,
                property,
                x11.atoms.NULL,
                &[],
            )?;
        }
        x11.notify(request, if is_saved { property } else { x11rb::NONE })?;
        Ok(x11.connection.flush()?)
    }
}

impl Drop for SaveRequest {
    fn drop(&mut self) {
        // A failure here is a lost connection, which the thread of events reports.
        _ = self.answer();
    }
}
