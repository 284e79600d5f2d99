//! What the commands and the picker share: the link to the daemon, and the steps that both take.

mod link;

mod editing;

pub use editing::edit;
pub use link::{Link, NO_DAEMON, unreachable, version_problem};
