//! The limits as the owner meets them: in `cliplog prune`, and in the status.

use std::time::Duration;

use bytesize::ByteSize;
use cliplog_protocol::Result;
use cliplog_protocol::model::{Limit, Pruning};
use cliplog_store::Retention;

use super::limits::LimitKind;
use super::state::History;
use crate::settings::Config;

const STATUS_TIMEOUT: Duration = Duration::from_secs(2);

impl History {
    /// What the settings would erase. With `erase` they all come in force, and it is erased.
    pub fn prune(&self, erase: bool) -> Result<Pruning> {
        let mut limits = self.limits.lock();
        self.judge_settings(&mut limits)?;
        let config = self.policy().config.clone();
        let wanted = config.retention();
        let snapshot = self.store.snapshot()?;
        let entries = snapshot.entry_count()?;
        let over_the_limits = snapshot.over_the_limits(&wanted, &self.store.moment(), usize::MAX)?.len();
        drop(snapshot);
        let mut erased = 0;
        if erase {
            limits.in_force = Some(wanted);
            erased = self.evict(&mut limits)?;
            // Only now is there room for this on a full disk.
            self.save_limits(wanted);
        }
        Ok(Pruning { limits: describe(&config, limits.in_force()), entries, over_the_limits, erased })
    }

    /// The limits that are set, and what the owner should know of them.
    pub fn limits_and_notes(&self) -> Result<(Vec<Limit>, Vec<String>)> {
        let config = self.policy().config.clone();
        // A status does not wait for a long eviction, during which the limits are in force.
        let Some(mut limits) = self.limits.try_lock_for(STATUS_TIMEOUT) else {
            return Ok((describe(&config, config.retention()), Vec::new()));
        };
        self.judge_settings(&mut limits)?;
        let in_force = limits.in_force();
        let described = describe(&config, in_force);
        let mut notes = Vec::from_iter(described.iter().filter(|limit| limit.waiting).map(waiting_note));
        let snapshot = self.store.snapshot()?;
        if let Some(id) = snapshot.newest()?
            && let Some(weight) = snapshot.oversized(&in_force, id)?
        {
            notes.push(format!(
                "Entry {id} is too large for max_size: with its index it takes {}. It goes first, at the next \
                 copy, unless you pin it.",
                ByteSize(weight)
            ));
        }
        if let Some((id, weight)) = limits.evicted_oversized {
            let size = ByteSize(weight);
            notes.push(format!(
                "Entry {id} was too large for max_size, at {size} with its index, and went first."
            ));
        }
        if in_force.max_entries.is_some_and(|most| snapshot.pinned_count().is_ok_and(|pins| pins >= most)) {
            notes.push("Pins fill max_entries, so only the newest copy is kept beside them.".into());
        }
        Ok((described, notes))
    }
}

fn describe(config: &Config, in_force: Retention) -> Vec<Limit> {
    let limit = |kind: LimitKind| {
        let (name, read_as) = match kind {
            LimitKind::Size => ("max_size", config.max_size.to_string()),
            LimitKind::Entries => ("max_entries", format!("{} entries", config.max_entries?)),
            LimitKind::Age => ("max_age", config.max_age.as_ref()?.in_words()),
        };
        Some(Limit { name: name.into(), read_as, waiting: kind.differs(config.retention(), in_force) })
    };
    LimitKind::ALL.into_iter().filter_map(limit).collect()
}

fn waiting_note(Limit { name, read_as, .. }: &Limit) -> String {
    let means_minutes = read_as.ends_with("minute") || read_as.ends_with("minutes");
    let hint = if means_minutes { " Write \"mo\" for months, or \"min\" for minutes." } else { "" };
    format!(
        "{name} is read as {read_as}, which would erase much of the history, so it erases nothing until \
         `cliplog prune --yes`.{hint}"
    )
}
