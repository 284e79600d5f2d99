//! One member of a group: it writes letters and takes them. Its carriers only move the bytes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering};

use cliplog_protocol::model::Mailbox;
use cliplog_protocol::time::Micros;
use cliplog_protocol::{Error, Reason, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::codec::{decode, encode, random_number};
use crate::group::{Card, Content, DeviceId, Envelope, Group, Letter, Refusal};
use crate::merge::{self, Context, Head, Heard, Lane, Load};
use crate::replica::{Replica, read};
use crate::skew::Skew;

/// The most that is read from a device that is not known yet.
pub const CARD_LIMIT: usize = 128 << 10;
/// It has room for the largest entry.
pub const PARCEL_LIMIT: usize = 160 << 20;
const STATE_VERSION: u8 = 1;
/// The items that one transaction notices, so that recording never waits for long.
const STEP: usize = 2000;
/// More records than this at once are a backlog.
const A_FEW: usize = 10;

/// What a device keeps between runs.
#[derive(Serialize, Deserialize)]
pub enum Stored {
    Alone(Alone),
    Member(Box<Group>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Alone {
    pub mailbox: Option<Mailbox>,
    /// The name of the device that told it of its removal.
    pub removal_told_by: Option<String>,
}

impl Stored {
    pub fn load(replica: &dyn Replica) -> Result<Self> {
        match replica.load_state()?.as_deref() {
            None => Ok(Self::Alone(Alone::default())),
            Some([STATE_VERSION, rest @ ..]) => decode(rest),
            Some(_) => {
                Err(Error::new(Reason::StorageFailed, "Sync was set up by a newer cliplog.", "Upgrade."))
            }
        }
    }

    pub fn save(&self, replica: &dyn Replica) -> Result<()> {
        replica.save_state(&[&[STATE_VERSION], &encode(self)[..]].concat())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Via {
    /// From this device, by the connection's own proof.
    Network(DeviceId),
    Mailbox,
}

/// The inner error is the letter's fault, and the outer one this device's.
pub type Received = Result<std::result::Result<(), Refusal>>;

pub struct Parcel {
    pub bytes: Vec<u8>,
    pub lane: Lane,
    pub span: std::ops::Range<u64>,
    /// Each with the number of the key that it is sealed to.
    pub recipients: BTreeMap<DeviceId, u64>,
}

pub struct Device {
    pub replica: Arc<dyn Replica>,
    group: Mutex<Group>,
    prefix: u64,
    /// What was copied before the last pairing is a backlog, however young.
    paired_at: AtomicI64,
    cards_written: AtomicU64,
    letters_taken: AtomicU64,
    /// Locked while the group is saved. It holds what stands in its place once this device is out of it.
    saving: Mutex<Option<Alone>>,
    is_out: AtomicBool,
    is_unsaved: AtomicBool,
    /// Keys, members or runs have changed, of which no other device may learn before they are saved.
    must_save: AtomicBool,
    /// Why letters from a member are refused.
    refusals: Mutex<BTreeMap<DeviceId, Refusal>>,
}

impl Device {
    pub fn new(replica: Arc<dyn Replica>, mut group: Group) -> Result<Self> {
        group.lineage.begin_run(head_of(&*replica)?);
        replica.set_name(group.name());
        Ok(Self {
            replica,
            group: Mutex::new(group),
            prefix: random_number(),
            paired_at: AtomicI64::new(Micros::MIN),
            cards_written: AtomicU64::new(0),
            letters_taken: AtomicU64::new(0),
            saving: Mutex::default(),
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

    fn save_if(&self, is_due: &AtomicBool) -> Result<()> {
        let alone = self.saving.lock();
        if alone.is_some() || !is_due.load(Ordering::SeqCst) {
            return Ok(());
        }
        let mark =
            |is_due| [&self.is_unsaved, &self.must_save].map(|flag| flag.store(is_due, Ordering::SeqCst));
        let group = self.look(|group| {
            mark(false);
            group.has_ever_paired().then(|| group.clone())
        });
        let Some(group) = group else { return Ok(()) };
        Stored::Member(group.into()).save(&*self.replica).inspect_err(|_| _ = mark(true))
    }

    /// Erases its keys. It writes and takes no letter from then on.
    pub fn drop_out(&self, removal_told_by: Option<DeviceId>) -> Result<()> {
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

    fn context(&self) -> Context {
        Context { writer: self.id().writer(), prefix: self.prefix, now: self.replica.now() }
    }

    /// Returns once all that was done here is in the streams.
    pub fn catch_up(&self) -> Result<()> {
        if self.is_out() || !self.look(Group::has_ever_paired) {
            return Ok(());
        }
        if !self.replica.is_tracking()? {
            self.replica.write(&mut |target| merge::sweep_again(target))?;
            self.replica.set_tracking(true)?;
        }
        while !read(&*self.replica, |source| merge::is_caught_up(source))? {
            self.replica.write(&mut |target| merge::catch_up(target, self.context(), STEP))?;
        }
        Ok(())
    }

    /// Renews keys, and lets go of devices that have left.
    pub fn tend(&self) -> Result<()> {
        let (head, now) = (self.head()?, self.replica.now());
        let mut group = self.group.lock();
        if group.has_ever_paired() && group.tend(head, now) {
            self.must_save.store(true, Ordering::SeqCst);
            self.is_unsaved.store(true, Ordering::SeqCst);
        }
        Ok(())
    }

    fn letter(&self, group: &Group, head: Head, content: Content) -> Letter {
        Letter { lineage: group.lineage.clone(), head, sent_at: self.replica.now(), content }
    }

    fn release<T>(&self, letter: T) -> Result<T> {
        self.save_if(&self.must_save)?;
        if self.is_out() { Err(Error::not_allowed("This device no longer syncs.")) } else { Ok(letter) }
    }

    /// Also gives what it says.
    pub fn card(&self, to: &[DeviceId], damaged: Vec<String>) -> Result<(Vec<u8>, Card)> {
        let head = self.head()?;
        let group = self.group.lock();
        let card = group.card(to, damaged);
        let number = self.cards_written.fetch_add(1, Ordering::SeqCst);
        let bytes = group.seal_card(&self.letter(&group, head, Content::Card(number, card.clone())), to);
        drop(group);
        self.release((bytes, card))
    }

    /// The most urgent of what any of `readers` lacks, for all of them that lack it.
    /// Each comes with what it has, or has been sent.
    pub fn parcel(&self, readers: &[(DeviceId, Heard)]) -> Result<Option<Parcel>> {
        let (mut load, head, to) = loop {
            if self.is_out() {
                return Ok(None);
            }
            self.catch_up()?;
            match read(&*self.replica, |source| next_load(source, readers))? {
                None => return Ok(None),
                Some((load, ..)) if load.span.is_empty() => {}
                Some(next) => break next,
            }
        };
        self.treat_backlog(&mut load);
        let (lane, span) = (load.lane, load.span.clone());
        let (letter, key, to) = self.look(|group| {
            (self.letter(group, head, Content::Parcel(load)), group.key.clone(), group.parcel_recipients(&to))
        });
        let bytes = Envelope::seal(&letter, &key, &to, Vec::new(), Vec::new());
        let recipients = to.iter().map(|to| (to.id, to.key_number)).collect();
        self.release(Some(Parcel { bytes, lane, span, recipients }))
    }

    pub fn note_pairing(&self) {
        self.paired_at.store(self.replica.now(), Ordering::SeqCst);
    }

    /// A backlog sets no clipboard, and is not evicted before all of it is there.
    fn treat_backlog(&self, load: &mut Load) {
        let since_pairing = self.replica.now().saturating_sub(self.paired_at.load(Ordering::SeqCst));
        for entry in load.entries() {
            entry.age.take_if(|age| *age > since_pairing.saturating_abs());
        }
        if load.records.len() > A_FEW {
            self.replica.hold_limits();
        }
    }

    pub fn receive(&self, bytes: Vec<u8>, via: Via) -> Received {
        let now = self.replica.now();
        let envelope = match self.check(bytes, via) {
            Ok(envelope) => envelope,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let (from, own_id) = (envelope.header.from, self.id());
        if envelope.header.removed.contains(&own_id) {
            self.drop_out(Some(from))?;
        }
        let key = self.look(|group| group.key_for(&envelope)).filter(|_| !self.is_out());
        let Some(letter) = key.and_then(|key| envelope.open::<Letter>(own_id, &key)) else {
            return Ok(Err(Refusal::NotForThisDevice));
        };
        if from == own_id {
            return self.check_own_letter(&letter).map(|()| Err(Refusal::NotForThisDevice));
        }
        let taken = self.take(from, letter, via, now)?;
        match taken {
            Ok(()) => {
                self.letters_taken.fetch_add(1, Ordering::SeqCst);
                self.refusals.lock().remove(&from);
            }
            Err(Refusal::Forked) => self.note_refusal(from, Refusal::Forked),
            Err(_) => {}
        }
        Ok(taken)
    }

    fn check(&self, bytes: Vec<u8>, via: Via) -> std::result::Result<Envelope, Refusal> {
        let envelope = Envelope::verify(bytes)?;
        if matches!(via, Via::Network(remote) if remote != envelope.header.from) {
            return Err(Refusal::Stranger);
        }
        self.look(|group| group.check_sender(&envelope))?;
        Ok(envelope)
    }

    fn take(&self, from: DeviceId, letter: Letter, via: Via, now: Micros) -> Received {
        if let Content::Card(_, card) = &letter.content {
            self.take_news_of_the_group(card)?;
        }
        let followed = self.note(|group| {
            let peer = group.peers.get_mut(&from).ok_or(Refusal::Stranger)?;
            let is_latest = peer.follow(&letter)?;
            if via == Via::Mailbox {
                let written_at = letter.sent_at.saturating_add(peer.offset).min(now);
                peer.last_heard = peer.last_heard.max(is_latest.then_some(written_at));
                return Ok(Skew::in_mailbox(letter.sent_at, now, peer.offset));
            }
            peer.last_heard = Some(now);
            // A card is small, and so has not been long on its way.
            if let Content::Card(..) = letter.content {
                peer.offset = now.saturating_sub(letter.sent_at);
            }
            Ok(Skew::on_network(letter.sent_at, now, peer.offset))
        });
        let Letter { lineage, head, content, .. } = letter;
        match (followed, content) {
            (Err(refusal), _) => Ok(Err(refusal)),
            (Ok(_), Content::Card(number, card)) => {
                self.note(|group| group.take_card(from, (lineage.point(head), number), card));
                Ok(Ok(()))
            }
            (Ok(skew), Content::Parcel(load)) => self.take_parcel(from, head, load, skew),
        }
    }

    fn take_news_of_the_group(&self, card: &Card) -> Result<()> {
        let head = self.head()?;
        self.part_from_its_past_if(|group| group.is_disowned_by(card, head))?;
        let has_news = self.look(|group| {
            let mut merged = group.roster.clone();
            merged.merge(&card.roster, group.id());
            merged != group.roster || group.rival_in(&card.roster).is_some()
        });
        if has_news {
            self.change(|group| group.merge_roster(&card.roster));
        }
        self.save_if(&self.must_save)
    }

    fn check_own_letter(&self, letter: &Letter) -> Result<()> {
        let (id, head, point) = (self.id(), self.head()?, letter.lineage.point(letter.head));
        self.part_from_its_past_if(|group| group.id() == id && !group.lineage.has_passed(point, head))
    }

    /// A backup or a clone goes on as a new device.
    fn part_from_its_past_if(&self, is_a_copy: impl Fn(&Group) -> bool) -> Result<()> {
        if !self.look(&is_a_copy) {
            return Ok(());
        }
        tracing::warn!("this history is a backup or a clone, and goes on as a new device");
        let (head, now) = (self.head()?, self.replica.now());
        self.change(|group| {
            if is_a_copy(group) {
                *group = group.successor(head, now);
            }
        });
        self.save()
    }

    fn take_parcel(&self, from: DeviceId, head: Head, mut load: Load, skew: Skew) -> Received {
        let Some(heard) = self.look(|group| Some(group.peers.get(&from)?.heard.clone())) else {
            return Ok(Err(Refusal::Stranger));
        };
        let (lane, span) = (load.lane, load.span.clone());
        if span.end > head[lane] {
            return Ok(Err(Refusal::Damaged));
        }
        if heard[lane].covers(&span) {
            return Ok(Ok(()));
        }
        let mut lanes_before = Lane::ALL.into_iter().take_while(|&before| before != lane);
        if lanes_before.any(|before| !heard[before].covers(&(0..head[before]))) {
            return Ok(Err(Refusal::Early));
        }
        if !load.records.is_empty() || !load.tombstones.is_empty() {
            self.catch_up()?;
            skew.correct(&mut load);
            self.treat_backlog(&mut load);
            let mut load = Some(load);
            self.replica.write(&mut |target| {
                load.take().map_or(Ok(()), |load| merge::take(target, load, from.writer(), self.context()))
            })?;
        }
        self.note(|group| group.peers.get_mut(&from).map(|peer| peer.heard[lane].add(span)));
        Ok(Ok(()))
    }
}

pub fn head_of(replica: &dyn Replica) -> Result<Head> {
    read(replica, |source| Ok(merge::counters(source)?.head))
}

/// With the head that it was read at, and the readers that lack it.
fn next_load(
    source: &dyn merge::Source,
    readers: &[(DeviceId, Heard)],
) -> Result<Option<(Load, Head, Vec<DeviceId>)>> {
    let head = merge::counters(source)?.head;
    let newest_gap =
        |lane: Lane| readers.iter().find_map(|(_, has)| Some((lane, has[lane].gaps(head[lane]).pop()?)));
    let Some((lane, gap)) = Lane::ALL.into_iter().find_map(newest_gap) else { return Ok(None) };
    let lacking = readers.iter().filter(|(_, has)| !has[lane].covers(&gap));
    let to = Vec::from_iter(lacking.map(|&(id, _)| id));
    let only_reader = (to.len() == 1).then(|| to[0].writer());
    Ok(Some((merge::collect(source, lane, gap, only_reader)?, head, to)))
}
