//! Finding blobs in any page. One that opens is right, as its seal proves; a forgotten one has no key.

use std::collections::HashMap;

use bytes::Bytes;

use super::pages::{Pages, Span, Widths};
use crate::error::Result;
use crate::log::{BlobId, chunk_key};
use crate::sealing::{DAMAGED_BLOB, Role, TAG_LEN, Vault};

const BLOBS: Widths = Widths { key: Some(4), value: None };
const CHUNKS: Widths = Widths { key: Some(8), value: None };

pub(super) struct Blobs {
    vault: Vault,
    /// By [`chunk_key`], with 0 for the blob itself. Freed pages hold older copies, and blobs that once
    /// had the same slot.
    candidates: HashMap<u64, Vec<Span>>,
}

impl Blobs {
    pub fn new(vault: Vault) -> Self {
        Self { vault, candidates: HashMap::new() }
    }

    pub fn gather(&mut self, pages: &Pages, offset: u64) {
        for (slot, span) in rows_of(pages, offset, BLOBS) {
            self.candidates.entry(chunk_key(slot as u32, 0)).or_default().push(span);
        }
        // Events and entries have these widths too. Chunks stand one or two to a leaf.
        let chunks = rows_of(pages, offset, CHUNKS);
        if chunks.len() <= 2 || chunks.iter().any(|&(key, _)| key > u32::MAX.into()) {
            for (key, span) in chunks {
                self.candidates.entry(key).or_default().push(span);
            }
        }
    }

    /// Whether `bytes`, as opened from a blob, were stored as a name or the like, and not as a copy.
    pub fn is_label(&self, BlobId(slot): BlobId, bytes: &[u8]) -> bool {
        self.vault
            .slots
            .read(slot)
            .is_ok_and(|(address, _)| address == self.vault.keys.address(Role::Label, bytes))
    }

    pub fn open(&self, pages: &Pages, BlobId(slot): BlobId) -> Result<Bytes> {
        let candidates = |number| {
            let spans = self.candidates.get(&chunk_key(slot, number)).into_iter().flatten();
            spans.map(|span| pages.read(span))
        };
        let open = |sealed| self.vault.open(slot, sealed, |number| Ok(candidates(number))).ok();
        candidates(0).find_map(open).ok_or(DAMAGED_BLOB)
    }
}

/// The rows that could hold something sealed.
fn rows_of(pages: &Pages, offset: u64, widths: Widths) -> Vec<(u64, Span)> {
    let rows = pages.leaf(offset, widths).unwrap_or_default();
    let keys = pages.keys(&rows);
    // Other tables' leaves can be read with these widths too, but their keys then do not rise.
    let falls = keys.windows(2).filter(|pair| pair[0] >= pair[1]).count();
    if falls > 1 + keys.len() / 4 {
        return Vec::new();
    }
    let is_plausible = |value: &Span| value.end > value.start + TAG_LEN as u64 && value.end <= pages.len;
    keys.into_iter()
        .zip(rows.into_iter().map(|row| row.value))
        .filter(|(_, value)| is_plausible(value))
        .collect()
}
