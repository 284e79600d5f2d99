//! The page of what assistants have read.

use anyhow::Result;
use cliplog_protocol::call;
use cliplog_protocol::model::{Happening, Room, Summary};
use vello_cpu::kurbo::Point;

use super::context::{Context, Effect};
use crate::input::{Click, Press};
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
        let mut page = Self {
            reads,
            selected: 0,
            entries: Vec::new(),
            scroll: Scroll::default(),
            entry_scroll: Scroll::default(),
        };
        page.select(0, context);
        Ok(page)
    }

    pub fn press(&mut self, press: &Press, context: &mut Context) -> Effect {
        if press.is_escape() && !press.is_repeat {
            return Effect::Back;
        }
        if let Some(step) = press.step(self.scroll.rows_in_a_page()) {
            self.select(self.selected.saturating_add_signed(step), context);
        }
        Effect::None
    }

    pub fn click(&mut self, click: Click, at: Point, context: &mut Context) -> Effect {
        match click {
            Click::Back => return Effect::Back,
            Click::Scrollbar => self.scroll_at(at).drag_to(at.y),
            Click::Row(row) => self.select(row, context),
            _ => {}
        }
        Effect::None
    }

    /// That of the reads or that of their entries, whichever the point is over.
    pub fn scroll_at(&mut self, point: Point) -> &mut Scroll {
        if self.entry_scroll.is_beside(point) { &mut self.entry_scroll } else { &mut self.scroll }
    }

    fn select(&mut self, row: usize, context: &mut Context) {
        self.selected = row.min(self.reads.len().saturating_sub(1));
        self.entry_scroll = Scroll::default();
        let ids = self.reads.get(self.selected).map(|read| read.entry_ids.clone()).unwrap_or_default();
        self.entries = context.chooser.link.show(call::List(ids, ROOM), false).unwrap_or_default();
    }
}
