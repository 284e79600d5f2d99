//! Starting a backend's threads, and surviving their panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, Result};

/// Runs a backend's loop of events. One that panics has lost its connection like one that ends.
pub(crate) fn run_until_lost(watch: impl FnOnce() -> Error) -> Error {
    catch_unwind(AssertUnwindSafe(watch))
        .unwrap_or(Error::Unavailable("watching the clipboard failed".into()))
}

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let spawned = std::thread::Builder::new().name(name.into()).spawn(work);
    spawned.map(drop).map_err(|error| Error::Unavailable(format!("cannot start a thread: {error}")))
}
