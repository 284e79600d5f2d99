//! The limits that are in force, which lag behind the settings while those would erase much.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cliplog_protocol::model::EntryId;
use cliplog_store::Retention;

use crate::settings::Config;

/// An import that is silent for this long has been given up.
const IMPORT_TIMEOUT: Duration = Duration::from_secs(60);
/// A merge from another device does not say that it has ended, and its parts come quickly.
const MERGE_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Limits {
    /// `None` in a history that has never noted any.
    pub in_force: Option<Retention>,
    /// The settings as they were last judged.
    pub judged: Option<Arc<Config>>,
    pub import: Option<Import>,
    /// The last oversized entry that was evicted.
    pub evicted_oversized: Option<(EntryId, u64)>,
}

/// An import under way. Nothing is evicted until it is known what all of it would push out.
pub(super) struct Import {
    /// It comes in more than one call.
    pub has_parts: bool,
    /// It comes from another device.
    pub is_merge: bool,
    pub entries_before: u64,
    pub last_id_before: EntryId,
    pub last_part_at: Instant,
}

impl Import {
    pub fn timeout(&self) -> Duration {
        if self.is_merge { MERGE_TIMEOUT } else { IMPORT_TIMEOUT }
    }

    pub fn is_under_way(&self) -> bool {
        self.last_part_at.elapsed() < self.timeout()
    }
}

impl Limits {
    pub fn new(in_force: Option<Retention>) -> Self {
        Self { in_force, judged: None, import: None, evicted_oversized: None }
    }

    pub fn in_force(&self) -> Retention {
        self.in_force.unwrap_or(Retention::UNLIMITED)
    }

    /// Says whether they differ from those before.
    pub fn put_in_force(&mut self, limits: Retention) -> bool {
        let before = self.in_force.replace(limits);
        before != Some(limits)
    }
}

/// One of the three limits, so that each can be judged alone.
#[derive(Clone, Copy)]
pub(super) enum LimitKind {
    Size,
    Entries,
    Age,
}

impl LimitKind {
    pub const ALL: [Self; 3] = [Self::Size, Self::Entries, Self::Age];

    /// `limits`, with this one as it is in `source`.
    pub fn copy(self, source: Retention, limits: Retention) -> Retention {
        match self {
            Self::Size => Retention { max_size: source.max_size, ..limits },
            Self::Entries => Retention { max_entries: source.max_entries, ..limits },
            Self::Age => Retention { max_age: source.max_age, ..limits },
        }
    }

    pub fn differs(self, one: Retention, other: Retention) -> bool {
        self.copy(one, other) != other
    }
}
