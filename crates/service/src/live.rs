//! Reading what the clipboard holds now.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cliplog_desktop::{self as desktop, Desktop, Listing};
use cliplog_formats::{COPY_LIMIT, Content, Format, REPRESENTATION_LIMIT};
use cliplog_store::EntryId;

use crate::capture::{Fetcher, Gathered};
use crate::model::{Inspection, RawType, Value};
use crate::privacy::{Seen, View};
use crate::recorder::{Author, Fate};
use crate::rules::Scope;
use crate::{Caller, Error, Reason, Result};

pub(crate) const READ_PATIENCE: Duration = Duration::from_millis(2600);
/// Capture knows things that the bytes do not tell, so a read gives it a moment to catch up.
const CAPTURE_PATIENCE: Duration = Duration::from_millis(200);

/// One look at one state of the clipboard.
pub(crate) struct Look<'c> {
    caller: &'c Caller,
    view: View<'c>,
    desktop: Arc<dyn Desktop>,
    listing: Listing,
    deadline: Instant,
    gathered: Gathered,
    author: Author,
    /// The daemon owns the clipboard, so there is nothing to fetch.
    is_served: bool,
    pub entry: Option<EntryId>,
    was_placed_hidden: bool,
    is_withheld: bool,
}

impl Caller {
    pub(crate) fn look(&self, patience: Duration) -> Result<Look<'_>> {
        let deadline = Instant::now() + patience;
        let turn = self.engine.board.reading.try_lock_until(deadline);
        let mut look = self.glance(deadline)?;
        while look.gathered.was_interrupted() && Instant::now() < deadline {
            look = self.glance(deadline)?;
        }
        drop(turn);
        look.is_withheld = look.is_withheld || look.is_kept_from_guest()?;
        Ok(look)
    }

    /// One try at the desktop, which a new copy may interrupt.
    fn glance(&self, deadline: Instant) -> Result<Look<'_>> {
        let (desktop, view) = (self.engine.board.desktop()?, self.view());
        let listing = desktop.list(deadline).map_err(|error| match error {
            desktop::Error::Unavailable(why) => Error::unavailable(why),
            other => {
                let message = format!("The clipboard's types cannot be read: {other}.");
                Error::new(Reason::InspectUnreadable, message, "Try again, or copy the content again.")
                    .with("platform", std::env::consts::OS)
            }
        })?;
        let held = self.engine.board.held_at(listing.serial, deadline.min(Instant::now() + CAPTURE_PATIENCE));
        let fate =
            held.as_ref().and_then(|held| held.ticket.wait(deadline.min(Instant::now() + CAPTURE_PATIENCE)));
        let served = held.as_ref().filter(|held| held.is_served).and_then(|held| held.content.clone());
        let is_private = listing.marked || view.settings.config.ignores(listing.app.as_deref());
        let mut look = Look {
            caller: self,
            // The owner may paste what cliplog itself concealed, and never a password manager's copy.
            is_withheld: match view.is_guest() {
                true => is_private || matches!(fate, Some(Fate::Withheld)),
                false => listing.marked && served.is_none(),
            },
            entry: if let Some(Fate::Entry(id)) = fate { Some(id) } else { None },
            was_placed_hidden: held.as_ref().is_some_and(|held| held.is_hidden),
            author: held.map_or(Author::Desktop, |held| held.author),
            is_served: served.is_some(),
            gathered: Gathered { content: served.unwrap_or_default(), failures: Vec::new() },
            view,
            desktop,
            listing,
            deadline,
        };
        if !look.is_withheld && !look.is_served {
            look.gathered = look.fetcher().gather();
        }
        Ok(look)
    }

    /// The richest format that can be read, where none is asked for.
    /// With `expected`, it fails unless the value has that representation id.
    pub fn read(&self, format: Option<Format>, expected: Option<&str>) -> Result<Value> {
        let mut look = self.look(READ_PATIENCE)?;
        let wanted = format.or_else(|| look.view.format_with_id(&look.seen().ok()?, expected?));
        let value = match (look.value(wanted), expected) {
            (Ok(value), Some(id)) if value.representation_id != id => Err(self.changed(expected)),
            (Err(error), Some(_))
                if matches!(error.reason, Reason::FormatUnavailable | Reason::RepresentationChanged) =>
            {
                Err(self.changed(expected))
            }
            (value, _) => value,
        }?;
        self.note_read("the clipboard", Vec::from_iter(look.entry));
        Ok(value)
    }

    fn changed(&self, expected: Option<&str>) -> Error {
        let hint = match expected.and_then(|id| self.find_representation(id).ok()) {
            Some(_) => "Pass fromHistory: true with the same representationId to go on with the old value.",
            None => "Read again from offset 0, without representationId.",
        };
        Error::new(Reason::RepresentationChanged, "The clipboard's value has changed.", hint)
    }

    pub fn inspect(&self) -> Result<Inspection> {
        let mut look = self.look(READ_PATIENCE)?;
        // An image can use up the time, so it comes last.
        let mut measured = look.measure(|format| format != Some(Format::Image));
        look.fetch(Format::Image);
        measured.extend(look.measure(|format| format == Some(Format::Image)));
        let raw_types = measured.into_values().collect();
        let available_formats = look.seen().map(|seen| seen.formats()).unwrap_or_default();
        let primary_format = available_formats.last().map_or("empty", |format| format.name()).to_owned();
        Ok(Inspection { primary_format, available_formats, raw_types, withheld: look.is_withheld })
    }
}

