//! The limits on a history. The counters keep those that are in force.

use serde::{Deserialize, Serialize};

use crate::clock::Micros;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Retention {
    pub max_size: u64,
    pub max_entries: Option<u64>,
    pub max_age: Option<Micros>,
}

impl Retention {
    pub const UNLIMITED: Self = Self { max_size: u64::MAX, max_entries: None, max_age: None };
}
