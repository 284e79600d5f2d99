//! Sending text to the page, or to where it gathers until its element ends.

use std::mem;

use super::state::{Sink, Walk};
use crate::html::css::Declared;
use crate::html::flavour::Flavour;
use crate::html::lists;
use crate::html::roles::Role;
use crate::html::tag::Tag;
use crate::symbol_font;

impl Walk {
    pub(super) fn text(&mut self, text: &str) {
        if let Some(formula) = &mut self.formula {
            return formula.text(text);
        }
        let style = self.style();
        match self.sink() {
            Sink::StyleSheet => self.gathered.push_str(text),
            _ if !style.is_seen() => {}
            Sink::Folded => {}
            Sink::Choice if self.gathered.is_empty() => self.gathered.push_str(text.trim_start()),
            Sink::Label | Sink::Choice => self.gathered.push_str(text),
            Sink::Page if style.code_block => self.out.code.push_str(text),
            Sink::Page if style.is_symbol_font => {
                let drawn = String::from_iter(text.chars().map(symbol_font::drawn));
                self.out.paragraph.push_text(&drawn, &style);
            }
            Sink::Page => self.out.paragraph.push_text(text, &style),
        }
    }

    pub(super) fn sink_of(&self, tag: &Tag, declared: &Declared) -> Sink {
        let is_in_word_item = || self.open.iter().any(|open| matches!(open.role, Role::WordItem(_)));
        match (self.sink(), tag.name) {
            (Sink::Folded, "summary") => Sink::Page,
            (Sink::Page, "style") => Sink::StyleSheet,
            (Sink::Page, "details") if !tag.has("open") && self.out.flavour != Flavour::PlainWithLinks => {
                Sink::Folded
            }
            (Sink::Page, "select") if !tag.has("multiple") => Sink::Choice,
            (Sink::Page, _) if declared.is_word_list_label == Some(true) && is_in_word_item() => Sink::Label,
            (outer, _) => outer,
        }
    }

    pub(super) fn flush_sink(&mut self, sink: Sink) {
        let text = mem::take(&mut self.gathered);
        let flavour = self.out.flavour;
        match sink {
            Sink::StyleSheet => self.sheet.read(&text),
            Sink::Label => lists::set_label(self.out.page(), &text, flavour),
            Sink::Choice => {
                self.out.paragraph.leave_gap();
                self.text(&text);
                self.out.paragraph.leave_gap();
            }
            Sink::Page | Sink::Folded => {}
        }
    }
}
