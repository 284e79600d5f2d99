//! The hybrid clock that orders events: it follows the wall clock, and never steps back.
//!
//! It also notes where the wall clock has jumped, so that a jump makes nothing older.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

/// Microseconds since the Unix epoch.
pub type Micros = i64;

/// Tells the time of day, which may jump either way.
pub type WallClock = Arc<dyn Fn() -> Micros + Send + Sync>;

/// Tells the time since some moment. Nobody can set it.
pub type SteadyClock = Arc<dyn Fn() -> Micros + Send + Sync>;

pub(crate) const SECOND: Micros = 1_000_000;
const DAY: Micros = 24 * 3600 * SECOND;
const SMALLEST_JUMP: Micros = 10 * SECOND;
/// Between two runs a jump looks like time with the machine off. Past this, it is taken for a jump.
const LONGEST_DOWNTIME: Micros = 7 * DAY;
/// An entry with an expiry is meant to go, so for it a gap this long still counts as time.
const LONGEST_DOWNTIME_FOR_EXPIRY: Micros = 90 * DAY;
const JUMP_LIMIT: usize = 64;

pub fn now() -> Micros {
    jiff::Timestamp::now().as_microsecond()
}

pub(crate) fn steady_clock() -> SteadyClock {
    let start = Instant::now();
    Arc::new(move || start.elapsed().as_micros() as Micros)
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Jump {
    /// The last place in the order before it.
    after: Micros,
    /// Negative where the clock went back.
    size: Micros,
    /// It fell between two runs, so the machine may only have been off for long.
    may_be_downtime: bool,
}

/// The time now, with all that is known of how the wall clock got here.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub now: Micros,
    /// The most by which the order has been ahead of the wall clock.
    pub greatest_lead: Micros,
    /// Oldest first.
    jumps: Vec<Jump>,
}

impl Moment {
    /// On a clock that has never jumped.
    pub fn at(now: Micros) -> Self {
        Self { now, ..Self::default() }
    }

    /// The sum of the jumps since a place in the order.
    pub(crate) fn jumped_since(&self, order: Micros) -> Micros {
        let later = self.jumps.iter().filter(|jump| jump.after >= order);
        later.fold(0, |sum, jump| sum.saturating_add(jump.size))
    }

    /// The same, less what may have been time with the machine off.
    pub(crate) fn surely_jumped_since(&self, order: Micros) -> Micros {
        let later = self.jumps.iter().filter(|jump| jump.after >= order && !jump.may_be_downtime);
        later.fold(0, |sum, jump| sum.saturating_add(jump.size))
    }

    /// The lowest value that [`Self::surely_jumped_since`] has.
    pub(crate) fn furthest_back(&self) -> Micros {
        self.jumps.iter().map(|jump| self.surely_jumped_since(jump.after)).fold(0, Micros::min)
    }
}

pub(crate) struct Clock {
    wall: WallClock,
    steady: SteadyClock,
    state: Mutex<State>,
}

struct State {
    /// The last place in the order that was given out.
    last: Micros,
    /// The mark that stands while a batch runs, whose events are not committed yet.
    frozen_mark: Option<Micros>,
    /// The last reading of each clock.
    moment: Moment,
    steady: Micros,
    /// The size of the latest jump in this run.
    latest_jump: Option<Micros>,
}

/// A new event's place in the order, and its time of day.
pub(crate) struct Tick {
    pub order: Micros,
    pub wall: Micros,
}

impl State {
    fn note_jump(&mut self, size: Micros, may_be_downtime: bool) {
        self.latest_jump = Some(size);
        let jumps = &mut self.moment.jumps;
        jumps.push(Jump { after: self.last, size, may_be_downtime });
        if jumps.len() > JUMP_LIMIT {
            // Joining two may make an entry younger, and never older.
            let oldest = jumps.remove(0);
            jumps[0].size = jumps[0].size.saturating_add(oldest.size.max(0));
            jumps[0].may_be_downtime = false;
        }
    }
}

impl Clock {
    /// `last` is the last event's place in the order, and `saved` the moment of the last commit.
    pub fn new(wall: WallClock, steady: SteadyClock, last: Micros, saved: Option<Moment>) -> Self {
        let now = wall();
        let is_new_store = last == 0;
        let moment = saved.unwrap_or(Moment::at(if is_new_store { now } else { last }));
        let downtime = now.saturating_sub(moment.now);
        let mut state = State {
            last,
            frozen_mark: None,
            moment: Moment { now, ..moment },
            steady: steady(),
            latest_jump: None,
        };
        if !is_new_store && !(-SMALLEST_JUMP..=LONGEST_DOWNTIME).contains(&downtime) {
            state.note_jump(downtime, (0..=LONGEST_DOWNTIME_FOR_EXPIRY).contains(&downtime));
        }
        Self { wall, steady, state: Mutex::new(state) }
    }

    /// Reads both clocks. Where they have not kept step, the wall clock has jumped.
    fn read(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock();
        let now = (self.wall)();
        let steady = (self.steady)();
        let jump = now.saturating_sub(state.moment.now).saturating_sub(steady - state.steady);
        if jump.saturating_abs() > SMALLEST_JUMP {
            state.note_jump(jump, false);
        }
        state.moment.now = now;
        state.steady = steady;
        state
    }

    pub fn wall(&self) -> Micros {
        self.read().moment.now
    }

    pub fn moment(&self) -> Moment {
        self.read().moment.clone()
    }

    pub fn latest_jump(&self) -> Option<Micros> {
        self.read().latest_jump
    }

    /// Whether the clock has jumped or gone so far since `saved` that the next run would misjudge the time.
    pub fn needs_saving(&self, saved: &Moment) -> bool {
        let now = &self.read().moment;
        now.jumps != saved.jumps || now.now.saturating_sub(saved.now) > DAY
    }

    /// A time that all committed events are at or before, and all events to come are after.
    pub fn mark(&self) -> Micros {
        let mut state = self.read();
        if let Some(mark) = state.frozen_mark {
            return mark;
        }
        state.last = state.last.max(state.moment.now);
        state.last
    }

    pub fn freeze_mark(&self) {
        let mark = self.mark();
        self.state.lock().frozen_mark = Some(mark);
    }

    pub fn release_mark(&self) {
        self.state.lock().frozen_mark = None;
    }

    pub fn tick(&self) -> Tick {
        let mut state = self.read();
        let wall = state.moment.now;
        let order = wall.max(state.last + 1);
        state.last = order;
        state.moment.greatest_lead = state.moment.greatest_lead.max(order.saturating_sub(wall));
        Tick { order, wall }
    }
}
