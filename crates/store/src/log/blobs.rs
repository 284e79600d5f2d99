//! Storing blobs once each, and dooming those that nothing holds any more.

use std::collections::HashMap;

use redb::ReadableTable;
use zstd::bulk::Compressor;

use super::event::BlobId;
use super::reader::Reader;
use super::tables::{Writing, chunk_key};
use crate::error::Result;
use crate::sealing::{Role, Slot, random};

const COMPRESSION_LEVEL: i32 = 1;

type Target<'t> = Reader<'t, Writing<'t>>;

/// What one transaction has done to the blobs.
#[derive(Default)]
pub(crate) struct BlobWriter {
    /// Slots written here, which must be durable before the commit.
    pub filled: Vec<Slot>,
    /// Slots that have lost a holder.
    pub released: Vec<Slot>,
    /// The names of applications and devices, of which an import repeats a few many times.
    common_labels: HashMap<String, BlobId>,
    compressor: Option<Compressor<'static>>,
}

impl BlobWriter {
    pub(super) fn put(&mut self, log: &mut Target, role: Role, bytes: &[u8]) -> Result<BlobId> {
        let vault = log.vault.clone();
        let address = vault.keys.address(role, bytes);
        // A slot with no readable blob is damaged, or was left by a crash. Either way it is renewed.
        let mut renewable = None;
        for slot in vault.slots.find(&address)? {
            if log.blob(BlobId(slot)).is_ok() {
                return Ok(BlobId(slot));
            }
            if renewable.is_none() && log.tables.doomed.get(slot)?.is_none() {
                renewable = Some(slot);
            }
        }
        let seed = random();
        let slot = match renewable {
            Some(slot) => {
                vault.slots.write(slot, &address, &seed)?;
                slot
            }
            None => vault.slots.allocate(&address, &seed, |slot| log.has_blob(slot))?,
        };
        self.filled.push(slot);
        let compressor = match &mut self.compressor {
            Some(compressor) => compressor,
            none => none.insert(Compressor::new(COMPRESSION_LEVEL)?),
        };
        let chunks = &mut log.tables.chunks;
        let store_chunk = |number, chunk: &[u8]| {
            chunks.insert(chunk_key(slot, number), chunk)?;
            Ok(())
        };
        let sealed = vault.seal(bytes, &seed, compressor, store_chunk)?;
        log.tables.blobs.insert(slot, &*sealed)?;
        Ok(BlobId(slot))
    }

    /// Stores a name that many entries share, and looks it up only once in a transaction.
    pub(super) fn put_common_label(
        &mut self,
        log: &mut Target,
        label: Option<&str>,
    ) -> Result<Option<BlobId>> {
        let Some(label) = label else { return Ok(None) };
        if let Some(&blob) = self.common_labels.get(label) {
            return Ok(Some(blob));
        }
        let blob = self.put(log, Role::Label, label.as_bytes())?;
        self.common_labels.insert(label.to_owned(), blob);
        Ok(Some(blob))
    }

    /// Removes the released blobs that have no holder left, and lists their slots to be overwritten.
    pub(super) fn doom_unused(&mut self, log: &mut Target) -> Result<()> {
        self.released.sort_unstable();
        self.released.dedup();
        for &slot in &self.released {
            let is_unused = log.tables.holders.range((slot, 0)..=(slot, u64::MAX))?.next().is_none();
            if is_unused {
                log.tables.blobs.remove(slot)?;
                let mut number = 1;
                while log.tables.chunks.remove(chunk_key(slot, number))?.is_some() {
                    number += 1;
                }
                log.tables.doomed.insert(slot, ())?;
            }
        }
        Ok(())
    }
}
