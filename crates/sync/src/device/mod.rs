//! One member of a group: it writes letters and takes them. Its carriers only move the bytes.

mod stored;

mod state;

mod writing;

mod taking;

pub use state::{Device, head_of};
pub use stored::{Alone, Stored};
pub use taking::{CARD_LIMIT, PARCEL_LIMIT, Via};
