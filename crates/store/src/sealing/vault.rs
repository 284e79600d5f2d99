//! Blobs: compressed where that is smaller, then sealed.

use std::cell::RefCell;

use bytes::Bytes;
use cliplog_formats::REPRESENTATION_LIMIT;
use zstd::bulk::{Compressor, Decompressor};

use super::keys::{Cipher, Keys, Seed, TAG_LEN};
use super::slots::{Slot, Slots};
use crate::error::{Error, Result};

const PLAIN: u8 = 0;
const ZSTD: u8 = 1;
/// Below this, zstd's framing outweighs what it saves.
const WORTH_COMPRESSING: usize = 128;
pub(crate) const DAMAGED_BLOB: Error = Error::Damaged("a blob does not open");

thread_local! {
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// The two halves of every key: what the master key gives, and the seeds in the slot file.
pub(crate) struct Vault {
    pub keys: Keys,
    pub slots: Slots,
}

impl Vault {
    pub fn cipher_of(&self, slot: Slot) -> Result<Cipher> {
        let (_, seed) = self.slots.read(slot)?;
        Ok(self.keys.cipher(&seed))
    }

    pub fn seal(&self, bytes: &[u8], seed: &Seed, compressor: &mut Compressor) -> Result<Vec<u8>> {
        let is_worth_it = bytes.len() >= WORTH_COMPRESSING;
        let compressed = is_worth_it.then(|| compressor.compress(bytes)).transpose()?;
        let (mut sealed, packing) = match compressed {
            Some(compressed) if compressed.len() < bytes.len() => (compressed, ZSTD),
            _ => (bytes.to_vec(), PLAIN),
        };
        sealed.reserve_exact(1 + TAG_LEN);
        sealed.push(packing);
        self.keys.cipher(seed).seal(0, &mut sealed, 0);
        Ok(sealed)
    }

    pub fn open(&self, slot: Slot, mut bytes: Vec<u8>) -> Result<Bytes> {
        let length = self.cipher_of(slot)?.open(0, &mut bytes, 0).ok_or(DAMAGED_BLOB)?;
        bytes.truncate(length);
        match bytes.pop() {
            Some(PLAIN) => Ok(bytes.into()),
            Some(ZSTD) => decompress(&bytes).ok_or(DAMAGED_BLOB),
            _ => Err(DAMAGED_BLOB),
        }
    }
}

fn decompress(frame: &[u8]) -> Option<Bytes> {
    let size = zstd::zstd_safe::get_frame_content_size(frame).ok()??;
    let capacity = (size as usize).min(REPRESENTATION_LIMIT);
    let plain = DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(frame, capacity));
    plain.ok().map(Bytes::from)
}
