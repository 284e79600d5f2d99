//! What the history owns, and its one way to make a change.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Duration;

use cliplog_protocol::Result;
use cliplog_protocol::model::{PasteQueue, QueueChange};
use cliplog_protocol::time::Micros;
use cliplog_store::{Actor, Batch, EntryId, MasterKey, Store};
use parking_lot::Mutex;

use super::activity::Activity;
use super::definitions::{load_preferences, load_rules};
use super::devices::Devices;
use super::limits::Limits;
use super::log_notes::PendingReads;
use super::paste_queue::PasteQueueState;
use super::policies::Policies;
use super::queue::RecorderQueue;
use super::recent::RecentFaces;
use super::strikes::Strikes;
use crate::policy::Policy;
use crate::rules::RuleSet;
use crate::settings::ConfigFile;
use crate::signal::Signal;

/// The store and what is kept in memory beside it. Each file of this folder adds the methods for one job.
pub(crate) struct History {
    pub(super) store: Store,
    pub(super) policies: Policies,
    pub(super) queue: RecorderQueue,
    pub(super) paste_queue: Mutex<PasteQueueState>,
    /// Locked from judging the limits until what they evict is gone.
    pub(super) limits: Mutex<Limits>,
    pub(super) reads: PendingReads,
    /// The message to the clipboard: these entries are gone.
    pub(super) erased: Mutex<Vec<EntryId>>,
    /// An index build would then keep the freed pages from being used again.
    pub(super) is_erasing_on_full_disk: AtomicBool,
    pub(super) waiting_calls: AtomicUsize,
    pub(super) wanted_previews: Mutex<BTreeSet<EntryId>>,
    /// The weight of the vectors that were kept since the index was last asked to take them in.
    pub(super) loose_vectors: AtomicU64,
    pub(super) is_packing_due: AtomicBool,
    pub(super) recent: RecentFaces,
    pub activity: Activity,
    pub devices: Devices,
    pub strikes: Strikes,
    closed: Signal,
    pub signals: Signals,
}

/// All are raised once more when the history closes.
#[derive(Default)]
pub(crate) struct Signals {
    /// The history or the config has changed.
    pub changed: Signal,
    /// There may be something to index or to log.
    pub indexing: Signal,
    /// The history or the embedding model has changed.
    pub embedding: Signal,
    pub erased: Signal,
    /// As `changed`, and sync raises it for itself.
    pub sync: Signal,
}

impl History {
    pub(super) fn new(
        store: Store,
        master: &MasterKey,
        config: ConfigFile,
        strikes: Strikes,
    ) -> Result<Self> {
        let snapshot = store.snapshot()?;
        let rules = load_rules(&snapshot, &RuleSet::default())?;
        let preferences = load_preferences(&snapshot)?;
        let limits = Limits::new(snapshot.limits_in_force()?);
        drop(snapshot);
        let id_key = master.derive("cliplog 1 representation id");
        let policy = Policy::new(config.current(), rules, preferences, &id_key);
        Ok(Self {
            store,
            policies: Policies::new(config, policy),
            queue: RecorderQueue::default(),
            paste_queue: Mutex::default(),
            limits: Mutex::new(limits),
            reads: PendingReads::default(),
            erased: Mutex::default(),
            is_erasing_on_full_disk: AtomicBool::new(false),
            waiting_calls: AtomicUsize::new(0),
            wanted_previews: Mutex::default(),
            loose_vectors: AtomicU64::new(0),
            is_packing_due: AtomicBool::new(false),
            recent: RecentFaces::default(),
            activity: Activity::default(),
            devices: Devices::new(master),
            strikes,
            closed: Signal::default(),
            signals: Signals::default(),
        })
    }

    /// Takes no more copies, and tells every thread that waits. The recorder first writes what it has.
    pub fn close(&self) {
        self.closed.raise();
        self.queue.close();
        self.strikes.clear_work_under_way();
        self.signal_change();
        self.signals.erased.raise();
        self.activity.woken.raise();
    }

    pub fn is_closing(&self) -> bool {
        self.closed.count() > 0
    }

    /// Returns early where the history closes.
    pub fn sleep(&self, time: Duration) {
        self.closed.wait(0, Some(time));
    }

    pub fn now(&self) -> Micros {
        self.store.now()
    }

    pub fn policy(&self) -> Arc<Policy> {
        let (policy, has_changed) = self.policies.current();
        if has_changed {
            self.signal_change();
        }
        policy
    }

    pub fn change_queue(&self, change: QueueChange) -> Result<PasteQueue> {
        let mut queue = self.paste_queue.lock();
        // Taken under the lock, it knows every entry that has joined.
        let snapshot = self.store.snapshot()?;
        queue.change(change, self.now(), |id| !matches!(snapshot.entry(id), Ok(None)))
    }

    /// Runs `work` in one durable transaction.
    pub(super) fn change<T>(&self, actor: Actor, work: impl FnOnce(&mut Batch) -> Result<T>) -> Result<T> {
        let value = self.store.write(|batch| {
            batch.act_as(actor);
            work(batch)
        })?;
        self.signal_change();
        Ok(value)
    }

    /// Counts a call as activity only if it used a cache, so that a polling status bar lets the caches go.
    pub fn note_caches(&self) {
        let has_used_index = self.store.take_index_use();
        let has_used_recent = self.recent.take_use();
        if has_used_index || has_used_recent {
            self.activity.note();
        }
    }

    pub fn drop_caches(&self) {
        self.policy().drop_caches();
        self.recent.clear();
        if let Err(error) = self.store.drop_caches() {
            tracing::warn!("the history did not open again, and the next use tries anew: {error}");
        }
    }

    pub(super) fn signal_change(&self) {
        // What was erased must not stay in memory.
        self.recent.clear();
        self.activity.note();
        self.signals.changed.raise();
        self.signals.indexing.raise();
        self.signals.embedding.raise();
        self.signals.sync.raise();
    }
}
