//! Blobs: compressed where that is smaller, then sealed.

use std::cell::RefCell;

use bytes::Bytes;
use cliplog_formats::REPRESENTATION_LIMIT;
use redb::ReadableTable;
use zstd::bulk::{Compressor, Decompressor};

use crate::keys::{Cipher, Role, TAG_LEN};
use crate::{BlobId, Error, Mode, Reader, Result};

const PLAIN: u8 = 0;
const ZSTD: u8 = 1;
/// Below this, zstd's framing outweighs what it saves.
const WORTH_COMPRESSING: usize = 128;
const DAMAGED: Error = Error::Damaged("a blob does not open");

thread_local! {
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

pub(crate) fn seal(bytes: &[u8], cipher: &Cipher, compressor: &mut Compressor) -> Result<Vec<u8>> {
    let compressed = (bytes.len() >= WORTH_COMPRESSING).then(|| compressor.compress(bytes)).transpose()?;
    let (mut sealed, packing) = match compressed.filter(|compressed| compressed.len() < bytes.len()) {
        Some(compressed) => (compressed, ZSTD),
        None => (bytes.to_vec(), PLAIN),
    };
    sealed.reserve_exact(1 + TAG_LEN);
    sealed.push(packing);
    cipher.seal(0, &mut sealed, 0);
    Ok(sealed)
}

impl<M: Mode> Reader<'_, M> {
    pub fn blob(&self, id: BlobId) -> Result<Bytes> {
        let mut bytes = self.tables.blobs.get(id.0)?.ok_or(DAMAGED)?.value().to_vec();
        let cipher = self.store.keys.cipher(&self.store.slots.read(id.0)?.1);
        let len = cipher.open(0, &mut bytes, 0).ok_or(DAMAGED)?;
        bytes.truncate(len);
        match bytes.pop() {
            Some(PLAIN) => Ok(bytes.into()),
            Some(ZSTD) => {
                let size = zstd::zstd_safe::get_frame_content_size(&bytes).ok().flatten().ok_or(DAMAGED)?;
                let size = (size as usize).min(REPRESENTATION_LIMIT);
                let plain = DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(&bytes, size));
                plain.map(Bytes::from).or(Err(DAMAGED))
            }
            _ => Err(DAMAGED),
        }
    }

    /// A name or a recognised text. One that is damaged costs only itself.
    pub fn label(&self, id: BlobId) -> Option<String> {
        String::from_utf8(self.blob(id).ok()?.into()).ok()
    }

    pub(crate) fn find_blob(&self, role: Role, bytes: &[u8]) -> Result<Option<BlobId>> {
        for slot in self.store.slots.find(&self.store.keys.address(role, bytes))? {
            if self.tables.blobs.get(slot)?.is_some() {
                return Ok(Some(BlobId(slot)));
            }
        }
        Ok(None)
    }
}
