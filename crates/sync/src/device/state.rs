//! What a device owns, when that is saved, and keeping its streams up to date.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering};

use cliplog_protocol::Result;
use cliplog_protocol::time::Micros;
use parking_lot::Mutex;

use super::stored::{Alone, Stored};
use crate::codec::random_number;
use crate::group::{DeviceId, Group, Lineage, Refusal};
use crate::merge::{self, Context, Head, Payload, Progress};
use crate::replica::{Replica, read};

/// The items that one transaction notices, so that recording never waits for long.
const STEP_SIZE: usize = if cfg!(test) { 3 } else { 2000 };
/// More records than this at once are a backlog.
const BACKLOG_SIZE: usize = 10;

pub struct Device {
    pub replica: Arc<dyn Replica>,
    pub(super) group: Mutex<Group>,
    /// For the ids of the items that are made in this run.
    prefix: u64,
    /// What was copied before the last pairing is a backlog, however young.
    paired_at: AtomicI64,
    pub(super) cards_written: AtomicU64,
    pub(super) letters_taken: AtomicU64,
    /// Locked while the group is saved. It holds what stands in its place once this device is out of it.
    saving: Mutex<Option<Alone>>,
    /// Locked while tracking starts. A second sweep would send older entries before the newest.
    starting: Mutex<()>,
    is_out: AtomicBool,
    is_unsaved: AtomicBool,
    /// Keys, members or runs have changed, of which no other device may learn before they are saved.
    pub(super) must_save: AtomicBool,
    /// Why letters from a member are refused.
    pub(super) refusals: Mutex<BTreeMap<DeviceId, Refusal>>,
}

impl Device {
    pub fn new(replica: Arc<dyn Replica>, mut group: Group) -> Result<Self> {
        let counters = read(&*replica, |source| merge::counters(source))?;
        group.lineage.begin_run(counters.head);
        // This may be a backup, and the numbers that it had reserved may have been sent since.
        if !counters.reserved.is_empty() {
            replica.write(&mut |target| merge::sweep_again(target))?;
        }
        recall_moments(&*replica, &mut group)?;
        replica.set_name(group.name());
        Ok(Self {
            replica,
            group: Mutex::new(group),
            prefix: random_number(),
            paired_at: AtomicI64::new(Micros::MIN),
            cards_written: AtomicU64::new(0),
            letters_taken: AtomicU64::new(0),
            saving: Mutex::default(),
            starting: Mutex::default(),
            is_out: AtomicBool::new(false),
            is_unsaved: AtomicBool::new(true),
            must_save: AtomicBool::new(true),
            refusals: Mutex::default(),
        })
    }

    pub fn look<T>(&self, look: impl FnOnce(&Group) -> T) -> T {
        look(&self.group.lock())
    }

    /// For progress, which is saved in a while. Where it is lost, something is sent twice.
    pub fn note<T>(&self, change: impl FnOnce(&mut Group) -> T) -> T {
        let value = change(&mut self.group.lock());
        self.is_unsaved.store(true, Ordering::SeqCst);
        self.replica.wake();
        value
    }

    /// For what must be saved before the next letter leaves.
    pub fn change<T>(&self, change: impl FnOnce(&mut Group) -> T) -> T {
        self.note(|group| {
            self.must_save.store(true, Ordering::SeqCst);
            let value = change(group);
            self.replica.set_name(group.name());
            value
        })
    }

    pub fn id(&self) -> DeviceId {
        self.look(Group::id)
    }

    pub fn peers(&self) -> Vec<DeviceId> {
        self.look(|group| group.peers.keys().copied().collect())
    }

    pub fn head(&self) -> Result<Head> {
        head_of(&*self.replica)
    }

    pub fn letters_taken(&self) -> u64 {
        self.letters_taken.load(Ordering::SeqCst)
    }

    pub fn refusal_of(&self, peer: DeviceId) -> Option<Refusal> {
        self.refusals.lock().get(&peer).copied()
    }

    pub fn note_refusal(&self, peer: DeviceId, refusal: Refusal) {
        if self.look(|group| group.peers.contains_key(&peer)) {
            self.refusals.lock().insert(peer, refusal);
        }
    }

    pub fn is_unsaved(&self) -> bool {
        self.is_unsaved.load(Ordering::SeqCst)
    }

    pub fn save(&self) -> Result<()> {
        self.save_if(&self.is_unsaved)
    }

