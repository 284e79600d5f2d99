//! Letting capture and callers go first.

/// Only Linux gives a thread a priority of its own. Processes that it starts inherit it.
pub(super) fn yield_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::nice(10) {
        tracing::debug!("the priority stays as it is: {error}");
    }
}
