//! Reading what the clipboard holds now.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cliplog_desktop::{self as desktop, Desktop, Listing, Serial};
use cliplog_formats::{COPY_LIMIT, Format, REPRESENTATION_LIMIT, Representation};
use cliplog_protocol::model::{EntryId, Inspection, RawType, Value};
use cliplog_protocol::{Error, Reason, Result};
use cliplog_store::Actor;

use super::fetch::{Fetcher, Gathered};
use super::state::Clipboard;
use crate::outcome::Outcome;
use crate::policy::{Labels, LiveCopy, LiveFacts, Privacy, Seen, View};

pub(crate) const READ_TIMEOUT: Duration = Duration::from_millis(2600);
/// Capture knows things that the bytes do not tell, so a read gives it a moment to catch up.
const CAPTURE_TIMEOUT: Duration = Duration::from_millis(200);

/// What a read takes where it names no format.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AutoFormat {
    Richest,
    /// It passes over an image that only pictures the text.
    AsRecorded,
}

/// One look at one state of the clipboard. Its bytes come out only through its view.
pub(crate) struct Look<'v> {
    view: &'v View,
    desktop: Arc<dyn Desktop>,
    listing: Listing,
    deadline: Instant,
    live: LiveCopy,
    gathered: Gathered,
    is_withheld: bool,
    is_allowed: bool,
}

pub(crate) fn value_changed() -> Error {
    let hint = "Read again from offset 0, without representationId.";
    Error::new(Reason::RepresentationChanged, "The clipboard's value has changed.", hint)
}

impl Clipboard {
    pub fn look<'v>(&self, view: &'v View, timeout: Duration) -> Result<Look<'v>> {
        let deadline = Instant::now() + timeout;
        let guard = self.reading.try_lock_until(deadline);
        let mut look = self.try_look(view, deadline)?;
        while look.gathered.was_interrupted() && Instant::now() < deadline {
            look = self.try_look(view, deadline)?;
        }
        drop(guard);
        // The owner reads a live copy however private it is.
        if view.is_guest() && !look.is_withheld {
            let (privacy, facts) = self.judge(&look)?;
            look.is_withheld = privacy != Privacy::Open;
            look.is_allowed = facts.is_allowed;
        }
        Ok(look)
    }

    pub fn judge(&self, look: &Look) -> Result<(Privacy, LiveFacts)> {
        let content = &look.gathered.content;
        let facts = self.intake.live_facts(content, look.entry())?;
        let privacy = look.view.live_privacy(&look.live, content, &facts, self.repeats_withheld(content));
        Ok((privacy, facts))
    }

    /// One try at the desktop, which a new copy may interrupt.
    fn try_look<'v>(&self, view: &'v View, deadline: Instant) -> Result<Look<'v>> {
        let desktop = self.desktop()?;
        let LabelledListing { listing, labels, text } =
            self.list_or_recall(&*desktop, deadline).map_err(listing_error)?;
        let in_a_moment = || deadline.min(Instant::now() + CAPTURE_TIMEOUT);
        let known = self.copy_at(listing.serial, in_a_moment());
        let served = known.as_ref().filter(|known| known.is_served).and_then(|known| known.content.clone());
        // An owner that is busy with its own formats is not asked again for what capture has fetched.
        let is_owner_busy = self.busy_owner(&*desktop).is_some();
        let captured =
            if is_owner_busy { known.as_ref().and_then(|known| known.content.clone()) } else { None };
        let live = LiveCopy {
            labels,
            is_served: served.is_some(),
            placed_by: known.as_ref().map_or(Actor::Owner, |known| known.placed_by),
            was_placed_hidden: known.as_ref().is_some_and(|known| known.is_hidden),
            outcome: known.and_then(|known| known.ticket.wait(in_a_moment())),
        };
        let is_withheld = view.withholds_unread(&live);
        let gathered = Gathered { content: served.unwrap_or_default(), ..Gathered::default() };
        let mut look =
            Look { view, desktop, listing, deadline, live, gathered, is_withheld, is_allowed: false };
        if look.can_fetch() {
            if let Some(refusal) = look.desktop.refusal() {
                return Err(Error::unavailable(refusal));
            }
            let at_hand = captured.unwrap_or_else(|| text.into_iter().collect());
            look.gathered = look.fetcher().gather_beside(at_hand);
        }
        Ok(look)
    }

    /// An owner that is busy would not answer, so what it told capture stands in.
    fn list_or_recall(&self, desktop: &dyn Desktop, deadline: Instant) -> desktop::Result<LabelledListing> {
        let expected = self.state.lock().expected_text();
        let expected = expected.as_ref().map(|(serial, name)| (*serial, name.as_str()));
        let recall = || {
            self.busy_owner(desktop).map(|(listing, labels)| LabelledListing { listing, labels, text: None })
        };
        if let Some(listed) = recall() {
            return Ok(listed);
        }
        // It may have become busy while it was asked.
        list_with_labels(desktop, expected, deadline).or_else(|error| recall().ok_or(error))
    }
}

/// What an owner says of its copy before that is fetched.
struct LabelledListing {
    listing: Listing,
    labels: Labels,
    text: Option<Representation>,
}

