//! What the commands and the picker share: the link to the daemon, and the steps that both take.

mod link;

mod editing;

mod values;

pub use editing::edit;
pub use link::{Link, NO_DAEMON, unreachable, version_problem};
pub use values::value_of;
