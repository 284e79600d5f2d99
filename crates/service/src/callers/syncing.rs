//! Sync's link to the history and the clipboard.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cliplog_protocol::model::{EntryId, SyncCommand, SyncStatus};
use cliplog_protocol::time::Micros;
use cliplog_protocol::{Error, Result};
use cliplog_sync::merge::{Source, Target};
use cliplog_sync::{Network, Node, Replica};

use super::caller::Owner;
use super::joined::Joined;
use crate::history::MergeEffects;
use crate::policy::{Arrival, View};
use crate::retry::until_uninterrupted;
use crate::timing::duration_between;

/// The service, as sync may use it.
pub(crate) struct ServiceReplica(pub Arc<Joined>);

impl Joined {
    pub fn start_sync(self: &Arc<Self>) {
        *self.sync.lock() = Some(Node::open(Arc::new(ServiceReplica(self.clone()))));
    }

    pub fn stop_sync(&self) {
        let node = self.sync.lock().take();
        if let Some(node) = node {
            node.stop();
        }
    }

    fn node(&self) -> Result<Arc<Node>> {
        self.sync.lock().clone().ok_or_else(|| Error::storage("the daemon is stopping"))
    }

    fn update_clipboard(&self, MergeEffects { fresh, revised, .. }: MergeEffects) {
        self.pass_on_erasures();
        if !self.history.policy().config.sync.clipboard {
            return;
        }
        if let Some((id, at)) = fresh {
            let age = duration_between(at, self.history.now());
            let Some(copied_at) = Instant::now().checked_sub(age) else { return };
            self.with_entry(id, |entry| self.clipboard.follow(entry, id, copied_at));
        } else if let Some((_, id)) = self.clipboard.current_entry().filter(|(_, id)| revised.contains(id)) {
            self.with_entry(id, |entry| self.clipboard.renew(entry, id));
        }
    }

    fn with_entry(&self, id: EntryId, serve: impl FnOnce(Arrival) -> Result<()>) {
        let restored = self.history.restore(&View::owner(self.history.policy()), id);
        if let Err(error) = restored.and_then(|(entry, _)| serve(entry)) {
            tracing::debug!("the clipboard did not follow another device's: {error}");
        }
    }
}

impl Replica for ServiceReplica {
    fn now(&self) -> Micros {
        self.0.history.now()
    }

    fn network(&self) -> Network {
        let sync = &self.0.history.policy().config.sync;
        Network {
            listen: sync.listen,
            discovery: sync.discovery,
            relay: sync.relay.clone().map(|relay| relay.0),
        }
    }

    fn read(&self, work: &mut dyn FnMut(&dyn Source) -> Result<()>) -> Result<()> {
        self.0.history.read_for_sync(work)
    }

    fn write(&self, work: &mut dyn FnMut(&mut dyn Target) -> Result<()>) -> Result<()> {
        let effects = self.0.history.merge_for_sync(work)?;
        self.0.update_clipboard(effects);
        Ok(())
    }

    fn load_state(&self) -> Result<Option<Vec<u8>>> {
        until_uninterrupted(|| self.0.history.sync_state())
    }

    fn save_state(&self, state: &[u8]) -> Result<()> {
        self.0.history.save_sync_state(state)
    }

    fn is_tracking(&self) -> Result<bool> {
        self.0.history.is_tracking()
    }

    fn set_tracking(&self, is_on: bool) -> Result<()> {
        self.0.history.set_tracking(is_on)
    }

    fn set_name(&self, name: &str) {
        self.0.history.devices.set_own_name(name);
    }

    fn hold_limits(&self) {
        self.0.history.hold_limits_for_merge();
    }

    fn release_limits(&self) {
        self.0.history.release_limits_after_merge();
    }

    fn change_count(&self) -> u64 {
        self.0.history.signals.sync.count()
    }

    fn await_change(&self, seen: u64, timeout: Duration) {
        self.0.history.signals.sync.wait(seen, Some(timeout));
    }

    fn wake(&self) {
        self.0.history.signals.sync.raise();
    }
}

impl Owner {
    pub fn sync(&self, command: SyncCommand, is_cancelled: &dyn Fn() -> bool) -> Result<SyncStatus> {
        self.parts.catch_up();
        self.parts.node()?.obey(command, is_cancelled)
    }

    pub(super) fn sync_status(&self) -> Result<SyncStatus> {
        self.parts.node().map_or(Ok(SyncStatus::default()), |node| node.status())
    }
}
