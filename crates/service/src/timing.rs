//! Arithmetic on times and timeouts.

use std::time::Duration;

use cliplog_protocol::time::Micros;

/// Zero where `end` is not after `start`.
pub(crate) fn duration_between(start: Micros, end: Micros) -> Duration {
    Duration::from_micros(end.saturating_sub(start).max(0).unsigned_abs())
}

/// Where `None` stands for never.
pub(crate) fn earliest<T: Ord>(one: Option<T>, other: Option<T>) -> Option<T> {
    one.into_iter().chain(other).min()
}
