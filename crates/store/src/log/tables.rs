//! The redb tables, opened the same way for reading and for writing.

use std::marker::PhantomData;

use redb::{
    Key, ReadOnlyTable, ReadTransaction, ReadableTable, Table, TableDefinition, Value, WriteTransaction,
};

use super::event::EntryId;
use crate::clock::Micros;
use crate::error::Result;
use crate::sealing::Slot;

/// Raised with any change to `Entry` or to a projection's table. A store that has another replays its log.
pub(super) const PROJECTION_VERSION: u32 = 6;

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

macro_rules! tables {
    (
        records { $($(#[$record_doc:meta])* $record:ident: $record_key:ty => $record_value:ty,)* }
        projections { $($(#[$doc:meta])* $projection:ident: $key:ty => $value:ty,)* }
    ) => {
        pub(crate) struct Tables<M: Mode> {
            $($(#[$record_doc])* pub $record: M::Table<$record_key, $record_value>,)*
            $($(#[$doc])* pub $projection: M::Table<$key, $value>,)*
        }

        pub(super) const PROJECTIONS: &[&str] = &[$(stringify!($projection)),*];

        impl Tables<Reading> {
            pub fn read(transaction: &ReadTransaction) -> Result<Self> {
                Ok(Self {
                    $($record: transaction.open_table(TableDefinition::new(stringify!($record)))?,)*
                    $($projection: transaction.open_table(TableDefinition::new(stringify!($projection)))?,)*
                })
            }
        }

        impl<'t> Tables<Writing<'t>> {
            /// Makes the tables that are missing.
            pub fn write(transaction: &'t WriteTransaction) -> Result<Self> {
                Ok(Self {
                    $($record: transaction.open_table(TableDefinition::new(stringify!($record)))?,)*
                    $($projection: transaction.open_table(TableDefinition::new(stringify!($projection)))?,)*
                })
            }

            pub fn clear_projections(&mut self) -> Result<()> {
                $(self.$projection.retain(|_, _| false)?;)*
                Ok(())
            }
        }
    };
}

tables! {
    records {
        counters: u8 => &'static [u8],
        events: u64 => &'static [u8],
        blobs: Slot => &'static [u8],
        /// The bytes of large blobs, by [`chunk_key`].
        chunks: u64 => &'static [u8],
        /// The random id that each `Device` stands for.
        devices: u32 => [u8; 16],
        /// Slots to overwrite, which stay listed until that is certain.
        doomed: Slot => (),
        /// What was hidden or pinned when an unfinished replay began.
        saved_marks: (u8, EntryId) => (),
        /// The index's files, by the newest position that each covers.
        segments: (Micros, EntryId) => &'static [u8],
        /// Sealed, or empty for an entry with no text.
        vectors: EntryId => &'static [u8],
        /// What sync knows of the entries, in its own encoding. It holds no content.
        shared: &'static [u8] => &'static [u8],
        /// The entries that have changed since sync last looked, each with what became of it.
        unshared: EntryId => u8,
    }
    projections {
        entries: EntryId => &'static [u8],
        recency: (Micros, EntryId) => (),
        /// Who refers to a blob: an entry, or [`EVENT_HOLDER`] plus an event's number.
        holders: (Slot, u64) => (),
        pinned: EntryId => (),
        hidden: EntryId => (),
        /// The images that wait for text recognition, and those on which it has failed.
        unrecognised: EntryId => (),
        unreadable: EntryId => (),
        expiring: (Micros, EntryId) => (),
        /// The order of copying, for guests' entries alone.
        guests: (Micros, EntryId) => (),
        /// The entries that are not light, by their weight.
        heavy: (u64, EntryId) => (),
        /// From a shelf and a name's blob to the event that defines it.
        definitions: (u8, Slot) => u64,
        notes: u64 => (),
    }
}

pub(crate) fn chunk_key(slot: Slot, number: u32) -> u64 {
    u64::from(slot) << 32 | u64::from(number)
}

pub(crate) const EVENT_HOLDER: u64 = 1 << 63;
