//! What sync needs of the daemon.

use std::net::SocketAddr;
use std::time::Duration;

use cliplog_protocol::Result;
use cliplog_protocol::time::Micros;

use crate::merge::{Source, Target};

/// The clipboard follows a copy that is younger than this.
pub const FRESH_FOR: Micros = 10_000_000;

#[derive(Clone, PartialEq)]
pub struct Network {
    pub listen: SocketAddr,
    pub discovery: bool,
    pub relay: Option<String>,
}

/// One device's history.
pub trait Replica: Send + Sync {
    fn now(&self) -> Micros;
    fn network(&self) -> Network;
    fn read(&self, work: &mut dyn FnMut(&dyn Source) -> Result<()>) -> Result<()>;
    /// All of `work` is durable on return, or none of it.
    fn write(&self, work: &mut dyn FnMut(&mut dyn Target) -> Result<()>) -> Result<()>;

    /// What was last saved. It holds keys, so it is kept sealed, and what it replaces is erased.
    fn load_state(&self) -> Result<Option<Vec<u8>>>;
    fn save_state(&self, state: &[u8]) -> Result<()>;

    /// Whether every change is noted for [`Target::take_change`]. Erasures are, once that has been on.
    fn is_tracking(&self) -> Result<bool>;
    fn set_tracking(&self, is_on: bool) -> Result<()>;
    fn set_name(&self, name: &str);

    /// Much is on its way, so the limits should not yet evict what has still to be sent.
    fn hold_limits(&self);
    fn release_limits(&self);

    /// Rises with each change to the history or its settings, and with each [`Self::wake`].
    fn change_count(&self) -> u64;
    fn await_change(&self, seen: u64, timeout: Duration);
    fn wake(&self);
}

/// As [`Replica::read`], with a result.
pub(crate) fn read<T>(replica: &dyn Replica, mut work: impl FnMut(&dyn Source) -> Result<T>) -> Result<T> {
    let mut value = None;
    replica.read(&mut |source| {
        value = Some(work(source)?);
        Ok(())
    })?;
    Ok(value.expect("a replica does the work that it is given"))
}

/// As [`Replica::write`], for work that can be done only once.
pub(crate) fn write(replica: &dyn Replica, work: impl FnOnce(&mut dyn Target) -> Result<()>) -> Result<()> {
    let mut work = Some(work);
    replica.write(&mut |target| work.take().map_or(Ok(()), |work| work(target)))
}
