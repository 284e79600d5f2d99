//! Reading a stream, for another device.

use std::ops::Range;

use cliplog_protocol::Result;
use cliplog_protocol::model::Unconfirmed;

use super::history::{Key, Source};
use super::record::{Heard, Payload, Record, Stream};
use super::state::{Cause, ItemId, State, Writer};
use super::tables::{Listed, counters, share, visit_stream};

/// A payload is full once it has passed one of these. They keep the receiver's transaction short.
const BYTE_LIMIT: usize = 2 << 20;
const COUNT_LIMIT: usize = 2000;

/// The newest of what the stream holds within `gap`, less what `receiver` itself gave.
/// The span is empty where a change has to be noticed first, or a sweep has to go on.
pub fn collect(
    source: &dyn Source,
    stream: Stream,
    mut gap: Range<u64>,
    receiver: Option<Writer>,
) -> Result<Payload> {
    let reserved = counters(source)?.reserved;
    if stream == Stream::Entries && !reserved.is_empty() && gap.end > reserved.start {
        gap.start = reserved.end.clamp(gap.start, gap.end);
    }
    let mut payload = Payload { stream, span: gap.clone(), tombstones: Vec::new(), records: Vec::new() };
    let is_wanted = |from: Option<Writer>| from.is_none() || from != receiver;
    if stream == Stream::Tombstones {
        visit_stream(source, stream, &gap, |number, Listed { what, from }| {
            if payload.tombstones.len() == COUNT_LIMIT {
                payload.span.start = number + 1;
                return Ok(false);
            }
            if is_wanted(from) {
                payload.tombstones.push(what);
            }
            Ok(true)
        })?;
        return Ok(payload);
    }
    let mut bytes = 0;
    visit_stream(source, stream, &gap, |number, Listed { what: key, from }| {
        if !is_wanted(from) {
            return Ok(true);
        }
        let is_full = bytes > BYTE_LIMIT || payload.records.len() == COUNT_LIMIT;
        // Its content would be newer than its state says.
        if is_full || source.has_change_to(key)? {
            payload.span.start = number + 1;
            return Ok(false);
        }
        if let Some(record) = record_of(source, key)? {
            bytes += record.size();
            payload.records.push(record);
        }
        Ok(true)
    })?;
    payload.records.reverse();
    Ok(payload)
}

fn record_of(source: &dyn Source, key: Key) -> Result<Option<Record>> {
    let Some(share) = share(source, key)? else { return Ok(None) };
    let body = if share.seen.may_leave() { source.outgoing(key)? } else { None };
    let state =
        if body.is_some() { share.state } else { State { marks: share.state.marks, ..State::default() } };
    Ok(Some(Record { state, body }))
}

/// What `device` has yet to confirm.
pub fn unconfirmed(source: &dyn Source, confirmed: &Heard, device: Writer) -> Result<Unconfirmed> {
    let head = counters(source)?.head;
    let mut counts = Unconfirmed::default();
    let gaps = |stream| confirmed[stream].gaps(head[stream]).into_iter().map(move |gap| (stream, gap));
    for (stream, gap) in gaps(Stream::Entries).chain(gaps(Stream::Variables)) {
        visit_stream(source, stream, &gap, |_, listed: Listed<Key>| {
            counts.changes += u64::from(listed.from != Some(device));
            Ok(true)
        })?;
    }
    for (stream, gap) in gaps(Stream::Tombstones) {
        visit_stream(source, stream, &gap, |_, listed: Listed<(ItemId, Cause)>| {
            counts.forgets += u64::from(listed.from != Some(device));
            Ok(true)
        })?;
    }
    Ok(counts)
}
