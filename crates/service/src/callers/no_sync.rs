//! What a build without sync has in its place.

use cliplog_protocol::model::{SyncCommand, SyncStatus};
use cliplog_protocol::{Error, Reason, Result};

use super::caller::Owner;
use super::joined::Joined;

impl Joined {
    pub fn start_sync(&self) {}

    pub fn stop_sync(&self) {}
}

impl Owner {
    pub fn sync(&self, _: SyncCommand, _: &dyn Fn() -> bool) -> Result<SyncStatus> {
        Err(Error::new(Reason::NotAllowed, "This build has no sync.", "Build with the feature `sync`."))
    }

    pub(super) fn sync_status(&self) -> Result<SyncStatus> {
        Ok(SyncStatus::default())
    }
}
