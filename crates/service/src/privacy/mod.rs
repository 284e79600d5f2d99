//! What is kept from guests, and what is not kept at all.

mod credentials;
mod fingerprints;
mod patterns;
mod view;

pub(crate) use credentials::{Credentials, UserPattern};
pub(crate) use fingerprints::Fingerprints;
pub(crate) use view::{Seen, View};
