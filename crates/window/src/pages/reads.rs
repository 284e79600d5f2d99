//! The page of what assistants have read.

use anyhow::Result;
use cliplog_protocol::call;
use cliplog_protocol::model::{Happening, Room, Summary};

use super::context::Context;
use crate::scroll::Scroll;

const READ_LIMIT: usize = 500;
const ROOM: Room = Room { entries: 200, characters: 200 };

pub struct Reads {
    /// The newest first.
    pub reads: Vec<Happening>,
    pub selected: usize,
    /// Those of the selected read's entries that still exist.
    pub entries: Vec<Summary>,
    pub scroll: Scroll,
    pub entry_scroll: Scroll,
}

impl Reads {
    pub fn load(context: &mut Context) -> Result<Self> {
        let mut reads = context.chooser.link.call(call::Log(true, READ_LIMIT))?;
        reads.reverse();
        let (scroll, entry_scroll) = Default::default();
        let mut page = Self { reads, selected: 0, entries: Vec::new(), scroll, entry_scroll };
        page.select(0, context);
        Ok(page)
    }

    pub fn select(&mut self, row: usize, context: &mut Context) {
        self.selected = row.min(self.reads.len().saturating_sub(1));
        self.entry_scroll = Scroll::default();
        let ids = self.reads.get(self.selected).map(|read| read.entry_ids.clone()).unwrap_or_default();
        self.entries = context.chooser.link.show(call::List(ids, ROOM), false).unwrap_or_default();
    }
}
