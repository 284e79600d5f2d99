//! Writing cards and parcels.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering;

use cliplog_protocol::{Error, Result};

use super::state::Device;
use crate::group::{Card, Content, DeviceId, Envelope, Group, Letter};
use crate::merge::{self, Head, Heard, Lane, Load};
use crate::replica::read;

pub struct Parcel {
    pub bytes: Vec<u8>,
    pub lane: Lane,
    pub span: Range<u64>,
    /// Each with the number of the key that it is sealed to.
    pub recipients: BTreeMap<DeviceId, u64>,
}

impl Device {
    fn letter(&self, group: &Group, head: Head, content: Content) -> Letter {
        Letter { lineage: group.lineage.clone(), head, sent_at: self.replica.now(), content }
    }

    fn release<T>(&self, letter: T) -> Result<T> {
        self.save_if(&self.must_save)?;
        if self.is_out() { Err(Error::not_allowed("This device no longer syncs.")) } else { Ok(letter) }
    }

    /// Also gives what it says.
    pub fn card(&self, to: &[DeviceId], damaged: Vec<String>) -> Result<(Vec<u8>, Card)> {
        let head = self.head()?;
        let group = self.group.lock();
        let card = group.card(to, damaged);
        let number = self.cards_written.fetch_add(1, Ordering::SeqCst);
        let bytes = group.seal_card(&self.letter(&group, head, Content::Card(number, card.clone())), to);
        drop(group);
        self.release((bytes, card))
    }

    /// The most urgent of what any of `readers` lacks, for all of them that lack it.
    /// Each comes with what it has, or has been sent.
    pub fn parcel(&self, readers: &[(DeviceId, Heard)]) -> Result<Option<Parcel>> {
        let (mut load, head, to) = loop {
            if self.is_out() {
                return Ok(None);
            }
            self.number_changes()?;
            match read(&*self.replica, |source| next_load(source, readers))? {
                None => return Ok(None),
                Some((load, ..)) if load.span.is_empty() => self.advance()?,
                Some(next) => break next,
            }
        };
        self.treat_backlog(&mut load);
        let (lane, span) = (load.lane, load.span.clone());
        let (letter, key, to) = self.look(|group| {
            (self.letter(group, head, Content::Parcel(load)), group.key.clone(), group.parcel_recipients(&to))
        });
        let bytes = Envelope::seal(&letter, &key, &to, Vec::new(), Vec::new());
        let recipients = to.iter().map(|to| (to.id, to.key_number)).collect();
        self.release(Some(Parcel { bytes, lane, span, recipients }))
    }
}

/// With the head that it was read at, and the readers that lack it.
fn next_load(
    source: &dyn merge::Source,
    readers: &[(DeviceId, Heard)],
) -> Result<Option<(Load, Head, Vec<DeviceId>)>> {
    let head = merge::counters(source)?.head;
    let newest_gap =
        |lane: Lane| readers.iter().find_map(|(_, has)| Some((lane, has[lane].gaps(head[lane]).pop()?)));
    let Some((lane, gap)) = Lane::ALL.into_iter().find_map(newest_gap) else { return Ok(None) };
    let lacking = readers.iter().filter(|(_, has)| !has[lane].covers(&gap));
    let to = Vec::from_iter(lacking.map(|&(id, _)| id));
    let only_reader = (to.len() == 1).then(|| to[0].writer());
    Ok(Some((merge::collect(source, lane, gap, only_reader)?, head, to)))
}
