//! The one way by which a copy becomes the clipboard's known content, whoever made it.

use std::time::Instant;

use cliplog_desktop::{Desktop, Listing, Serial};
use cliplog_formats::{Content, RawValue, offers};
use cliplog_protocol::model::EntryId;
use cliplog_protocol::{Error, Result};
use cliplog_store::Actor;

use super::rule_output::RuleOutput;
use super::state::{Clipboard, ClipboardState, KnownCopy};
use crate::outcome::{Outcome, Ticket};
use crate::policy::{Privacy, Source, Verdict};

impl Clipboard {
    /// Records a copy, and puts it or a rule's result on the clipboard unless it is there as `listed`.
    /// The ticket is that of the recording.
    pub fn place(&self, verdict: Verdict, listed: Option<&Listing>) -> Result<Ticket> {
        let desktop = self.desktop()?;
        let result = verdict.effects.result.as_ref();
        let is_concealed = verdict.is_concealed();
        let to_serve = result.or(listed.is_none().then_some(verdict.content()));
        let to_serve = to_serve.map(|content| offers(desktop.backend().platform(), content, is_concealed));
        let app_formats =
            if result.is_none() { servable(&*desktop, &verdict.arrival.app_formats) } else { Vec::new() };
        let listed_serial = listed.map(|listing| listing.serial);

        // The lock keeps capture from taking our own write for another application's copy.
        let mut state = self.state.lock();
        let written = to_serve.map(|offers| desktop.write_with(offers, app_formats.clone(), listed_serial));
        let (serial, is_served) = match written {
            Some(Ok(serial)) => (serial, true),
            Some(Err(error)) if listed.is_none() => return Err(Error::unavailable(error)),
            // Where a rule's result cannot be written, the application's own copy stays.
            _ => (listed_serial.unwrap_or_default(), false),
        };
        let served_result = result.filter(|_| is_served);
        let shown = served_result.unwrap_or(verdict.content()).clone();
        let is_shown_withheld = if is_served { is_concealed } else { verdict.privacy == Privacy::Withheld };
        let placed_by = if is_served { verdict.author() } else { verdict.actor() };
        let to_remember = (is_shown_withheld && placed_by == Actor::Owner).then(|| shown.clone());
        match (served_result, &verdict.arrival.source) {
            // An entry that is put back may be what a rule once made.
            (Some(_), _) | (None, Source::Restored(_)) if !is_concealed => {
                let output = RuleOutput::after(state.rule_output.as_ref(), verdict.content(), shown.clone());
                state.rule_output = Some(output);
            }
            (None, Source::Found) => {}
            _ => state.rule_output = None,
        }
        let mut copy = KnownCopy {
            serial,
            ticket: Ticket::of(Outcome::Withheld),
            content: (is_served || !is_concealed).then_some(shown),
            app_formats,
            placed_by,
            is_served,
            is_hidden: verdict.is_hidden(),
            is_rule_output: served_result.is_some(),
            owner: listed.and_then(|listing| listing.owner),
            since: Instant::now(),
            copied_elsewhere_at: None,
        };
        let recording = self.record(&state, verdict, copy.is_rule_output);
        if !is_concealed {
            copy.ticket = recording.clone();
        }
        self.advance(&mut state, copy);
        if let Some(withheld) = to_remember {
            self.remember_withheld(&withheld);
        }
        Ok(recording)
    }

    fn record(&self, state: &ClipboardState, verdict: Verdict, is_rule_output: bool) -> Ticket {
        if verdict.is_kept() {
            return self.intake.record(verdict);
        }
        self.stop_serving(state);
        Ticket::of(match verdict.arrival.entry {
            _ if verdict.privacy == Privacy::Withheld => Outcome::Withheld,
            Some(id) if !is_rule_output => Outcome::Entry(id),
            _ => Outcome::Unrecorded,
        })
    }

    /// Serves what is recorded already, in place of the state `replacing`.
    pub fn serve(
        &self,
        content: Content,
        app_formats: Vec<RawValue>,
        ticket: Ticket,
        placed_by: Actor,
        replacing: Serial,
    ) -> Result<()> {
        self.state.lock().rule_output = Some(RuleOutput::after(None, &content, content.clone()));
        let copy = KnownCopy {
            content: Some(content),
            app_formats,
            placed_by,
            ..KnownCopy::unread(replacing, ticket)
        };
        self.serve_again(copy, replacing)
    }

    pub(super) fn serve_again(&self, copy: KnownCopy, replacing: Serial) -> Result<()> {
        let Some(content) = &copy.content else { return Ok(()) };
        let desktop = self.desktop()?;
        let offers = offers(desktop.backend().platform(), content, false);
        let mut state = self.state.lock();
        let app_formats = servable(&*desktop, &copy.app_formats);
        let serial = desktop.write_with(offers, app_formats, Some(replacing)).map_err(Error::unavailable)?;
        self.intake.note_served(Some(copy.ticket.clone()));
        let since = Instant::now();
        self.advance(&mut state, KnownCopy { serial, is_served: true, owner: None, since, ..copy });
        Ok(())
    }

    pub fn clear(&self, replacing: Option<Serial>) -> Result<Ticket> {
        let desktop = self.desktop()?;
        let mut state = self.state.lock();
        let serial = desktop.write(Vec::new(), replacing).map_err(Error::unavailable)?;
        state.last = None;
        state.rule_output = None;
        self.advance_to_empty(&mut state, serial);
        Ok(self.intake.note_served(None))
    }

    /// An entry that is erased must not live on here.
    pub fn clear_if_among(&self, erased: &[EntryId]) {
        let Some((serial, id)) = self.current_entry() else { return };
        if erased.contains(&id)
            && let Err(error) = self.clear(Some(serial))
        {
            tracing::debug!("the clipboard was not cleared: {error}");
        }
    }

    /// The daemon serves no entry any more, so a restart must not put one back.
    pub(super) fn stop_serving(&self, state: &ClipboardState) {
        if state.last.as_ref().is_some_and(|last| last.is_served) {
            self.intake.note_served(None);
        }
    }
}

/// Those that this platform knows as an application's own. An import or another device can bring any name.
fn servable(desktop: &dyn Desktop, app_formats: &[RawValue]) -> Vec<RawValue> {
    let platform = desktop.backend().platform();
    app_formats.iter().filter(|format| platform.is_app_type(&format.name)).cloned().collect()
}