impl Look<'_> {
    fn fetcher(&self) -> Fetcher<'_> {
        Fetcher { desktop: &*self.desktop, listing: &self.listing, deadline: Some(self.deadline) }
    }

    fn fetch(&mut self, format: Format) {
        if !self.is_served && !self.is_withheld {
            let mut gathered = std::mem::take(&mut self.gathered);
            self.fetcher().fetch(format, &mut gathered);
            self.gathered = gathered;
        }
    }

    /// Judges the bytes themselves, so that it holds during a pause and ahead of capture.
    fn is_kept_from_guest(&self) -> Result<bool> {
        let (engine, content) = (&self.caller.engine, &self.gathered.content);
        if !self.view.is_guest() {
            return Ok(false);
        }
        let effects = engine.judge(content, self.listing.app.as_deref(), Scope::Privacy);
        // A guest's own text must read the same whether or not it matches something private.
        let is_own = self.author == Author::Guest;
        if effects.forget || !is_own && engine.fingerprints.knows(content) {
            return Ok(true);
        }
        let shows_credential = |image| self.view.knows_credential_in(&engine.store.snapshot()?, image);
        Ok(self.is_hidden(effects.hide)? || content.get(Format::Image).map_or(Ok(false), shows_credential)?)
    }

    /// An entry decides for itself, since it can have been unhidden.
    pub fn is_hidden(&self, by_trigger: bool) -> Result<bool> {
        let snapshot = self.caller.engine.store.snapshot()?;
        Ok(match self.entry.map(|id| snapshot.entry(id)).transpose()?.flatten() {
            Some(entry) => entry.hidden,
            None if by_trigger || self.was_placed_hidden => true,
            None => self.author != Author::Guest && snapshot.hides(&self.gathered.content)?,
        })
    }

    pub fn seen(&self) -> Result<Seen> {
        if self.is_withheld {
            Err(Error::withheld())
        } else {
            Ok(self.view.see(self.gathered.content.clone()))
        }
    }

    pub fn content(&self) -> Result<Content> {
        Ok(self.seen()?.content)
    }

    fn value(&mut self, wanted: Option<Format>) -> Result<Value> {
        let seen = self.seen()?;
        let offered = match seen.is_masked || self.is_served {
            true => seen.formats(),
            false => Format::OFFERED.into_iter().filter(|&format| self.fetcher().offers(format)).collect(),
        };
        let mut failure = Error::no_format(
            wanted,
            if offered.is_empty() { "the clipboard holds none" } else { "it is not on offer" },
        );
        for &source in
            offered.iter().rev().filter(|&&source| wanted.is_none_or(|wanted| wanted.source() == source))
        {
            match self.value_of(wanted.unwrap_or(source), &seen) {
                Ok(value) => return Ok(Value { available_formats: offered, ..value }),
                Err(error) if error.reason == Reason::FormatUnavailable => {
                    failure = error.with("requestedFormat", wanted.map_or("auto", Format::name));
                }
                Err(error) => return Err(error),
            }
        }
        Err(failure)
    }

    fn value_of(&mut self, format: Format, seen: &Seen) -> Result<Value> {
        if seen.content.get(format).is_some() {
            return self.view.value(seen, format);
        }
        self.fetch(format);
        match self.gathered.failure(format) {
            None => self.view.value(&self.seen()?, format),
            Some(desktop::Error::Changed) => Err(self.caller.changed(None)),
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
        let Ok(seen) = self.seen() else { return BTreeMap::new() };
        let platform = self.desktop.backend().platform();
        let measured = |name: &String| {
            let format = platform.encoding_of(name).map(|encoding| encoding.format());
            let bytes = match format {
                _ if !is_chosen(format) => return None,
                Some(Format::Text) if seen.is_masked => Some(seen.content.size()),
                _ if seen.is_masked => return None,
                Some(_) if Instant::now() < self.deadline => {
                    self.desktop.read(self.listing.serial, name, self.deadline).map(|bytes| bytes.len()).ok()
                }
                _ => None,
            };
            Some(RawType {
                name: name.clone(),
                bytes,
                measurement_failed: format.is_some() && bytes.is_none(),
            })
        };
        self.listing
            .types
            .iter()
            .enumerate()
            .filter_map(|(place, name)| Some((place, measured(name)?)))
            .collect()
    }
}
