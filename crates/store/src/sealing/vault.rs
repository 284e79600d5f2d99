//! Blobs: compressed where that is smaller, then sealed. A large one is sealed in chunks, so that reading
//! it takes no more memory than it has bytes.

use std::cell::RefCell;
use std::io::Write;

use bytes::Bytes;
use cliplog_formats::REPRESENTATION_LIMIT;
use serde::{Deserialize, Serialize};
use zstd::bulk::{Compressor, Decompressor};
use zstd::stream::write::Decoder;

use super::keys::{Cipher, Keys, Seed, TAG_LEN};
use super::slots::{Slot, Slots};
use crate::error::{Error, Result};

const PLAIN: u8 = 0;
const ZSTD: u8 = 1;
/// Set where the blob holds only a [`Head`], and its bytes are in chunks.
const CHUNKED: u8 = 2;
/// With its tag and redb's header, a chunk fills a page of 64 KiB.
const CHUNK_SIZE: usize = (64 << 10) - 64;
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

#[derive(Serialize, Deserialize)]
struct Head {
    size: usize,
    chunks: u32,
}

impl Vault {
    pub fn cipher_of(&self, slot: Slot) -> Result<Cipher> {
        let (_, seed) = self.slots.read(slot)?;
        Ok(self.keys.cipher(&seed))
    }

    /// For one object that is erased as soon as any of these slots is.
    pub fn cipher_of_all(&self, slots: impl Iterator<Item = Slot>, salt: &Seed) -> Result<Cipher> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(salt);
        for slot in slots {
            let (_, seed) = self.slots.read(slot)?;
            hasher.update(&seed);
        }
        let mut seed = Seed::default();
        hasher.finalize_xof().fill(&mut seed);
        Ok(self.keys.cipher(&seed))
    }

    /// `store_chunk` is given each chunk of a large blob, with its number.
    pub fn seal(
        &self,
        bytes: &[u8],
        seed: &Seed,
        compressor: &mut Compressor,
        mut store_chunk: impl FnMut(u32, &[u8]) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let is_worth_it = bytes.len() >= WORTH_COMPRESSING;
        let compressed = is_worth_it.then(|| compressor.compress(bytes)).transpose()?;
        let (packed, packing) = match &compressed {
            Some(compressed) if compressed.len() < bytes.len() => (&compressed[..], ZSTD),
            _ => (bytes, PLAIN),
        };
        let cipher = self.keys.cipher(seed);
        let mut sealed = Vec::with_capacity(packed.len().min(CHUNK_SIZE) + 1 + TAG_LEN);
        if packed.len() <= CHUNK_SIZE {
            sealed.extend_from_slice(packed);
            sealed.push(packing);
        } else {
            for (number, chunk) in (1..).zip(packed.chunks(CHUNK_SIZE)) {
                sealed.extend_from_slice(chunk);
                cipher.seal(number.into(), &mut sealed, 0);
                store_chunk(number, &sealed)?;
                sealed.clear();
            }
            sealed = postcard::to_stdvec(&Head {
                size: bytes.len(),
                chunks: packed.len().div_ceil(CHUNK_SIZE) as u32,
            })?;
            sealed.push(packing | CHUNKED);
        }
        cipher.seal(0, &mut sealed, 0);
        Ok(sealed)
    }

    /// `find_chunk` gives whatever may be the chunk of a number.
    pub fn open<Found: IntoIterator<Item = Vec<u8>>>(
        &self,
        slot: Slot,
        sealed: Vec<u8>,
        find_chunk: impl Fn(u32) -> Result<Found>,
    ) -> Result<Bytes> {
        let cipher = self.cipher_of(slot)?;
        let unseal = |number: u32, mut bytes: Vec<u8>| {
            let length = cipher.open(number.into(), &mut bytes, 0)?;
            bytes.truncate(length);
            Some(bytes)
        };
        let chunk = |number| {
            find_chunk(number)?.into_iter().find_map(|bytes| unseal(number, bytes)).ok_or(DAMAGED_BLOB)
        };
        let mut bytes = unseal(0, sealed).ok_or(DAMAGED_BLOB)?;
        match bytes.pop() {
            Some(PLAIN) => Ok(bytes.into()),
            Some(ZSTD) => decompress(&bytes).ok_or(DAMAGED_BLOB),
            Some(packing) if packing & CHUNKED != 0 => {
                join_chunks(&postcard::from_bytes(&bytes)?, packing, chunk)
            }
            _ => Err(DAMAGED_BLOB),
        }
    }
}

fn join_chunks(head: &Head, packing: u8, chunk: impl Fn(u32) -> Result<Vec<u8>>) -> Result<Bytes> {
    let mut whole = Vec::with_capacity(head.size.min(REPRESENTATION_LIMIT));
    let mut sink: Box<dyn Write> =
        if packing & ZSTD != 0 { Box::new(Decoder::new(&mut whole)?) } else { Box::new(&mut whole) };
    for number in 1..=head.chunks {
        sink.write_all(&chunk(number)?).or(Err(DAMAGED_BLOB))?;
    }
    sink.flush().or(Err(DAMAGED_BLOB))?;
    drop(sink);
    Ok(whole.into())
}

fn decompress(frame: &[u8]) -> Option<Bytes> {
    let size = zstd::zstd_safe::get_frame_content_size(frame).ok()??;
    let capacity = (size as usize).min(REPRESENTATION_LIMIT);
    let plain = DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(frame, capacity));
    plain.ok().map(Bytes::from)
}
