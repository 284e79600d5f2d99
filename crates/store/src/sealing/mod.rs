//! Encryption. Every blob and index file has a key of its own, so that erasing the key erases it.

mod keys;
mod slots;
mod vault;

pub use keys::MasterKey;
pub(crate) use keys::{Cipher, Keys, Role, Seed, TAG_LEN, random};
pub(crate) use slots::{Slot, Slots};
pub(crate) use vault::{DAMAGED_BLOB, Vault};
