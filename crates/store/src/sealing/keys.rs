//! The master key, and the AES-256-GCM keys that come from it.

use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};

pub(crate) const TAG_LEN: usize = 16;

/// The random half of a blob's or an index file's key. Erasing it erases what it sealed.
pub(crate) type Seed = [u8; 16];
/// A keyed BLAKE3 hash of a blob.
pub(crate) type Address = [u8; 16];

#[derive(Clone, PartialEq, Eq)]
pub struct MasterKey([u8; 32]);

impl MasterKey {
    pub fn generate() -> Self {
        Self(random())
    }

    pub fn from_hex(digits: &str) -> Option<Self> {
        hex::FromHex::from_hex(digits.trim_start_matches('\u{feff}').trim()).ok().map(Self)
    }

    pub fn to_hex(&self) -> String {
        hex::encode(self.0)
    }

    /// A key for one purpose, which tells nothing of the others.
    pub fn derive(&self, purpose: &str) -> [u8; 32] {
        blake3::derive_key(purpose, &self.0)
    }
}

pub(crate) fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a random number generator");
    bytes
}

/// What a blob is for. Equal bytes in different roles are different blobs.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Copied,
    Label,
}

pub(crate) struct Keys {
    pub check: [u8; 32],
    copied: [u8; 32],
    label: [u8; 32],
    sealing: [u8; 32],
}

impl Keys {
    pub fn new(master: &MasterKey) -> Self {
        Self {
            check: master.derive("cliplog 1 key check"),
            copied: master.derive("cliplog 1 address of copied bytes"),
            label: master.derive("cliplog 1 address of a label"),
            sealing: master.derive("cliplog 1 sealing"),
        }
    }

    pub fn address(&self, role: Role, bytes: &[u8]) -> Address {
        let key = match role {
            Role::Copied => &self.copied,
            Role::Label => &self.label,
        };
        *blake3::keyed_hash(key, bytes).as_bytes().first_chunk().expect("a hash is longer than an address")
    }

    pub fn cipher(&self, seed: &Seed) -> Cipher {
        let key = UnboundKey::new(&AES_256_GCM, blake3::keyed_hash(&self.sealing, seed).as_bytes());
        Cipher(LessSafeKey::new(key.expect("a hash is as long as a key")))
    }
}

/// Seals one object, once. That is why a block's number is enough for its nonce.
pub(crate) struct Cipher(LessSafeKey);

impl Cipher {
    fn nonce(block: u64) -> Nonce {
        let mut nonce = [0; 12];
        nonce[..8].copy_from_slice(&block.to_le_bytes());
        Nonce::assume_unique_for_key(nonce)
    }

    /// Seals `buffer[from..]` in place, and appends the tag.
    pub fn seal(&self, block: u64, buffer: &mut Vec<u8>, from: usize) {
        let tag = self.0.seal_in_place_separate_tag(Self::nonce(block), Aad::empty(), &mut buffer[from..]);
        buffer.extend(tag.expect("a block is far under the cipher's limit").as_ref());
    }

    /// Opens `buffer[from..]` to the start of `buffer`, and returns its length.
    pub fn open(&self, block: u64, buffer: &mut [u8], from: usize) -> Option<usize> {
        self.0.open_within(Self::nonce(block), Aad::empty(), buffer, from..).ok().map(|plain| plain.len())
    }
}
