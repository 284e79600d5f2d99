//! The counts in the status.

use cliplog_protocol::model::RuleKind;
use cliplog_store::Entry;

use super::audience::View;

/// What the history holds in all.
pub(crate) struct Totals {
    pub entries: u64,
    pub hidden: u64,
    pub pinned: Vec<Entry>,
    /// How many variables this view has shown.
    pub shown_variables: usize,
}

/// What one audience can count.
pub(crate) struct Counts {
    pub entries: u64,
    pub pinned: usize,
    pub variables: usize,
    pub actions: usize,
    pub triggers: usize,
    pub abbreviations: usize,
}

impl View {
    pub fn counts(&self, totals: &Totals) -> Counts {
        let unseen = if self.is_guest() { totals.hidden } else { 0 };
        Counts {
            entries: totals.entries - unseen,
            pinned: totals.pinned.iter().filter(|entry| self.shows(entry)).count(),
            variables: totals.shown_variables,
            actions: self.rules(RuleKind::Action).len(),
            triggers: self.rules(RuleKind::Trigger).len(),
            abbreviations: self.rules(RuleKind::Abbreviation).len(),
        }
    }
}