    pub(super) fn save_if(&self, is_due: &AtomicBool) -> Result<()> {
        let alone = self.saving.lock();
        if alone.is_some() || !is_due.load(Ordering::SeqCst) {
            return Ok(());
        }
        let group = self.look(|group| {
            self.set_unsaved(false);
            group.has_ever_paired().then(|| group.clone())
        });
        let Some(group) = group else { return Ok(()) };
        Stored::Member(group.into()).save(&*self.replica).inspect_err(|_| self.set_unsaved(true))
    }

    fn set_unsaved(&self, is_unsaved: bool) {
        self.is_unsaved.store(is_unsaved, Ordering::SeqCst);
        self.must_save.store(is_unsaved, Ordering::SeqCst);
    }

    /// Erases its keys. It writes and takes no letter from then on.
    pub fn leave_group(&self, removal_told_by: Option<DeviceId>) -> Result<()> {
        let mut saved = self.saving.lock();
        let name = self.look(|group| group.roster.name_of(removal_told_by?).filter(|_| !group.is_leaving));
        let alone = Alone { mailbox: None, removal_told_by: name };
        if saved.is_none() {
            Stored::Alone(alone.clone()).save(&*self.replica)?;
            *saved = Some(alone);
            self.is_out.store(true, Ordering::SeqCst);
        }
        self.replica.wake();
        self.replica.set_tracking(false)
    }

    pub fn is_out(&self) -> bool {
        self.is_out.load(Ordering::SeqCst)
    }

    pub(super) fn context(&self) -> Context {
        Context { writer: self.id().writer(), prefix: self.prefix, now: self.replica.now() }
    }

    /// Returns once all that was done here is in the streams.
    pub fn catch_up(&self) -> Result<()> {
        self.advance_to(Progress::CaughtUp)
    }

    /// Returns once the newest can be sent, which in a long history is much sooner.
    pub fn number_changes(&self) -> Result<()> {
        self.advance_to(Progress::Numbered)
    }

    fn advance_to(&self, goal: Progress) -> Result<()> {
        if self.is_out() || !self.look(Group::has_ever_paired) {
            return Ok(());
        }
        self.start_tracking()?;
        while read(&*self.replica, |source| merge::progress(source))? < goal {
            self.advance()?;
        }
        Ok(())
    }

    fn start_tracking(&self) -> Result<()> {
        let _one_at_a_time = self.starting.lock();
        if self.replica.is_tracking()? {
            return Ok(());
        }
        self.replica.write(&mut |target| merge::sweep_again(target))?;
        self.replica.set_tracking(true)
    }

    pub(super) fn advance(&self) -> Result<()> {
        self.replica.write(&mut |target| merge::catch_up(target, self.context(), STEP_SIZE))
    }

    /// Removes devices that have left, and rotates the key.
    pub fn maintain(&self) -> Result<()> {
        let (head, now) = (self.head()?, self.replica.now());
        let mut group = self.group.lock();
        if !group.has_ever_paired() {
            return Ok(());
        }
        let has_removed = group.remove_leavers();
        let has_rotated = group.rotate_key(head, now);
        if has_removed || has_rotated {
            self.set_unsaved(true);
        }
        Ok(())
    }

    pub fn note_pairing(&self) {
        self.paired_at.store(self.replica.now(), Ordering::SeqCst);
    }

    /// A backlog sets no clipboard, and is not evicted before all of it is there.
    pub(super) fn handle_backlog(&self, payload: &mut Payload) {
        let paired_at = self.paired_at.load(Ordering::SeqCst);
        // The clock may have been set back since.
        let has_paired = paired_at <= self.replica.now();
        for entry in payload.entries() {
            entry.fresh_at.take_if(|at| has_paired && *at < paired_at);
        }
        if payload.records.len() > BACKLOG_SIZE {
            self.replica.hold_limits();
        }
    }
}

/// The group is saved late, and so may know less of a peer than the history does.
fn recall_moments(replica: &dyn Replica, group: &mut Group) -> Result<()> {
    for (id, peer) in &mut group.peers {
        let moment: Option<(Lineage, Head)> = read(replica, |source| merge::moment_of(source, id.writer()))?;
        if let Some((lineage, head)) = moment {
            _ = peer.follow(&lineage, head);
        }
    }
    Ok(())
}

pub fn head_of(replica: &dyn Replica) -> Result<Head> {
    read(replica, |source| Ok(merge::counters(source)?.head))
}
