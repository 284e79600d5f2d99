//! What an element within a line does at its start and its end.

use super::state::{Element, Walk};
use crate::html::css::Declared;
use crate::html::roles::Role;
use crate::html::style::Style;
use crate::html::tag::Tag;
use crate::marks::Shift;

impl Walk {
    pub(super) fn enter_inline(&mut self, element: &mut Element, tag: &Tag, declared: &Declared) {
        let paragraph = &mut self.out.paragraph;
        if let Some(shift) = shift_of(tag, declared) {
            element.is_shifted = paragraph.begin_shift(shift);
            return;
        }
        let (before, after) = match element.role {
            Role::Apart => (true, true),
            _ if element.style.marks.code || element.style.is_fraction => (false, false),
            _ => declared.gaps(),
        };
        if before {
            paragraph.leave_gap();
        }
        element.has_gap_after = after;
        if let Some((open, _)) = brackets_of(tag.name) {
            paragraph.push_text(open, &element.style);
        }
    }

    pub(super) fn enter_in_code(&mut self, element: &mut Element, shift: Option<Shift>, outer: &Style) {
        let code = &mut self.out.code;
        if element.role == Role::Apart && !code.is_empty() && !code.ends_with('\n') {
            code.push('\t');
        }
        let is_marked = shift.is_some() || (element.style.marks.struck && !outer.marks.struck);
        if is_marked && self.open.iter().all(|open| open.marked_code.is_none()) {
            element.marked_code = Some((code.len(), shift));
        }
    }

    pub(super) fn leave_inline(&mut self, element: &Element) {
        let paragraph = &mut self.out.paragraph;
        if element.is_shifted {
            paragraph.end_shift();
        } else if let Some((_, close)) = brackets_of(&element.name) {
            paragraph.push_text(close, &element.style);
        }
        if element.has_gap_after {
            paragraph.leave_gap();
        }
    }
}

pub(super) fn shift_of(tag: &Tag, declared: &Declared) -> Option<Shift> {
    match tag.name {
        "sup" => Some(Shift::Raised),
        "sub" => Some(Shift::Lowered),
        _ => declared.shifted(),
    }
}

/// A quotation gets the marks that a browser draws, and a ruby annotation goes in brackets after its word.
fn brackets_of(name: &str) -> Option<(&'static str, &'static str)> {
    match name {
        "q" => Some(("“", "”")),
        "rt" => Some(("(", ")")),
        _ => None,
    }
}
