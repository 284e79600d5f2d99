//! What has been written so far: the open paragraph or code, the open table, and the page.

use std::mem;

use super::escaping;
use super::flavour::Flavour;
use super::page::Page;
use super::paragraph::Paragraph;
use super::table::Table;
use crate::marks::{STRIKE, Shift, wrap};

pub(super) struct Output {
    pub flavour: Flavour,
    pub paragraph: Paragraph,
    pub code: String,
    pub language: String,
    pub table: Option<Table>,
    page: Page,
}

impl Output {
    pub fn new(flavour: Flavour) -> Self {
        Self {
            flavour,
            paragraph: Paragraph::default(),
            code: String::new(),
            language: String::new(),
            table: None,
            page: Page::default(),
        }
    }

    /// The open cell, or else the whole page.
    pub fn page(&mut self) -> &mut Page {
        self.table.as_mut().and_then(Table::cell).unwrap_or(&mut self.page)
    }

    pub fn emit(&mut self, block: &str) {
        if !block.is_empty() {
            self.page().push(block);
        }
    }

    /// `heading` is the level of the one that is open. Says whether the block had any text.
    pub fn end_block(&mut self, heading: Option<usize>) -> bool {
        if !self.code.is_empty() && !self.code.ends_with('\n') {
            self.code.push('\n');
        }
        if self.paragraph.is_empty() {
            return false;
        }
        let breaks = self.paragraph.final_breaks();
        let in_header = self.table.as_ref().is_some_and(Table::in_first_row);
        let text = self.paragraph.take(self.flavour, heading.is_none() && !in_header);
        match heading {
            _ if text.is_empty() || !self.has_markdown_blocks() => self.emit(&text),
            Some(level) => self.emit(&format!("{} {}", "#".repeat(level), text.replace('\n', " "))),
            None => self.emit(&Vec::from_iter(text.split('\n').map(escaping::line)).join("\n")),
        }
        // The first break only ends its line. Mail programs make an empty line of a break alone.
        if breaks > usize::from(!text.is_empty()) {
            self.page().separate();
        }
        !text.is_empty()
    }

    pub fn end_code(&mut self) {
        let language = mem::take(&mut self.language);
        let code = mem::take(&mut self.code).trim_matches('\n').replace('\u{a0}', " ");
        if self.has_markdown_blocks() && !code.is_empty() {
            let fence = escaping::backticks(&code, 3);
            self.emit(&format!("{fence}{language}\n{code}\n{fence}"));
        } else if self.flavour.is_markdown() {
            self.emit(&Vec::from_iter(code.split('\n').map(escaping::code)).join("\n"));
        } else {
            self.emit(&code);
        }
    }

    pub fn end_table(&mut self) {
        let table = self.table.take().map(Table::finish).unwrap_or_default();
        self.emit(&table);
    }

    /// Ends a table of one column as the blocks that it holds, and says whether it was one.
    pub fn dissolve_table(&mut self) -> bool {
        let Some(table) = self.table.take_if(|table| table.is_one_column()) else { return false };
        for block in table.into_blocks() {
            self.emit(&block);
        }
        true
    }

    /// Marks the code from the byte `start` on.
    pub fn mark_code(&mut self, start: usize, shift: Option<Shift>) {
        let text = self.code.split_off(start.min(self.code.len()));
        self.code += &match shift {
            Some(shift) => shift.spell(self.code.chars().next_back(), &text, None),
            None => wrap(&text, STRIKE, STRIKE),
        };
    }

    pub fn finish(self) -> String {
        self.page.finish()
    }

    /// Whether headings and fenced code can be written, which a table's cell cannot hold.
    fn has_markdown_blocks(&self) -> bool {
        self.flavour.is_markdown() && self.table.is_none()
    }
}
