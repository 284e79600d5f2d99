//! The redb tables, opened the same way for reading and for writing.

use std::marker::PhantomData;

use redb::{
    Key, ReadOnlyTable, ReadTransaction, ReadableTable, Table, TableDefinition, Value, WriteTransaction,
};

use crate::slots::Slot;
use crate::{EntryId, Micros, Result, Store};

/// Whether tables are open for reading or for writing.
pub trait Mode {
    #[doc(hidden)]
    type Table<K: Key + 'static, V: Value + 'static>: ReadableTable<K, V>;
}

pub struct Reading;
pub struct Writing<'t>(PhantomData<&'t ()>);

impl Mode for Reading {
    type Table<K: Key + 'static, V: Value + 'static> = ReadOnlyTable<K, V>;
}

impl<'t> Mode for Writing<'t> {
    type Table<K: Key + 'static, V: Value + 'static> = Table<'t, K, V>;
}

/// One consistent view of the history.
pub struct Reader<'s, M: Mode> {
    pub(crate) store: &'s Store,
    pub(crate) tables: Tables<M>,
}

macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident: $key:ty => $value:ty,)*) => {
        pub(crate) struct Tables<M: Mode> {
            $($(#[$doc])* pub $name: M::Table<$key, $value>,)*
        }

        impl Tables<Reading> {
            pub fn read(transaction: &ReadTransaction) -> Result<Self> {
                Ok(Self { $($name: transaction.open_table(TableDefinition::new(stringify!($name)))?,)* })
            }
        }

        impl<'t> Tables<Writing<'t>> {
            pub fn write(transaction: &'t WriteTransaction) -> Result<Self> {
                Ok(Self { $($name: transaction.open_table(TableDefinition::new(stringify!($name)))?,)* })
            }
        }
    };
}

tables! {
    counters: u8 => &'static [u8],
    events: u64 => &'static [u8],
    blobs: Slot => &'static [u8],
    /// Slots to overwrite, which stay listed until that is certain.
    doomed: Slot => (),
    /// The index's files, by the newest position that each covers.
    segments: (Micros, EntryId) => &'static [u8],
    // The rest are projections of the events.
    entries: EntryId => &'static [u8],
    recency: (Micros, EntryId) => (),
    /// Who refers to a blob: an entry, or [`EVENT_HOLDER`] plus an event's number.
    holders: (Slot, u64) => (),
    pinned: EntryId => (),
    hidden: EntryId => (),
    unrecognised: EntryId => (),
    expiring: (Micros, EntryId) => (),
    /// From a shelf and a name's blob to the event that defines it.
    definitions: (u8, Slot) => u64,
    notes: u64 => (),
}

pub(crate) const EVENT_HOLDER: u64 = 1 << 63;

/// The single row of `counters`.
#[derive(Default, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Counters {
    /// These outlive what they counted, so nothing is numbered twice.
    pub last_id: EntryId,
    pub last_event: u64,
    pub last_time: Micros,
    /// The sum of the entries' disk weights.
    pub weight: u64,
    /// The entry that the daemon itself has on the clipboard.
    pub held: Option<EntryId>,
}

impl<M: Mode> Tables<M> {
    pub fn counters(&self) -> Result<Counters> {
        let row = self.counters.get(0)?;
        Ok(row.map(|row| postcard::from_bytes(row.value())).transpose()?.unwrap_or_default())
    }
}