/// The text that is `expected` may come with them, which saves a round trip to the owner.
fn list_with_labels(
    desktop: &dyn Desktop,
    expected: Option<(Serial, &str)>,
    deadline: Instant,
) -> desktop::Result<LabelledListing> {
    loop {
        let (listing, bytes) = match expected {
            Some((serial, name)) => desktop.list_with_value(serial, name, deadline)?,
            None => (desktop.list(deadline)?, None),
        };
        let best = desktop.backend().platform().sources(&listing.types, Format::Text).next();
        let best = best.filter(|source| expected.is_some_and(|(_, name)| name == source.name));
        let text = best.zip(bytes).map(|(source, bytes)| source.representation(bytes));
        let fetcher = Fetcher { desktop, listing: &listing, deadline: Some(deadline) };
        match fetcher.labels() {
            Ok(labels) => return Ok(LabelledListing { listing, labels, text }),
            Err(desktop::Error::Changed) if Instant::now() < deadline => {}
            Err(error) => return Err(error),
        }
    }
}

fn listing_error(error: desktop::Error) -> Error {
    if let desktop::Error::Unavailable(why) = error {
        return Error::unavailable(why);
    }
    let message = format!("The clipboard's types cannot be read: {error}.");
    Error::new(Reason::InspectUnreadable, message, "Try again, or copy the content again.")
        .with("platform", std::env::consts::OS)
}

impl Look<'_> {
    pub fn entry(&self) -> Option<EntryId> {
        self.live.outcome.as_ref().and_then(Outcome::entry)
    }

    pub fn seen(&self) -> Result<Seen> {
        if self.is_withheld {
            return Err(Error::withheld());
        }
        Ok(self.view.see_with(self.gathered.content.clone(), String::new(), self.is_allowed))
    }

    /// The richest format that can be read, where none is asked for.
    pub fn value(&mut self, wanted: Option<Format>, auto: AutoFormat) -> Result<Value> {
        let seen = self.seen()?;
        let offered = if seen.is_masked || self.live.is_served {
            seen.formats()
        } else {
            Format::OFFERED.into_iter().filter(|&format| self.fetcher().offers(format)).collect()
        };
        let why = if offered.is_empty() { "the clipboard holds none" } else { "it is not on offer" };
        let mut failure = Error::no_format(wanted, why);
        let skips_image = auto == AutoFormat::AsRecorded && !seen.content.wants_image();
        let is_wanted = |&&source: &&Format| match wanted {
            Some(wanted) => wanted.source() == source,
            None => !(source == Format::Image && skips_image),
        };
        for &source in offered.iter().rev().filter(is_wanted) {
            match self.value_in(wanted.unwrap_or(source), &seen) {
                Ok(value) => return Ok(Value { available_formats: offered, ..value }),
                Err(error) if error.reason == Reason::FormatUnavailable => {
                    failure = error.with("requestedFormat", wanted.map_or("auto", Format::name));
                }
                Err(error) => return Err(error),
            }
        }
        Err(failure)
    }

    pub fn inspect(mut self) -> Inspection {
        // An image can use up the time, so it comes last.
        let mut measured = self.measure(|format| format != Some(Format::Image));
        self.fetch(Format::Image);
        measured.extend(self.measure(|format| format == Some(Format::Image)));
        let available_formats = self.seen().map(|seen| seen.formats()).unwrap_or_default();
        Inspection {
            primary_format: available_formats.last().map_or("empty", |format| format.name()).to_owned(),
            available_formats,
            raw_types: measured.into_values().collect(),
            withheld: self.is_withheld,
        }
    }

    /// What the daemon itself serves is at hand already.
    fn can_fetch(&self) -> bool {
        !self.live.is_served && !self.is_withheld
    }

    fn fetcher(&self) -> Fetcher<'_> {
        Fetcher { desktop: &*self.desktop, listing: &self.listing, deadline: Some(self.deadline) }
    }

    fn fetch(&mut self, format: Format) {
        if self.can_fetch() {
            let mut gathered = mem::take(&mut self.gathered);
            self.fetcher().fetch(format, &mut gathered);
            self.gathered = gathered;
        }
    }

    fn value_in(&mut self, format: Format, seen: &Seen) -> Result<Value> {
        if seen.content.get(format).is_some() {
            return self.view.value(seen, format);
        }
        self.fetch(format);
        match self.gathered.failure(format) {
            None => self.view.value(&self.seen()?, format),
            Some(desktop::Error::Changed) => Err(value_changed()),
            Some(desktop::Error::Unavailable(why)) => Err(Error::unavailable(why)),
            Some(&desktop::Error::TooLarge(bytes)) => {
                let limit = if bytes > COPY_LIMIT { COPY_LIMIT } else { REPRESENTATION_LIMIT };
                Err(Error::too_large(format, bytes, limit, "Copy less, or save it to a file."))
            }
            Some(other) => Err(Error::no_format(Some(format), &other.to_string())),
        }
    }

    /// The types of the chosen formats, by their places in the listing.
    fn measure(&self, is_chosen: fn(Option<Format>) -> bool) -> BTreeMap<usize, RawType> {
        let mut measured = BTreeMap::new();
        let Ok(seen) = self.seen() else { return measured };
        let platform = self.desktop.backend().platform();
        for (place, name) in self.listing.types.iter().enumerate() {
            let format = platform.encoding_of(name).map(|encoding| encoding.format());
            let bytes = match format {
                _ if !is_chosen(format) => continue,
                Some(Format::Text) if seen.is_masked => Some(seen.content.size()),
                _ if seen.is_masked => continue,
                Some(_) => self.size_of(name),
                None => None,
            };
            let measurement_failed = format.is_some() && bytes.is_none();
            let name = self.view.name(name).into_owned();
            measured.insert(place, RawType { name, bytes, measurement_failed });
        }
        measured
    }

    fn size_of(&self, name: &str) -> Option<usize> {
        if Instant::now() >= self.deadline {
            return None;
        }
        Some(self.desktop.read(self.listing.serial, name, self.deadline).ok()?.len())
    }
}
