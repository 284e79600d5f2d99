//! What the commands and the picker share: the link to the daemon, and the steps that both take.

mod link;

mod editing;

mod masking;

pub use editing::edit;
pub use link::{Link, NO_DAEMON, version_problem};
pub use masking::{MASKING_ROOM, mask};
