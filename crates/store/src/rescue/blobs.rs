//! Finding blobs in any page. One that opens is right, as its seal proves; a forgotten one has no key.

use std::collections::HashMap;

use bytes::Bytes;

use super::pages::{Pages, Shape, Span};
use crate::error::Result;
use crate::log::BlobId;
use crate::sealing::{DAMAGED_BLOB, TAG_LEN, Vault};

const SHAPE: Shape = Shape { key: Some(4), value: None };

pub(super) struct Blobs {
    vault: Vault,
    /// Freed pages hold older copies, and blobs that once had the same slot.
    candidates: HashMap<u32, Vec<Span>>,
}

impl Blobs {
    pub fn new(vault: Vault) -> Self {
        Self { vault, candidates: HashMap::new() }
    }

    pub fn gather(&mut self, pages: &Pages, offset: u64) {
        let Some(rows) = pages.leaf(offset, SHAPE) else { return };
        let slots = pages.keys(&rows);
        // Other tables' leaves read as this shape too, but not as rising keys.
        let falls = slots.windows(2).filter(|pair| pair[0] >= pair[1]).count();
        if falls > 1 + slots.len() / 4 {
            return;
        }
        for (slot, row) in slots.into_iter().zip(rows) {
            if row.value.end > row.value.start + TAG_LEN as u64 && row.value.end <= pages.len {
                self.candidates.entry(slot as u32).or_default().push(row.value);
            }
        }
    }

    pub fn open(&self, pages: &Pages, BlobId(slot): BlobId) -> Result<Bytes> {
        let mut candidates = self.candidates.get(&slot).into_iter().flatten();
        candidates.find_map(|span| self.vault.open(slot, pages.read(span)).ok()).ok_or(DAMAGED_BLOB)
    }
}
