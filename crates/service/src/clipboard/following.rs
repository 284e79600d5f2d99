//! Putting another device's copy on the clipboard, and knowing it again when it comes back changed.

use std::time::{Duration, Instant};

use cliplog_formats::{Content, Format, Representation, picture};
use cliplog_protocol::Result;
use cliplog_protocol::model::EntryId;

use super::rule_output::{RuleOutput, adds_format};
use super::state::{Clipboard, KnownCopy};
use crate::outcome::{Outcome, Ticket};
use crate::policy::Arrival;

/// Two copies of one device can seem out of order by this much, as its clock is measured anew.
const TIME_ERROR: Duration = Duration::from_millis(250);
const THUMBNAIL_SIDE: u32 = 32;
/// The most by which a lossy encoding changes a colour of a thumbnail.
const ENCODING_ERROR: u8 = 24;

impl Clipboard {
    /// Serves an entry that was copied elsewhere, unless the clipboard holds a later copy.
    pub fn follow(&self, entry: Arrival, id: EntryId, copied_at: Instant) -> Result<()> {
        let Some((serial, _)) = self.catch_up() else { return Ok(()) };
        let is_later = |last: &KnownCopy| match last.copied_elsewhere_at {
            Some(at) => at > copied_at + TIME_ERROR,
            None => last.since > copied_at,
        };
        if self.state.lock().last.as_ref().is_some_and(is_later) {
            return Ok(());
        }
        let copy = KnownCopy::unread(serial, Ticket::of(Outcome::Entry(id)));
        self.serve_as(entry, KnownCopy { copied_elsewhere_at: Some(copied_at), ..copy })
    }

    /// For the entry that the clipboard holds, once another device has edited it or sent its own formats.
    pub fn renew(&self, entry: Arrival, id: EntryId) -> Result<()> {
        let last = self.state.lock().last.clone().filter(|last| last.ticket.entry() == Some(id));
        // An application that still owns it has more to offer than was recorded.
        let is_outdated = |last: &KnownCopy| last.is_served || last.content.as_ref() != Some(&entry.content);
        let Some(last) = last.filter(is_outdated) else { return Ok(()) };
        let copied_elsewhere_at = last.copied_elsewhere_at.or(Some(last.since));
        self.serve_as(entry, KnownCopy { copied_elsewhere_at, ..last })
    }

    fn serve_as(&self, entry: Arrival, copy: KnownCopy) -> Result<()> {
        let Arrival { content, app_formats, .. } = entry;
        self.state.lock().rule_output = Some(RuleOutput::after(None, &content, content.clone()));
        let replacing = copy.serial;
        self.serve_again(KnownCopy { content: Some(content), app_formats, ..copy }, replacing)
    }
}

/// Whether `copy` may be what a desktop or another manager has made of `served`.
pub(super) fn resembles(copy: &Content, served: &Content) -> bool {
    if adds_format(copy, served) {
        return false;
    }
    match (copy.get(Format::Image), served.get(Format::Image)) {
        (Some(one), Some(other)) => one == other || is_same_picture(one, other).unwrap_or(false),
        _ => {
            let text = copy.text();
            let served_text = served.text();
            !text.trim().is_empty() && text.trim().lines().eq(served_text.trim().lines())
        }
    }
}

fn is_same_picture(one: &Representation, other: &Representation) -> Option<bool> {
    if picture::dimensions(one).ok()? != picture::dimensions(other).ok()? {
        return Some(false);
    }
    let small = |image| picture::thumbnail(image, THUMBNAIL_SIDE, THUMBNAIL_SIDE).ok();
    let one = small(one)?;
    let other = small(other)?;
    Some(one.iter().zip(other.iter()).all(|(&one, &other)| one.abs_diff(other) <= ENCODING_ERROR))
}
