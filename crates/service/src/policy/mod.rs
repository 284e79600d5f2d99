//! The two decisions that the product's promises rest on. Nothing here does I/O or starts a thread.
//!
//! [`admit`] says what becomes of anything that comes in, and the history stores only its [`Verdict`].
//! A [`View`] makes everything that goes out, and the history answers only through one.

pub(crate) mod credentials;

pub(crate) mod addresses;

mod extensions;

mod fingerprints;

mod in_force;

mod screening;

mod view;

mod permissions;

mod verdict;

mod firing;

mod admit;

pub(crate) use admit::admit;
pub(crate) use fingerprints::Fingerprints;
pub(crate) use in_force::Policy;
pub(crate) use screening::{Labels, Privacy, app_names};
pub(crate) use verdict::{Arrival, Facts, Source, Verdict};
pub(crate) use view::{
    About, Counts, EntryState, Head, LONG_ENTRY, Listed, LiveCopy, LiveFacts, Seen, SeenPreview, Totals,
    View, index_key, needs_preview,
};
