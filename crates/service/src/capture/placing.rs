//! The one way by which a copy becomes the clipboard's known content, whoever made it.

use std::time::{Duration, Instant};

use cliplog_desktop::{Listing, Serial};
use cliplog_formats::{Content, offers};
use cliplog_store::EntryId;

use super::board::{Held, State};
use crate::engine::Engine;
use crate::recorder::{Author, Copy, Fate, Job, Ticket};
use crate::{Error, Result};

const SETTLE_PATIENCE: Duration = Duration::from_secs(1);

impl Engine {
    /// Records a copy, and puts it or a rule's result on the clipboard unless it is there as `listed`.
    /// The ticket is that of the recording.
    pub fn place(&self, copy: Copy, listed: Option<&Listing>) -> Result<Ticket> {
        let desktop = self.board.desktop()?;
        let to_serve = copy.effects.result.as_ref().or(listed.is_none().then_some(&copy.content));
        let to_serve =
            to_serve.map(|content| offers(desktop.backend().platform(), content, copy.effects.is_withheld()));
        // The lock keeps capture from taking our own write for another application's copy.
        let mut state = self.board.state.lock();
        let written = to_serve.map(|offers| desktop.write(offers, listed.map(|listing| listing.serial)));
        let (serial, is_served) = match (written, listed) {
            (Some(Ok(serial)), _) => (serial, true),
            (Some(Err(error)), None) => return Err(Error::unavailable(error)),
            (_, listed) => (listed.map(|listing| listing.serial).unwrap_or_default(), false),
        };
        let (is_withheld, is_rule_output) =
            (copy.effects.is_withheld(), copy.effects.result.is_some() && is_served);
        let shown = copy.effects.result.clone().filter(|_| is_served).unwrap_or_else(|| copy.content.clone());
        if is_withheld && (is_served || !copy.effects.conceal) && copy.author != Author::Guest {
            self.fingerprints.remember(&shown);
        }
        let (author, is_hidden, is_paused) = (copy.author, copy.effects.hide, self.paused_until().is_some());
        let recording = match copy.entry {
            _ if copy.effects.forget => self.release(&state, Fate::Withheld),
            Some(id) if is_paused && !is_rule_output => self.release(&state, Fate::Entry(id)),
            _ if is_paused => self.release(&state, Fate::Unrecorded),
            _ => self.recorder.submit(Job::Record(copy)).unwrap_or_else(|error| {
                self.note_skipped("copies came faster than the disk took them");
                Ticket::of(Fate::Failed(error))
            }),
        };
        let held = Held {
            serial,
            ticket: if is_withheld { Ticket::of(Fate::Withheld) } else { recording.clone() },
            content: (is_served || !is_withheld).then_some(shown),
            author,
            is_served,
            is_hidden,
            is_rule_output,
            owner: listed.and_then(|listing| listing.owner),
            since: Instant::now(),
        };
        self.advance(&mut state, held);
        Ok(recording)
    }

    /// Serves an entry that is already as it should be, in place of the state `replacing`.
    pub fn serve(&self, content: Content, ticket: Ticket, author: Author, replacing: Serial) -> Result<()> {
        let desktop = self.board.desktop()?;
        let offers = offers(desktop.backend().platform(), &content, false);
        let mut state = self.board.state.lock();
        let serial = desktop.write(offers, Some(replacing)).map_err(Error::unavailable)?;
        drop(self.recorder.submit(Job::Hold(Some(ticket.clone()))));
        let held = Held {
            ticket,
            content: Some(content),
            author,
            is_served: true,
            ..Held::unread(serial, Fate::Empty)
        };
        self.advance(&mut state, held);
        Ok(())
    }

    pub fn clear(&self, replacing: Option<Serial>) -> Result<Ticket> {
        let desktop = self.board.desktop()?;
        let mut state = self.board.state.lock();
        state.emptied_at = desktop.write(Vec::new(), replacing).map_err(Error::unavailable)?;
        state.last = None;
        self.board.advanced.notify_all();
        self.recorder.submit(Job::Hold(None))
    }

    /// The daemon serves no entry any more, so a restart must not put one back.
    pub(super) fn release(&self, state: &State, fate: Fate) -> Ticket {
        if state.last.as_ref().is_some_and(|held| held.is_served) {
            drop(self.recorder.submit(Job::Hold(None)));
        }
        Ticket::of(fate)
    }

    pub(super) fn advance(&self, state: &mut State, held: Held) {
        if state.last.as_ref().is_none_or(|last| last.serial <= held.serial) {
            state.last = Some(held);
        }
        self.board.advanced.notify_all();
    }

    /// Waits a moment for every copy made so far to be recorded, and tells the fate of the last.
    /// It is `None` where there is no desktop.
    pub fn settle(&self) -> Option<(Serial, Fate)> {
        let deadline = Instant::now() + SETTLE_PATIENCE;
        let serial = self.board.link().ok()?.serial().ok()?;
        let fate = self.board.held_at(serial, deadline).and_then(|held| held.ticket.wait(deadline));
        Some((serial, fate.unwrap_or(Fate::Unrecorded)))
    }

    /// The entry that the clipboard was last seen to hold, without waiting.
    pub fn current_entry(&self) -> Option<(Serial, EntryId)> {
        let state = self.board.state.lock();
        let held = state.last.as_ref()?;
        Some((held.serial, held.ticket.entry()?))
    }
}
