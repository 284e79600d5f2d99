//! What the owner chooses from, beside a search: snippets, pictures and the paste queue.

use cliplog_protocol::model::{
    Arrangement, EntryId, Page, PasteQueue, Picture, QueueChange, Room, Search, Summary, Writing, Written,
};
use cliplog_protocol::{Error, Reason, Result};

use super::caller::Owner;
use crate::history::Scope;

impl Owner {
    pub fn arrange(&self, id: EntryId, arrangement: &Arrangement) -> Result<()> {
        self.parts.catch_up();
        self.history().arrange(id, arrangement)
    }

    pub fn snippet_named(&self, name: &str) -> Result<EntryId> {
        self.read_with_view(|_| self.history().snippet_named(name))
    }

    /// The pins whose name or text matches, in their own order.
    pub fn snippets(&self, search: &Search, room: Room) -> Result<Page> {
        let pattern = search.pattern()?;
        let on_clipboard = self.parts.catch_up();
        self.read_with_view(|view| {
            self.history().search(view, Scope::Snippets, search, &pattern, room, on_clipboard.as_ref())
        })
    }

    /// The lines of those entries that exist, in the order given.
    pub fn list(&self, ids: &[EntryId], room: Room) -> Result<Vec<Summary>> {
        let on_clipboard = self.parts.catch_up();
        self.read_with_view(|view| self.history().list(view, ids, room, on_clipboard.as_ref()))
    }

    /// An entry's image, shrunk to fit a box.
    pub fn picture(&self, id: EntryId, width: u32, height: u32) -> Result<Picture> {
        self.read_with_view(|_| self.history().picture(id, width, height))
    }

    /// Returns the queue as it then is.
    pub fn change_queue(&self, change: QueueChange) -> Result<PasteQueue> {
        self.parts.catch_up();
        self.history().change_queue(change)
    }

    /// Puts the first of the queue on the clipboard. Where that fails, it stays in the queue.
    pub fn copy_next(&self) -> Result<Written> {
        let _guard = self.parts.paste_queue_lock.lock();
        let Some(&id) = self.change_queue(QueueChange::None)?.ids.first() else {
            let hint = "Run `cliplog queue start`, then copy what is to be pasted.";
            return Err(Error::new(Reason::NotFound, "The paste queue is empty.", hint));
        };
        let written = self.write(Writing::Entry(id))?;
        self.history().change_queue(QueueChange::Remove(vec![id]))?;
        Ok(written)
    }
}
