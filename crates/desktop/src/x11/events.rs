//! The thread that reads the connection.

use std::sync::Arc;

use x11rb::connection::Connection;
use x11rb::protocol::Event as XEvent;
use x11rb::protocol::xfixes::{SelectionEvent, SelectionNotifyEvent};
use x11rb::protocol::xproto::{AtomEnum, PropMode, Property, SelectionRequestEvent};
use x11rb::wrapper::ConnectionExt as _;

use super::X11;
use super::serve::Server;
use crate::{Event, Listener, Result, Serial};

struct Watcher<'a> {
    x11: &'a Arc<X11>,
    listener: &'a Listener,
    server: Server<'a>,
    /// The owner asked to be saved, so its giving up the clipboard is an exit and no clear.
    owner_is_leaving: bool,
}

impl X11 {
    pub(super) fn watch(self: &Arc<Self>, listener: &Listener) {
        let mut watcher = Watcher { x11: self, listener, server: Server::new(self), owner_is_leaving: false };
        let error = crate::run_until_lost(|| {
            loop {
                if let Err(error) = watcher.step() {
                    break error;
                }
            }
        });
        self.state.lock().lost = Some(error.clone());
        self.progress.notify_all();
        listener(Event::Lost(error.to_string()));
    }
}

impl Watcher<'_> {
    fn step(&mut self) -> Result<()> {
        let x11 = self.x11;
        match x11.connection.wait_for_event()? {
            XEvent::XfixesSelectionNotify(change) => self.changed(&change),
            XEvent::SelectionNotify(answer) => x11.answered(&answer)?,
            XEvent::SelectionRequest(request) if request.selection == x11.atoms.CLIPBOARD => {
                self.server.answer(&request)?;
                if request.target != x11.atoms.TARGETS {
                    let mut state = x11.state.lock();
                    state.fetched = state.serial;
                    x11.progress.notify_all();
                }
            }
            XEvent::SelectionRequest(request) => self.answer_as_manager(request)?,
            XEvent::PropertyNotify(change) if change.state == Property::DELETE => {
                self.server.send_next_chunk(change.window, change.atom)?;
            }
            XEvent::PropertyNotify(change) if change.atom == x11.atoms.CLIPLOG_TICK => {
                let mut state = x11.state.lock();
                (state.ticks, state.server_time) = (state.ticks + 1, change.time);
                x11.progress.notify_all();
            }
            XEvent::PropertyNotify(change) => x11.chunk_arrived(change.window)?,
            XEvent::DestroyNotify(gone) => self.server.forget(gone.window),
            // Errors are about windows of clients that have since exited.
            _ => {}
        }
        Ok(x11.connection.flush()?)
    }

    fn changed(&mut self, change: &SelectionNotifyEvent) {
        let mut state = self.x11.state.lock();
        let (was, now) = (state.serial, Serial::next());
        let is_set = change.subtype == SelectionEvent::SET_SELECTION_OWNER;
        let owner = if is_set { change.owner } else { x11rb::NONE };
        (state.serial, state.owner, state.owned_at, state.app) =
            (now, owner, change.selection_timestamp, None);
        state.tk = None;
        // New offers are served from this event on, so no reply can mix two of our own writes.
        let offers = state.staged.take();
        if offers.is_some() {
            state.written = Some(now);
        }
        let is_ours = offers.is_some();
        self.server.offer(offers.unwrap_or_default(), change.selection_timestamp);
        drop(state);
        self.x11.progress.notify_all();
        let was_leaving = std::mem::take(&mut self.owner_is_leaving);
        let has_left = owner == x11rb::NONE && !is_ours && (was_leaving || !is_set);
        (self.listener)(if has_left { Event::OwnerLeft { was, now, certain: true } } else { Event::Changed });
    }

    fn answer_as_manager(&mut self, request: SelectionRequestEvent) -> Result<()> {
        let (x11, atoms) = (self.x11.clone(), self.x11.atoms);
        let property = if request.property == x11rb::NONE { request.target } else { request.property };
        let set = move |x11: &X11, kind, values: &[u32]| {
            x11.connection.change_property32(PropMode::REPLACE, request.requestor, property, kind, values)?;
            x11.notify(&request, property)?;
            Ok(x11.connection.flush()?)
        };
        if request.target == atoms.TARGETS {
            return set(&x11, AtomEnum::ATOM.into(), &[atoms.TARGETS, atoms.SAVE_TARGETS]);
        }
        if request.target != atoms.SAVE_TARGETS {
            return x11.notify(&request, x11rb::NONE);
        }
        self.owner_is_leaving = true;
        // A failure here is a lost connection, which this thread reports.
        (self.listener)(Event::Leaving(Box::new(move || drop(set(&x11, atoms.NULL, &[])))));
        Ok(())
    }
}
