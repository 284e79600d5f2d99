//! What both live tools refuse.

use cliplog_service::Error;

pub(super) fn no_history(argument: &str) -> Error {
    Error::invalid(argument, "this server has the live tools only, and reaches no history")
}
