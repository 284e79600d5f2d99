//! What one device gives another. postcard goes by position, so a change here is a new format.

use std::ops::{Index, IndexMut, Range};

use cliplog_formats::Encoding;
use cliplog_protocol::time::Micros;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::state::{Cause, ItemId, State};
use crate::spans::Spans;

/// About what a record takes beside its content.
const OVERHEAD: usize = 160;

/// The representations of one copy.
pub type Value = Vec<(Encoding, ByteBuf)>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Body {
    Entry(Box<EntryBody>),
    Variable(VariableBody),
}

/// Its times are by the clock of the device that holds it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct EntryBody {
    pub value: Value,
    /// Each with the time at which it was replaced.
    pub earlier: Vec<(Value, Micros)>,
    pub details: Details,
    pub app: Option<String>,
    /// The name of the device of the last copy.
    pub device: String,
    pub copied_at: Micros,
    pub first_copied_at: Micros,
    /// By how much the clock has jumped since `copied_at`.
    pub jumped: Micros,
    /// When the copy was made, where it is the device's latest and is fresh.
    pub fresh_at: Option<Micros>,
    /// The owner has not copied, edited or pinned it.
    pub is_a_guests: bool,
    /// A guest chose the present value, which may be a guess at something private.
    pub is_written_by_guest: bool,
    pub pin: Option<Pin>,
    pub expires_at: Option<Micros>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub address: Option<String>,
    /// An application's own formats, by the name of their type.
    pub formats: Vec<(String, ByteBuf)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub is_a_guests: bool,
    pub name: Option<String>,
    pub position: Option<u64>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VariableBody {
    pub name: String,
    pub is_list: bool,
    pub texts: Vec<VariableText>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VariableText {
    pub text: String,
    /// The entries that a rule made it from. It goes when they do.
    pub made_from: Vec<ItemId>,
}

impl Body {
    pub fn size(&self) -> usize {
        match self {
            Self::Entry(entry) => entry.size(),
            Self::Variable(variable) => variable.texts.iter().map(|text| text.text.len()).sum(),
        }
    }
}

impl EntryBody {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.earlier.iter().map(|(value, _)| value).chain([&self.value])
    }

    pub fn size(&self) -> usize {
        let values = self.values().flatten().map(|(_, bytes)| bytes.len());
        values.chain(self.details.formats.iter().map(|(_, bytes)| bytes.len())).sum()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub state: State,
    /// Absent where the content stays at home.
    pub body: Option<Body>,
}

impl Record {
    pub fn size(&self) -> usize {
        OVERHEAD + self.body.as_ref().map_or(0, Body::size)
    }
}

/// One of a device's three streams.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Stream {
    Tombstones,
    Entries,
    Variables,
}

impl Stream {
    /// In the order in which they are taken. A fresh copy must not merge with a twin that was forgotten, and
    /// a variable names the entries that it was made from.
    pub const ALL: [Self; 3] = [Self::Tombstones, Self::Entries, Self::Variables];
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct ByStream<T>([T; 3]);

impl<T> Index<Stream> for ByStream<T> {
    type Output = T;

    fn index(&self, stream: Stream) -> &T {
        &self.0[stream as usize]
    }
}

impl<T> IndexMut<Stream> for ByStream<T> {
    fn index_mut(&mut self, stream: Stream) -> &mut T {
        &mut self.0[stream as usize]
    }
}

/// How many numbers a device has given out.
pub type Head = ByStream<u64>;

/// The numbers of one device that another has taken.
pub type Heard = ByStream<Spans>;

impl Head {
    pub fn total(&self) -> u64 {
        self.0.into_iter().fold(0, u64::saturating_add)
    }
}

impl Heard {
    /// How many numbers below `head` it lacks.
    pub fn lacks(&self, head: Head) -> u64 {
        let gaps = Stream::ALL.into_iter().flat_map(|stream| self[stream].gaps(head[stream]));
        gaps.fold(0, |sum, gap| u64::saturating_add(sum, gap.end - gap.start))
    }
}

/// All that a stream still holds of a run of its numbers.
#[derive(Serialize, Deserialize)]
pub struct Payload {
    pub stream: Stream,
    pub span: Range<u64>,
    pub tombstones: Vec<(ItemId, Cause)>,
    /// Oldest first.
    pub records: Vec<Record>,
}

impl Payload {
    pub fn entries(&mut self) -> impl Iterator<Item = &mut EntryBody> {
        self.records.iter_mut().filter_map(|record| match &mut record.body {
            Some(Body::Entry(entry)) => Some(&mut **entry),
            _ => None,
        })
    }
}
