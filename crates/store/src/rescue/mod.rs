//! Reading a damaged store without redb, and without writing to it.

mod pages;

mod trees;

mod blobs;

mod records;

use std::collections::{BTreeMap, HashSet};
use std::io::ErrorKind::NotFound;
use std::path::Path;
use std::sync::Arc;

use blobs::Blobs;
use bytes::Bytes;
use pages::{PAGE, Pages};
use records::{Definition, Records, Resolved};
use redb::backends::FileBackend;

use crate::disk::{DATABASE_FILE, Disk, File, Folder, SLOT_FILE};
use crate::error::{Error, Result};
use crate::index::is_index_file;
use crate::log::{BlobId, Entry, Part, Position, Shelf};
use crate::sealing::{Keys, MasterKey, Slots, Vault};

/// All that can be found of a history.
pub struct Salvage {
    pages: Pages,
    blobs: Blobs,
    /// Encoded, which takes a fraction of the memory.
    entries: BTreeMap<Position, Vec<u8>>,
    definitions: Vec<Definition>,
    /// How many entries the history had.
    pub entry_count: u64,
    /// The count itself is lost, so it goes by the keys that are in use.
    pub count_is_estimate: bool,
    /// An entry may be as it was before its latest change.
    pub may_be_outdated: bool,
    /// The slot file names another master key, or is damaged where it names it.
    pub doubts_key: bool,
}

fn open_for_reading(folder: &Path, name: &'static str) -> Result<File> {
    match std::fs::File::open(folder.join(name)) {
        Err(error) if error.kind() == NotFound => Err(Error::MissingFile(name)),
        opened => Ok(Arc::new(FileBackend::new(opened?))),
    }
}

/// Estimates the entries from the keys in use: those that records name, and those of entries that left none.
fn estimate_count(
    folder: &Path,
    slots: &Slots,
    named_blobs: &HashSet<BlobId>,
    records: &[Vec<BlobId>],
) -> usize {
    let keys = HashSet::<BlobId>::from_iter(slots.used().unwrap_or_default().into_iter().map(BlobId));
    // A stale page can hold an entry that was erased, and whose tombstone is lost.
    let found = records.iter().filter(|blobs| blobs.iter().all(|blob| keys.contains(blob))).count();
    let named = keys.intersection(named_blobs).count();
    let files = Folder(folder.into()).list().unwrap_or_default();
    let index_keys = files.iter().filter(|file| is_index_file(file)).count();
    let unnamed = (keys.len() - named).saturating_sub(index_keys);
    let keys_per_entry = if found == 0 { 1.0 } else { f64::max(1.0, named as f64 / found as f64) };
    found + (unnamed as f64 / keys_per_entry).round() as usize
}

impl Salvage {
    pub fn find(folder: &Path, master: &MasterKey) -> Result<Self> {
        let keys = Keys::new(master);
        let slot_file = open_for_reading(folder, SLOT_FILE)?;
        let doubts_key = match Slots::open(slot_file.clone(), &keys) {
            // A flipped bit can make any number, and no release has come that far.
            Err(newer @ Error::NewerFormat(..=255)) => return Err(newer),
            opened => matches!(opened, Err(Error::WrongKey)),
        };
        let pages = Pages::new(open_for_reading(folder, DATABASE_FILE)?)?;
        let mut blobs = Blobs::new(Vault { keys, slots: Slots::unchecked(slot_file.clone()) });
        let mut records = Records::read(&pages);
        for offset in (PAGE..pages.len).step_by(PAGE as usize) {
            blobs.gather(&pages, offset);
            records.gather(offset);
        }
        let stored_count = records.entry_count();
        let may_be_outdated = records.may_be_outdated();
        let mut entries = BTreeMap::new();
        let Resolved { definitions, named_blobs } = records.resolve(|entry| {
            if let Ok(bytes) = postcard::to_stdvec(&entry) {
                entries.insert(entry.position(), bytes);
            }
        });
        let estimate = || {
            let Some(named) = named_blobs else { return entries.len() as u64 };
            let decoded = entries.values().filter_map(|bytes| postcard::from_bytes::<Entry>(bytes).ok());
            let records = Vec::from_iter(decoded.map(|entry| entry.blobs()));
            estimate_count(folder, &Slots::unchecked(slot_file), &named, &records) as u64
        };
        Ok(Self {
            entry_count: stored_count.unwrap_or_else(estimate),
            count_is_estimate: stored_count.is_none(),
            pages,
            blobs,
            entries,
            definitions,
            may_be_outdated,
            doubts_key,
        })
    }

    /// Oldest first. Their blobs may be lost.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.entries.values().filter_map(|bytes| postcard::from_bytes(bytes).ok())
    }

    /// The names on a shelf with their bodies, oldest first. `None` stands for one that is lost.
    pub fn definitions(&self, shelf: Shelf) -> impl Iterator<Item = Option<(String, Bytes)>> {
        self.definitions.iter().filter(move |definition| definition.shelf == shelf).map(|definition| {
            let name = String::from_utf8(self.blob(definition.name).ok()?.into()).ok()?;
            Some((name, self.blob(definition.body).ok()?))
        })
    }

    /// A stale record can name a slot that has since gone to another blob.
    pub fn holds(&self, part: &Part) -> bool {
        self.blob(part.blob)
            .is_ok_and(|bytes| bytes.len() == part.size as usize && !self.blobs.is_label(part.blob, &bytes))
    }

    pub fn blob(&self, id: BlobId) -> Result<Bytes> {
        self.blobs.open(&self.pages, id)
    }
}
