//! Answering other applications while we own the selection.

use std::time::{Duration, Instant};

use bytes::Bytes;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, PropMode,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent, Timestamp, Window,
};
use x11rb::wrapper::ConnectionExt as _;

use super::X11;
use crate::Result;

/// Under the request size that every server and toolkit accepts.
const CHUNK_SIZE: usize = 250_000;
const SENDING_LIMIT: usize = 64;
/// A paste that stands still for this long does not outlast its value.
const ABANDONED_AFTER: Duration = Duration::from_secs(5);
const MULTIPLE_LIMIT: u32 = 128;

/// A value that goes out in chunks (INCR).
struct Sending {
    window: Window,
    property: Atom,
    kind: Atom,
    rest: Bytes,
    active_at: Instant,
}

pub(super) struct Responder<'a> {
    x11: &'a X11,
    offers: Vec<(Atom, Bytes)>,
    owned_at: Timestamp,
    sending: Vec<Sending>,
}

impl<'a> Responder<'a> {
    pub fn new(x11: &'a X11) -> Self {
        Self { x11, offers: Vec::new(), owned_at: 0, sending: Vec::new() }
    }

    pub fn offer(&mut self, offers: Vec<(Atom, Bytes)>, owned_at: Timestamp) {
        self.sending.retain(|sending| sending.active_at.elapsed() < ABANDONED_AFTER);
        self.offers = offers;
        self.owned_at = owned_at;
    }

    pub fn answer(&mut self, request: &SelectionRequestEvent) -> Result<()> {
        let property = property_of(request);
        let is_served = if request.target == self.x11.atoms.MULTIPLE {
            request.property != x11rb::NONE && self.convert_each(request.requestor, property)?
        } else {
            self.convert(request.requestor, request.target, property)?
        };
        self.x11.notify(request, if is_served { property } else { x11rb::NONE })
    }

    fn convert_each(&mut self, window: Window, property: Atom) -> Result<bool> {
        let connection = &self.x11.connection;
        let reply = connection.get_property(false, window, property, 0u32, 0, 2 * MULTIPLE_LIMIT)?;
        let whole = reply.reply_unchecked()?.filter(|reply| reply.bytes_after == 0);
        let Some(mut pairs) = whole.and_then(|reply| Some(Vec::from_iter(reply.value32()?))) else {
            return Ok(false);
        };
        for [target, destination] in pairs.as_chunks_mut().0 {
            if !self.convert(window, *target, *destination)? {
                *destination = x11rb::NONE;
            }
        }
        connection.change_property32(
            PropMode::REPLACE,
            window,
            property,
            self.x11.atoms.ATOM_PAIR,
            &pairs,
        )?;
        Ok(true)
    }

    /// Puts the value of `target` in the requestor's property. Says whether there is one.
    fn convert(&mut self, window: Window, target: Atom, property: Atom) -> Result<bool> {
        // The requestor has given up whatever it was getting there.
        self.sending.retain(|sending| (sending.window, sending.property) != (window, property));
        let X11 { connection, atoms, .. } = self.x11;
        let set_words = |kind: Atom, words: &[u32]| {
            connection.change_property32(PropMode::REPLACE, window, property, kind, words)?;
            Ok(true)
        };
        if target == atoms.TARGETS {
            let offered = self.offers.iter().map(|(target, _)| *target);
            let targets = [atoms.TARGETS, atoms.TIMESTAMP, atoms.MULTIPLE].into_iter().chain(offered);
            return set_words(AtomEnum::ATOM.into(), &Vec::from_iter(targets));
        }
        if target == atoms.TIMESTAMP {
            return set_words(AtomEnum::INTEGER.into(), &[self.owned_at]);
        }
        let Some((_, bytes)) = self.offers.iter().find(|(offered, _)| *offered == target) else {
            return Ok(false);
        };
        let kind = if target == atoms.TEXT { atoms.UTF8_STRING } else { target };
        if bytes.len() <= CHUNK_SIZE {
            connection.change_property8(PropMode::REPLACE, window, property, kind, bytes)?;
            return Ok(true);
        }
        if self.sending.len() == SENDING_LIMIT {
            self.sending.remove(0);
        }
        self.sending.push(Sending { window, property, kind, rest: bytes.clone(), active_at: Instant::now() });
        self.listen(window, EventMask::PROPERTY_CHANGE | EventMask::STRUCTURE_NOTIFY)?;
        set_words(atoms.INCR, &[bytes.len() as u32])
    }

    /// The requestor deletes each chunk to ask for the next, and an empty one ends the value.
    pub fn send_next_chunk(&mut self, window: Window, property: Atom) -> Result<()> {
        let Some(at) = self.sending.iter().position(|to| (to.window, to.property) == (window, property))
        else {
            return Ok(());
        };
        let Sending { kind, rest, active_at, .. } = &mut self.sending[at];
        *active_at = Instant::now();
        let chunk = rest.split_to(rest.len().min(CHUNK_SIZE));
        self.x11.connection.change_property8(PropMode::REPLACE, window, property, *kind, &chunk)?;
        if chunk.is_empty() {
            self.sending.remove(at);
            if self.sending.iter().all(|sending| sending.window != window) {
                self.listen(window, EventMask::NO_EVENT)?;
            }
        }
        Ok(())
    }

    pub fn forget(&mut self, window: Window) {
        self.sending.retain(|sending| sending.window != window);
    }

    fn listen(&self, window: Window, events: EventMask) -> Result<()> {
        let setup = self.x11.connection.setup();
        // Our own windows always listen, for the values that we fetch.
        if window & !setup.resource_id_mask != setup.resource_id_base {
            let attributes = ChangeWindowAttributesAux::new().event_mask(events);
            self.x11.connection.change_window_attributes(window, &attributes)?;
        }
        Ok(())
    }
}

/// Where the answer goes. Clients older than the ICCCM name no property.
pub(super) fn property_of(request: &SelectionRequestEvent) -> Atom {
    if request.property == x11rb::NONE { request.target } else { request.property }
}

impl X11 {
    pub(super) fn notify(&self, request: &SelectionRequestEvent, property: Atom) -> Result<()> {
        let &SelectionRequestEvent { time, requestor, selection, target, .. } = request;
        let response_type = SELECTION_NOTIFY_EVENT;
        let event =
            SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
        self.connection.send_event(false, requestor, EventMask::NO_EVENT, event)?;
        Ok(())
    }
}
