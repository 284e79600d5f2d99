//! The hybrid clock that orders events: it follows the wall clock, and never steps back.

use std::sync::Arc;

use parking_lot::Mutex;

/// Microseconds since the Unix epoch.
pub type Micros = i64;

/// Tells the time of day, which may jump either way.
pub type WallClock = Arc<dyn Fn() -> Micros + Send + Sync>;

pub fn now() -> Micros {
    jiff::Timestamp::now().as_microsecond()
}

pub(crate) struct Clock {
    wall: WallClock,
    state: Mutex<State>,
}

struct State {
    last: Micros,
    /// The mark that stands while a batch runs, whose events are not committed yet.
    frozen_mark: Option<Micros>,
}

/// One moment, by both clocks.
pub(crate) struct Tick {
    pub order: Micros,
    pub wall: Micros,
}

impl Clock {
    pub fn new(wall: WallClock, last: Micros) -> Self {
        Self { wall, state: Mutex::new(State { last, frozen_mark: None }) }
    }

    pub fn wall(&self) -> Micros {
        (self.wall)()
    }

    /// A time that all committed events are at or before, and all events to come are after.
    pub fn mark(&self) -> Micros {
        let mut state = self.state.lock();
        if let Some(mark) = state.frozen_mark {
            return mark;
        }
        state.last = state.last.max(self.wall());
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
        let wall = self.wall();
        let mut state = self.state.lock();
        state.last = wall.max(state.last + 1);
        Tick { order: state.last, wall }
    }
}
