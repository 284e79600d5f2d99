//! The devices that share a history: who they are, what each has heard, and how they write to each other.

mod keys;

mod lineage;

mod roster;

mod envelope;

mod letter;

mod peer;

mod state;

mod sealing;

mod rotation;

pub(crate) use envelope::Envelope;
pub use envelope::Refusal;
pub use keys::DeviceId;
pub(crate) use keys::Voucher;
#[cfg(feature = "fuzzing")]
pub(crate) use keys::{SIGNATURE_LEN, SigningKey};
pub(crate) use letter::{Card, Content, Letter};
pub(crate) use lineage::Lineage;
pub(crate) use peer::{Peer, Posted};
pub(crate) use roster::{Addresses, Roster, check_name};
pub(crate) use state::Group;
