//! Where a formula begins, and writing it once it has ended.

use std::mem;

use super::state::{Sink, Walk};
use crate::html::formula::{self, Formula, FormulaText};
use crate::html::tag::Tag;

impl Walk {
    pub(super) fn begin_formula(&mut self, tag: &Tag) {
        if !Formula::begins_with(tag) {
            return;
        }
        let is_repeat = formula::is_script(tag) && mem::take(&mut self.has_drawn_formula);
        let is_seen = self.style().is_seen() && self.sink() == Sink::Page;
        if is_seen && !is_repeat && !self.sheet.declared_for(tag).conceals() {
            self.has_drawn_formula = !formula::is_script(tag);
            self.formula = Some(Formula::default());
        }
    }

    pub(super) fn end_formula(&mut self) {
        let Some(formula) = self.formula.take() else { return };
        let style = self.style();
        let has_own_line = formula.is_display && !style.code_block;
        if has_own_line {
            self.end_block();
        }
        match formula.finish() {
            FormulaText::Tex(tex) if !style.code_block => self.out.paragraph.push_markup_in(tex, &style),
            FormulaText::Tex(text) | FormulaText::Drawn(text) => self.text(&text),
        }
        if has_own_line {
            self.end_block();
        }
    }
}
