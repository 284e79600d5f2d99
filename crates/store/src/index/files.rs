//! The index's files: writing, opening, checking and removing them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::sealed_file::{SealedFile, Sealer};
use super::segment::Segment;
use super::writer::SegmentWriter;
use crate::disk::Disk;
use crate::error::Result;
use crate::log::SegmentRecord;
use crate::sealing::{Seed, Vault, random};

const FILE_PREFIX: &str = "index-";

/// The segments that are open, and those that were found damaged.
pub(crate) struct Index {
    disk: Arc<dyn Disk>,
    vault: Arc<Vault>,
    open: Mutex<HashMap<u64, Arc<Segment>>>,
    /// A segment has been read since this was last cleared.
    pub was_used: AtomicBool,
    damaged: Mutex<HashSet<u64>>,
    /// To be built again. Searches use them until then.
    outdated: Mutex<HashSet<u64>>,
}

fn file_name(name: u64) -> String {
    format!("{FILE_PREFIX}{name:016x}")
}

fn segment_name(file: &str) -> Option<u64> {
    u64::from_str_radix(file.strip_prefix(FILE_PREFIX)?, 16).ok()
}

pub(crate) fn is_index_file(file: &str) -> bool {
    segment_name(file).is_some()
}

impl Index {
    pub fn new(disk: Arc<dyn Disk>, vault: Arc<Vault>) -> Self {
        Self {
            disk,
            vault,
            open: Mutex::default(),
            was_used: AtomicBool::new(false),
            damaged: Mutex::default(),
            outdated: Mutex::default(),
        }
    }

    /// Until the caller stores the seed that this returns, the file is only noise.
    pub fn create(&self, name: u64) -> Result<(SegmentWriter, Seed)> {
        let seed = random();
        let file = self.disk.create(&file_name(name))?;
        Ok((SegmentWriter::new(Sealer::new(file, self.vault.keys.cipher(&seed)))?, seed))
    }

    fn sealed_file(&self, record: &SegmentRecord) -> Result<SealedFile> {
        let file = self.disk.open(&file_name(record.name))?;
        SealedFile::open(file, self.vault.cipher_of(record.slot)?)
    }

    pub fn segment(&self, record: &SegmentRecord) -> Result<Arc<Segment>> {
        self.was_used.store(true, Ordering::Relaxed);
        if let Some(segment) = self.open.lock().get(&record.name) {
            return Ok(segment.clone());
        }
        let segment = Arc::new(Segment::open(self.sealed_file(record)?)?);
        self.open.lock().insert(record.name, segment.clone());
        Ok(segment)
    }

    pub fn close_all(&self) {
        self.open.lock().clear();
    }

    pub fn opens(&self, record: &SegmentRecord) -> bool {
        self.sealed_file(record).is_ok()
    }

    /// Reads the whole file.
    pub fn is_intact(&self, record: &SegmentRecord) -> bool {
        self.sealed_file(record).and_then(|file| file.check()).is_ok()
    }

    pub fn report_damage(&self, record: &SegmentRecord) {
        self.damaged.lock().insert(record.name);
    }

    pub fn damaged(&self) -> HashSet<u64> {
        self.damaged.lock().clone()
    }

    pub fn clear_damage(&self, dropped: &HashSet<u64>) {
        self.damaged.lock().retain(|name| !dropped.contains(name));
    }

    pub fn outdate(&self, record: &SegmentRecord) {
        self.outdated.lock().insert(record.name);
    }

    pub fn outdated(&self) -> HashSet<u64> {
        self.outdated.lock().clone()
    }

    pub fn remove_all_but(&self, kept: &HashSet<u64>) -> Result<()> {
        self.outdated.lock().retain(|name| kept.contains(name));
        self.open.lock().retain(|name, _| kept.contains(name));
        for file in self.disk.list()? {
            let is_stray = segment_name(&file).is_some_and(|name| !kept.contains(&name));
            // Its key is gone already, so a file that is still open elsewhere can wait.
            if is_stray && let Err(error) = self.disk.remove(&file) {
                tracing::debug!("{file} stays for now: {error}");
            }
        }
        Ok(())
    }
}
