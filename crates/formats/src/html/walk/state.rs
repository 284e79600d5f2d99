//! The elements that are open, and what has been written.

use crate::html::formula::Formula;
use crate::html::output::Output;
use crate::html::roles::{Layout, Role};
use crate::html::sheet::StyleSheet;
use crate::html::style::Style;
use crate::marks::Shift;

/// Where the text inside an element goes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Sink {
    #[default]
    Page,
    /// Into a closed `<details>`, of which only the summary shows.
    Folded,
    StyleSheet,
    /// The label of one of Word's list items.
    Label,
    /// The option that a closed `<select>` shows.
    Choice,
}

pub(super) struct Element {
    pub name: String,
    pub role: Role,
    pub style: Style,
    pub layout: Layout,
    pub sink: Sink,
    /// It began its sink, and so takes what has gathered there.
    pub owns_sink: bool,
    pub is_shifted: bool,
    pub has_gap_after: bool,
    /// In code, where its text starts and how that is shifted. With no shift, it is struck.
    pub marked_code: Option<(usize, Option<Shift>)>,
    /// How many tables are open, itself included.
    pub tables: usize,
}

impl Element {
    pub fn writes_inline(&self) -> bool {
        self.style.is_seen() && !self.style.code_block && self.sink == Sink::Page
    }
}

/// One conversion under way.
pub(super) struct Walk {
    pub open: Vec<Element>,
    pub out: Output,
    pub sheet: StyleSheet,
    /// The text of a sink other than the page.
    pub gathered: String,
    pub formula: Option<Formula>,
    /// MathJax follows a drawn formula with a script that holds it again.
    pub has_drawn_formula: bool,
    /// The picture that Word puts after an equation is still to come.
    pub awaits_picture: bool,
}

impl Walk {
    pub(super) fn style(&self) -> Style {
        self.open.last().map(|element| element.style.clone()).unwrap_or_default()
    }

    pub(super) fn sink(&self) -> Sink {
        self.open.last().map_or(Sink::Page, |element| element.sink)
    }

    pub(super) fn end_block(&mut self) {
        let heading = || {
            self.open.iter().rev().find_map(|open| match open.role {
                Role::Heading(level) => Some(level),
                _ => None,
            })
        };
        let heading = if self.out.paragraph.is_empty() { None } else { heading() };
        // An address is written once, or one link around many blocks would multiply it.
        if self.out.end_block(heading) {
            for open in &mut self.open {
                open.style.link = None;
            }
        }
    }
}
