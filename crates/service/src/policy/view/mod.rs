//! The one view: how everything that is stored or live reads to the owner, and to a guest.
//!
//! Masking happens on reading, so a new pattern covers old entries, imports and edits alike.

mod audience;

mod content;

mod ids;

mod values;

mod previews;

mod entries;

mod variables;

mod rules;

mod events;

mod counts;

mod live;

pub(crate) use audience::View;
pub(crate) use content::Seen;
pub(crate) use counts::{Counts, Totals};
pub(crate) use entries::Listed;
pub(crate) use events::About;
pub(crate) use ids::index_key;
pub(crate) use live::{EntryState, LiveCopy, LiveFacts};
pub(crate) use previews::{Head, LONG_ENTRY, SeenPreview, needs_preview};
pub(super) use rules::holds_mask;
