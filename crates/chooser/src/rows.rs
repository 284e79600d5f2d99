//! The entries that are listed, and which of them are selected and marked.

use cliplog_formats::Kind;
use cliplog_protocol::Pattern;
use cliplog_protocol::model::{EntryId, Search, Summary};

use crate::fetching::Fetched;

/// An image cannot be masked, so one that most likely shows a credential is drawn only once it is revealed.
pub fn shows_picture(entry: &Summary, is_revealed: bool) -> bool {
    let is_private = entry.hidden || entry.masked;
    entry.kind == Kind::Image && (is_revealed || !is_private)
}

pub struct Rows {
    entries: Vec<Summary>,
    /// It may be past the end while rows are on their way.
    selected: usize,
    /// In the order of marking. They stay marked under another query.
    pub(crate) marked: Vec<EntryId>,
    /// The entry that is to be selected when the rows come again, wherever it then is.
    pub(crate) followed: Option<EntryId>,
    /// What found them, with the cursor of those that follow.
    pub(crate) search: Search,
    pub pattern: Pattern,
}

impl Default for Rows {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            selected: 0,
            marked: Vec::new(),
            followed: None,
            search: Search::default(),
            pattern: Pattern::ANY,
        }
    }
}

impl Rows {
    pub fn entries(&self) -> &[Summary] {
        &self.entries
    }

    pub fn selected_row(&self) -> usize {
        self.selected.min(self.entries.len().saturating_sub(1))
    }

    pub fn selected(&self) -> Option<&Summary> {
        self.entries.get(self.selected_row())
    }

    pub fn marked(&self) -> &[EntryId] {
        &self.marked
    }

    pub fn has_more(&self) -> bool {
        self.search.cursor.is_some()
    }

    /// As [`Self::selected_row`], but it may be a row that has yet to come.
    pub(crate) fn wanted_row(&self) -> usize {
        self.selected
    }

    pub(crate) fn select(&mut self, row: usize) {
        self.selected = row;
        self.followed = None;
    }

    /// What is to be pasted: the marked entries, or else the selected one. A single mark that is not
    /// listed any more is most likely a Tab that was meant to complete something.
    pub(crate) fn ids_to_paste(&self) -> Vec<EntryId> {
        match self.marked.len() {
            0 | 1 => self.entries_to_change().iter().take(1).map(|entry| entry.id).collect(),
            _ => self.marked.clone(),
        }
    }

    /// What is to be changed: the marked entries that are listed, or else the selected one.
    pub(crate) fn entries_to_change(&self) -> Vec<Summary> {
        let marked =
            Vec::from_iter(self.entries.iter().filter(|entry| self.marked.contains(&entry.id)).cloned());
        if marked.is_empty() { Vec::from_iter(self.selected().cloned()) } else { marked }
    }

    pub(crate) fn toggle_mark(&mut self, id: EntryId) {
        if self.marked.contains(&id) {
            self.marked.retain(|&marked| marked != id);
        } else {
            self.marked.push(id);
        }
    }

    pub(crate) fn remove(&mut self, ids: &[EntryId]) {
        self.entries.retain(|entry| !ids.contains(&entry.id));
        self.marked.retain(|id| !ids.contains(id));
        self.select(self.selected_row());
    }

    pub(crate) fn clear(&mut self) {
        *self = Self { marked: std::mem::take(&mut self.marked), ..Self::default() };
    }

    pub(crate) fn take_in(&mut self, Fetched { search, entries, is_next_page }: Fetched) {
        if !is_next_page {
            self.entries.clear();
            self.pattern = search.pattern().unwrap_or(Pattern::ANY);
        }
        self.entries.extend(entries);
        self.search = search;
        let followed = self.followed.take();
        let is_followed = |entry: &Summary| Some(entry.id) == followed;
        // The queue can list one entry twice.
        if !self.selected().is_some_and(is_followed) {
            self.selected = self.entries.iter().position(is_followed).unwrap_or(self.selected);
        }
        if !self.has_more() {
            self.selected = self.selected_row();
        }
    }
}
