//! Devices, the connections between them and a mailbox, all moved one step at a time.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use cliplog_protocol::Result;

use super::mailbox::FlakyMailbox;
use crate::device::{Device, Stored, Via};
use crate::group::{DeviceId, Group, Refusal};
use crate::mailbox::Visitor;
use crate::memory::{Data, MemoryReplica};
use crate::merge::Head;
use crate::outbox::Outbox;
use crate::replica::Replica;

pub struct Computer {
    pub history: Arc<MemoryReplica>,
    pub device: Device,
    visitor: Visitor,
}

/// One direction of a connection.
struct Pipe {
    ends: (DeviceId, DeviceId),
    outbox: Outbox,
    letters: VecDeque<Vec<u8>>,
    /// A card has come the other way.
    is_ready: bool,
}

pub struct World {
    pub computers: Vec<Computer>,
    pub mailbox: FlakyMailbox,
    pub time: Arc<AtomicI64>,
    pipes: BTreeMap<(usize, usize), Pipe>,
}

impl World {
    /// Each pairs with the one before it, and has heard of no later one.
    pub fn paired(histories: Vec<Data>) -> Self {
        let time = Arc::new(AtomicI64::new(1_780_000_000_000_000));
        let mut computers: Vec<Computer> = Vec::new();
        for (place, mut data) in histories.into_iter().enumerate() {
            // None is noted before the first pairing.
            data.changes.clear();
            let history = Arc::new(MemoryReplica::new(data, time.clone()));
            let group = Group::new(format!("computer {place}"), Head::default(), history.now());
            let device = Device::new(history.clone(), group).unwrap();
            if let Some(Computer { device: inviter, .. }) = computers.last() {
                for (one, other) in [(&device, inviter), (inviter, &device)] {
                    let (roster, voucher) =
                        other.look(|group| (group.roster.clone(), group.key.vouch_for(one.id())));
                    one.change(|group| {
                        group.merge_roster(&roster);
                        group.add_voucher(voucher);
                    });
                    one.save().unwrap();
                }
            }
            computers.push(Computer { history, device, visitor: Visitor::default() });
        }
        Self { computers, mailbox: FlakyMailbox::default(), time, pipes: BTreeMap::new() }
    }

    /// With only what it had saved.
    pub fn restart(&mut self, place: usize) {
        let history = self.computers[place].history.clone();
        history.writes_left.store(i64::MAX, Ordering::Relaxed);
        let Ok(Stored::Member(group)) = Stored::load(&*history) else { panic!("it has lost its group") };
        let device = Device::new(history.clone(), *group).unwrap();
        self.computers[place] = Computer { history, device, visitor: Visitor::default() };
        self.pipes.retain(|&(from, to), _| from != place && to != place);
    }

    /// A daemon whose write has failed was killed there.
    fn survive<T>(&mut self, place: usize, outcome: Result<T>) -> Option<T> {
        if self.computers[place].history.writes_left.load(Ordering::Relaxed) < 0 {
            self.restart(place);
            return None;
        }
        Some(outcome.unwrap_or_else(|error| panic!("{error}")))
    }

    pub fn cut(&mut self, one: usize, other: usize) {
        self.pipes.retain(|&pair, _| pair != (one, other) && pair != (other, one));
    }

    pub fn cut_all(&mut self) {
        self.pipes.clear();
    }

    fn connect(&mut self, one: usize, other: usize) {
        let ids = |from: usize, to: usize| (self.computers[from].device.id(), self.computers[to].device.id());
        if self.pipes.get(&(one, other)).is_some_and(|pipe| pipe.ends == ids(one, other)) {
            return;
        }
        for (from, to) in [(one, other), (other, one)] {
            let ends = ids(from, to);
            self.pipes.insert(
                (from, to),
                Pipe { ends, outbox: Outbox::new(ends.1), letters: VecDeque::new(), is_ready: false },
            );
        }
    }

    /// Says whether there was anything to send.
    pub fn send(&mut self, from: usize, to: usize) -> bool {
        self.connect(from, to);
        let pipe = self.pipes.get_mut(&(from, to)).unwrap();
        let next = pipe.outbox.next(&self.computers[from].device, pipe.is_ready);
        let Some(letter) = self.survive(from, next).flatten() else { return false };
        self.pipes.get_mut(&(from, to)).unwrap().letters.push_back(letter);
        true
    }

    pub fn deliver(&mut self, from: usize, to: usize) {
        self.connect(from, to);
        let pipe = self.pipes.get_mut(&(from, to)).unwrap();
        let Some(letter) = pipe.letters.pop_front() else { return };
        let received = self.computers[to].device.receive(letter, Via::Network(pipe.ends.0));
        match self.survive(to, received) {
            Some(Ok(())) => self.pipes.get_mut(&(to, from)).unwrap().is_ready = true,
            Some(Err(Refusal::Forked)) | None => {}
            Some(Err(_)) => self.cut(from, to),
        }
    }

    /// Until neither has more to say. One that is refused would go on for ever.
    pub fn talk(&mut self, one: usize, other: usize) {
        for _ in 0..12 {
            let mut has_spoken = false;
            for (from, to) in [(one, other), (other, one)] {
                has_spoken |= self.send(from, to)
                    | self.pipes.get(&(from, to)).is_some_and(|pipe| !pipe.letters.is_empty());
                self.deliver(from, to);
            }
            if !has_spoken {
                return;
            }
        }
    }

    pub fn visit_mailbox(&mut self, place: usize) {
        let Computer { device, visitor, .. } = &mut self.computers[place];
        let visited = visitor.visit(device, &self.mailbox, &[]);
        self.survive(place, visited.or_else(|error| if error.is_disk_full() { Ok(()) } else { Err(error) }));
    }

    pub fn maintain(&mut self, place: usize) {
        let device = &self.computers[place].device;
        let maintained = device.catch_up().and_then(|()| device.maintain()).and_then(|()| device.save());
        self.survive(place, maintained);
    }

    pub fn restore(&mut self, place: usize, backup: Data) {
        *self.computers[place].history.data.lock() = backup;
        self.restart(place);
    }

    /// Either carrier alone must be enough.
    pub fn heal(&mut self, by_mailbox: bool) {
        let count = self.computers.len();
        self.mailbox.trouble.take();
        self.cut_all();
        self.computers
            .iter()
            .for_each(|computer| computer.history.writes_left.store(i64::MAX, Ordering::Relaxed));
        let heads = |world: &Self| {
            Vec::from_iter(
                world
                    .computers
                    .iter()
                    .map(|computer| (computer.device.id(), computer.device.head().unwrap())),
            )
        };
        let mut quiet_rounds = 0;
        for _ in 0..30 {
            let before = heads(self);
            for one in 0..count {
                if by_mailbox {
                    self.visit_mailbox(one)
                } else {
                    (0..one).for_each(|other| self.talk(one, other))
                }
            }
            quiet_rounds = if heads(self) == before { quiet_rounds + 1 } else { 0 };
            if quiet_rounds == 3 {
                return;
            }
        }
    }
}
