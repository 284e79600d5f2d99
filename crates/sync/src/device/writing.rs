//! Writing cards and parcels.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering;

use cliplog_protocol::{Error, Result};

use super::state::Device;
use crate::group::{Card, Content, DeviceId, Envelope, Group, Letter};
use crate::merge::{self, Head, Heard, Payload, Stream};
use crate::replica::read;

pub struct Parcel {
    pub bytes: Vec<u8>,
    pub stream: Stream,
    pub span: Range<u64>,
    /// Each with the number of the key that it is sealed to.
    pub recipients: BTreeMap<DeviceId, u64>,
}

impl Device {
    fn letter(&self, group: &Group, head: Head, content: Content) -> Letter {
        Letter { lineage: group.lineage.clone(), head, sent_at: self.replica.now(), content }
    }

    fn save_before_sending(&self) -> Result<()> {
        self.save_if(&self.must_save)?;
        if self.is_out() { Err(Error::not_allowed("This device no longer syncs.")) } else { Ok(()) }
    }

    /// Also gives what it says.
    pub fn card(&self, to: &[DeviceId], damaged: Vec<String>) -> Result<(Vec<u8>, Card)> {
        let head = self.head()?;
        let group = self.group.lock();
        let card = group.card(to, damaged);
        let number = self.cards_written.fetch_add(1, Ordering::SeqCst);
        let letter = self.letter(&group, head, Content::Card(number, card.clone()));
        let bytes = group.seal_card(&letter, to);
        drop(group);
        self.save_before_sending()?;
        Ok((bytes, card))
    }

    /// The most urgent of what any of `readers` lacks, for all of them that lack it.
    /// Each comes with what it has, or has been sent.
    pub fn parcel(&self, readers: &[(DeviceId, Heard)]) -> Result<Option<Parcel>> {
        let (mut payload, head, to) = loop {
            if self.is_out() {
                return Ok(None);
            }
            self.number_changes()?;
            match read(&*self.replica, |source| next_payload(source, readers))? {
                None => return Ok(None),
                Some((payload, ..)) if payload.span.is_empty() => self.advance()?,
                Some(next) => break next,
            }
        };
        self.handle_backlog(&mut payload);
        let (stream, span) = (payload.stream, payload.span.clone());
        let (letter, key, to) = self.look(|group| {
            let letter = self.letter(group, head, Content::Parcel(payload));
            (letter, group.key.clone(), group.parcel_recipients(&to))
        });
        let bytes = Envelope::seal(&letter, &key, &to, Vec::new(), Vec::new());
        let recipients = to.iter().map(|to| (to.id, to.key_number)).collect();
        self.save_before_sending()?;
        Ok(Some(Parcel { bytes, stream, span, recipients }))
    }
}

/// With the head that it was read at, and the readers that lack it.
fn next_payload(
    source: &dyn merge::Source,
    readers: &[(DeviceId, Heard)],
) -> Result<Option<(Payload, Head, Vec<DeviceId>)>> {
    let head = merge::counters(source)?.head;
    let newest_gap = |stream: Stream| {
        readers.iter().find_map(|(_, has)| Some((stream, has[stream].gaps(head[stream]).pop()?)))
    };
    let Some((stream, gap)) = Stream::ALL.into_iter().find_map(newest_gap) else { return Ok(None) };
    let lacking = readers.iter().filter(|(_, has)| !has[stream].covers(&gap));
    let to = Vec::from_iter(lacking.map(|&(id, _)| id));
    let only_reader = (to.len() == 1).then(|| to[0].writer());
    Ok(Some((merge::collect(source, stream, gap, only_reader)?, head, to)))
}
