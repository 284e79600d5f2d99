//! Bytes, for what is stored and what is sent.

use cliplog_protocol::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("it is plain data")
}

/// For what this device has stored.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|_| Error::damaged("what sync has stored is damaged"))
}

/// The simulation seeds it, so that a seed gives one run.
#[cfg(test)]
pub fn random<const N: usize>() -> [u8; N] {
    std::array::from_fn(|_| fastrand::u8(..))
}

#[cfg(not(test))]
pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a random number generator");
    bytes
}

pub fn random_number() -> u64 {
    u64::from_le_bytes(random())
}
