//! Events.

use cliplog_protocol::model::{EntryId, Happening};
use cliplog_store::Entry;

use super::audience::View;
use crate::rules::StoredVariable;

/// What an event tells of, which decides who may know of it.
pub(crate) enum About<'a> {
    Clipboard,
    /// `None` where it is gone.
    Entry(Option<Box<Entry>>),
    /// This many entries were erased. The event names those that guests could see.
    Erasure(usize),
    /// A shared rule, or a variable that guests could see until it was removed.
    Name(String),
    Variable {
        name: String,
        stored: Option<StoredVariable>,
        is_hidden: &'a dyn Fn(EntryId) -> bool,
    },
    OwnerOnly,
}

impl View {
    /// `None` for what this audience may not know of.
    pub fn event(&self, mut happening: Happening, about: About) -> Option<Happening> {
        if !self.is_guest() {
            if let About::Erasure(count) = about
                && count > happening.entry_ids.len()
            {
                happening.detail = Some(format!("{count} in all"));
            }
            return Some(happening);
        }
        let is_shown = match about {
            About::Clipboard => true,
            About::Entry(entry) => entry.is_some_and(|entry| self.shows(&entry)),
            About::Erasure(_) => !happening.entry_ids.is_empty(),
            About::Name(name) => self.shows_name(&name),
            About::Variable { name, stored, is_hidden } => {
                stored.is_some_and(|stored| self.variable(&name, stored, is_hidden).is_some())
            }
            About::OwnerOnly => false,
        };
        is_shown.then_some(happening)
    }
}
