//! What the commands and the picker share: the link to the daemon, and the steps that both take.

mod link;

mod editing;

mod values;

pub use editing::edit;
pub use link::{Link, NO_DAEMON, connect, unreachable, up_to_date};
pub use values::value_of;
