//! The thread that reads the connection.

use std::sync::Arc;
use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::Event as XEvent;
use x11rb::protocol::xfixes::{SelectionEvent, SelectionNotifyEvent};
use x11rb::protocol::xproto::{Property, SelectionRequestEvent};

use super::manager::SaveRequest;
use super::serve::Responder;
use super::{State, X11};
use crate::{Event, Listener, Result, Serial};

/// GTK can also ask to be saved and then go on running.
const EXIT_TIME: Duration = Duration::from_secs(5);

struct Watcher<'a> {
    x11: &'a Arc<X11>,
    listener: &'a Listener,
    responder: Responder<'a>,
    /// When the owner asked to be saved. Its giving up the clipboard then is an exit and no clear.
    leaving_since: Option<Instant>,
}

impl X11 {
    pub(super) fn watch(self: &Arc<Self>, listener: &Listener) {
        let mut watcher =
            Watcher { x11: self, listener, responder: Responder::new(self), leaving_since: None };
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
            XEvent::XfixesSelectionNotify(change) if change.selection == x11.atoms.CLIPBOARD => {
                self.changed(&change)?
            }
            XEvent::XfixesSelectionNotify(change) => x11.claim_manager(change.timestamp)?,
            XEvent::SelectionClear(loss) if loss.selection == x11.atoms.CLIPBOARD_MANAGER => {
                x11.resign_as_manager()?
            }
            XEvent::SelectionNotify(answer) => x11.answered(&answer)?,
            XEvent::SelectionRequest(request) if request.selection == x11.atoms.CLIPBOARD => {
                self.responder.answer(&request)?;
                if request.target != x11.atoms.TARGETS && x11.belongs_to_compositor(request.requestor)? {
                    let mut state = x11.state.lock();
                    state.fetched = state.serial;
                    x11.progress.notify_all();
                }
            }
            XEvent::SelectionRequest(request) if request.target == x11.atoms.SAVE_TARGETS => {
                self.save(request)
            }
            XEvent::SelectionRequest(request) => x11.describe_manager(&request)?,
            XEvent::PropertyNotify(change) if change.state == Property::DELETE => {
                self.responder.send_next_chunk(change.window, change.atom)?;
            }
            XEvent::PropertyNotify(change) if change.atom == x11.atoms.CLIPLOG_TICK => {
                let mut state = x11.state.lock();
                state.ticks_received += 1;
                state.server_time = change.time;
                x11.progress.notify_all();
            }
            XEvent::PropertyNotify(change) => x11.chunk_arrived(change.window)?,
            XEvent::DestroyNotify(gone) => self.responder.forget(gone.window),
            // Errors are about windows of clients that have since exited.
            _ => {}
        }
        Ok(x11.connection.flush()?)
    }

    fn changed(&mut self, change: &SelectionNotifyEvent) -> Result<()> {
        let mut state = self.x11.state.lock();
        let was = state.serial;
        let now = Serial::next();
        let is_set = change.subtype == SelectionEvent::SET_SELECTION_OWNER;
        let owner = if is_set { change.owner } else { x11rb::NONE };
        state.serial = now;
        state.owner = owner;
        state.owned_at = change.selection_timestamp;
        state.app = None;
        state.tk = None;
        // New offers are served from this event on, so no reply can mix two of our own writes.
        let offers = state.staged.take();
        let is_ours = offers.is_some();
        if is_ours {
            state.written = Some(now);
        }
        self.responder.offer(offers.unwrap_or_default(), change.selection_timestamp);
        self.x11.ask_ahead(&mut state)?;
        drop(state);
        self.x11.connection.flush()?;
        self.x11.progress.notify_all();
        let was_leaving = self.leaving_since.take().is_some_and(|since| since.elapsed() < EXIT_TIME);
        let has_left = owner == x11rb::NONE && !is_ours && (was_leaving || !is_set);
        (self.listener)(if has_left { Event::OwnerLeft { was, now, certain: true } } else { Event::Changed });
        Ok(())
    }

    fn save(&mut self, request: SelectionRequestEvent) {
        let State { serial, owner, .. } = *self.x11.state.lock();
        // Qt asks too where it owns only the mouse selection.
        if self.x11.is_same_client(owner, request.requestor) {
            self.leaving_since = Some(Instant::now());
        }
        let save_request = SaveRequest { x11: self.x11.clone(), request, serial };
        (self.listener)(Event::Leaving(Box::new(move || drop(save_request))));
    }
}
