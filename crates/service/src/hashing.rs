//! Hashes that fit in a number.

pub(crate) fn first_u64(hash: blake3::Hash) -> u64 {
    u64::from_le_bytes(hash.as_bytes().as_chunks().0[0])
}
