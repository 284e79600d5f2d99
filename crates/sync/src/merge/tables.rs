//! The rows that the merge rules keep. The first byte of a key names its table.

use std::ops::Range;

use cliplog_protocol::Result;
use cliplog_protocol::time::Micros;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::history::{Facts, Key, Source, Target};
use super::record::{ByStream, Head, Stream};
use super::state::{Cause, ItemId, State, Writer};
use crate::codec::{decode, encode};
use crate::spans::Spans;

const COUNTERS: &[u8] = b"c";
const SHARES: u8 = b's';
const KEYS: u8 = b'k';
const CAUSES: u8 = b'e';
const STREAMS: u8 = b'n';
const MOMENTS: u8 = b'm';
const RETRACTED_LIMIT: usize = 256;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Counters {
    pub head: Head,
    pub(super) last_id: u64,
    pub(super) sweep: Sweep,
    /// Numbers of entries that a first sweep has yet to give out, from the highest down.
    pub reserved: Range<u64>,
    /// The history's edition at the start of the last sweep.
    pub(super) edition: u64,
    /// The numbers of records whose content must no longer lie in a mailbox.
    pub retracted: ByStream<Spans>,
}

/// A walk through all entries, newest first, to notice those that no change has named.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Sweep {
    Before(Option<(Micros, u64)>),
    Done,
}

impl Default for Sweep {
    fn default() -> Self {
        Self::Before(None)
    }
}

/// What this device knows of an item.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Share {
    pub state: State,
    /// As it was when `state` was last brought up to date.
    pub seen: Facts,
    /// The lowest and the highest number that its record has had. `None` while no other device knows of it.
    pub numbers: Option<(u64, u64)>,
    pub is_variable: bool,
    /// It was made or edited here.
    pub is_home: bool,
    /// It has a tombstone, and is kept here only.
    pub is_withdrawn: bool,
}

impl Share {
    pub fn new(key: Key) -> Self {
        Self { is_variable: matches!(key, Key::Variable(_)), ..Self::default() }
    }

    fn stream(&self) -> Stream {
        if self.is_variable { Stream::Variables } else { Stream::Entries }
    }
}

/// A row of a stream.
#[derive(Serialize, Deserialize)]
pub(super) struct Listed<T> {
    pub what: T,
    /// The device that gave it, and so need not be sent it.
    pub from: Option<Writer>,
}

fn key_in(table: u8, numbers: &[u64]) -> Vec<u8> {
    [table].into_iter().chain(numbers.iter().flat_map(|number| number.to_be_bytes())).collect()
}

fn id_key(table: u8, id: ItemId) -> Vec<u8> {
    key_in(table, &[id.prefix, id.number])
}

fn share_key(key: Key) -> Vec<u8> {
    match key {
        Key::Entry(id) => key_in(SHARES, &[0, id]),
        Key::Variable(name) => key_in(SHARES, &[1, name]),
        Key::Absent(id) => key_in(SHARES, &[2, id.prefix, id.number]),
    }
}

fn stream_key(stream: Stream, number: u64) -> Vec<u8> {
    [&[STREAMS, stream as u8], &number.to_be_bytes()[..]].concat()
}

fn last_number_in(key: &[u8]) -> u64 {
    key.last_chunk().copied().map_or(0, u64::from_be_bytes)
}

fn get<T: DeserializeOwned>(source: &dyn Source, key: &[u8]) -> Result<Option<T>> {
    source.row(key)?.map(|row| decode(&row)).transpose()
}

pub fn counters(source: &dyn Source) -> Result<Counters> {
    Ok(get(source, COUNTERS)?.unwrap_or_default())
}

pub(super) fn share(source: &dyn Source, key: Key) -> Result<Option<Share>> {
    get(source, &share_key(key))
}

pub(super) fn cause_of(source: &dyn Source, id: ItemId) -> Result<Option<Cause>> {
    get(source, &id_key(CAUSES, id))
}

pub fn key_of(source: &dyn Source, id: ItemId) -> Result<Option<Key>> {
    get(source, &id_key(KEYS, id))
}

pub fn ids_of(source: &dyn Source, key: Key) -> Result<Vec<ItemId>> {
    Ok(share(source, key)?.into_iter().flat_map(|share| share.state.marks.ids).collect())
}

/// Where `sender` was when the last of its payloads was taken.
pub fn moment_of<T: DeserializeOwned>(source: &dyn Source, sender: Writer) -> Result<Option<T>> {
    get(source, &key_in(MOMENTS, &[sender]))
}

pub fn set_moment(target: &mut dyn Target, sender: Writer, moment: &impl Serialize) -> Result<()> {
    target.set_row(&key_in(MOMENTS, &[sender]), Some(&encode(moment)))
}

pub fn is_forgotten(source: &dyn Source, id: ItemId) -> Result<bool> {
    Ok(cause_of(source, id)?.is_some())
}

pub(super) fn shared_variables(source: &dyn Source) -> Result<Vec<Key>> {
    let mut keys = Vec::new();
    source.visit_rows(&key_in(SHARES, &[1])..&key_in(SHARES, &[2]), &mut |key, _| {
        keys.push(Key::Variable(last_number_in(key)));
        Ok(true)
    })?;
    Ok(keys)
}

/// Visits a stream's rows from the highest number down, while `visit` says to go on.
pub(super) fn visit_stream<T: DeserializeOwned>(
    source: &dyn Source,
    stream: Stream,
    numbers: &Range<u64>,
    mut visit: impl FnMut(u64, Listed<T>) -> Result<bool>,
) -> Result<()> {
    let (start, end) = (stream_key(stream, numbers.start), stream_key(stream, numbers.end));
    source.visit_rows(&start..&end, &mut |key, row| visit(last_number_in(key), decode(row)?))
}

/// For once the mailbox holds none of `retracted`.
pub fn clear_retracted(target: &mut dyn Target, retracted: &ByStream<Spans>) -> Result<()> {
    Tables::change(target, |tables| {
        if tables.counters.retracted == *retracted {
            tables.counters.retracted = ByStream::default();
        }
        Ok(())
    })
}

/// The rows, within one transaction.
pub(super) struct Tables<'t> {
    pub target: &'t mut dyn Target,
    pub counters: Counters,
    /// An entry that is listed for the first time takes a reserved number.
    pub is_sweeping: bool,
}

impl Tables<'_> {
    pub fn change<T>(target: &mut dyn Target, work: impl FnOnce(&mut Tables) -> Result<T>) -> Result<T> {
        let mut tables = Tables { counters: counters(target)?, target, is_sweeping: false };
        let value = work(&mut tables)?;
        tables.target.set_row(COUNTERS, Some(&encode(&tables.counters)))?;
        Ok(value)
    }

    pub fn share(&self, key: Key) -> Result<Option<Share>> {
        share(self.target, key)
    }

    pub fn save(&mut self, key: Key, share: &Share) -> Result<()> {
        self.target.set_row(&share_key(key), Some(&encode(share)))
    }

    /// Lets each of the share's ids lead to `key`.
    pub fn link(&mut self, key: Key, share: &Share) -> Result<()> {
        let row = encode(&key);
        share.state.marks.ids.iter().try_for_each(|&id| self.target.set_row(&id_key(KEYS, id), Some(&row)))
    }

    pub fn remove(&mut self, key: Key, share: &Share) -> Result<()> {
        self.unlist(share)?;
        for &id in &share.state.marks.ids {
            self.target.set_row(&id_key(KEYS, id), None)?;
        }
        self.target.set_row(&share_key(key), None)
    }

    /// Gives the item's record the next number.
    pub fn list(&mut self, key: Key, share: &mut Share, from: Option<Writer>) -> Result<()> {
        self.unlist(share)?;
        let is_swept_in = self.is_sweeping && share.stream() == Stream::Entries && share.numbers.is_none();
        let reserved = if is_swept_in { self.counters.reserved.next_back() } else { None };
        let number = reserved.unwrap_or_else(|| self.next_number(share.stream()));
        let lowest = share.numbers.map_or(number, |(lowest, _)| lowest);
        share.numbers = Some((lowest, number));
        self.target.set_row(&stream_key(share.stream(), number), Some(&encode(&Listed { what: key, from })))
    }

    pub fn unlist(&mut self, share: &Share) -> Result<()> {
        let Some((_, number)) = share.numbers else { return Ok(()) };
        self.target.set_row(&stream_key(share.stream(), number), None)
    }

    /// Notes that the item's records must leave the mailbox.
    pub fn retract(&mut self, share: &Share) {
        let Some((lowest, highest)) = share.numbers else { return };
        let retracted = &mut self.counters.retracted[share.stream()];
        retracted.add(lowest..highest + 1);
        retracted.coarsen(RETRACTED_LIMIT);
    }

    /// Says whether the tombstone is news.
    pub fn add_tombstone(&mut self, id: ItemId, cause: Cause, from: Option<Writer>) -> Result<bool> {
        if cause_of(self.target, id)? >= Some(cause) {
            return Ok(false);
        }
        self.target.set_row(&id_key(CAUSES, id), Some(&encode(&cause)))?;
        let number = self.next_number(Stream::Tombstones);
        let key = stream_key(Stream::Tombstones, number);
        self.target.set_row(&key, Some(&encode(&Listed { what: (id, cause), from })))?;
        Ok(true)
    }

    /// Gives the item its tombstones, where another device may know of it.
    pub fn add_tombstones_for(&mut self, share: &Share, cause: Cause) -> Result<()> {
        if share.numbers.is_some() {
            for &id in &share.state.marks.ids {
                self.add_tombstone(id, cause, None)?;
            }
        }
        self.retract(share);
        self.unlist(share)
    }

    fn next_number(&mut self, stream: Stream) -> u64 {
        self.counters.head[stream] += 1;
        self.counters.head[stream] - 1
    }
}
