//! Closing elements, by their end tags or where HTML implies one.

use super::state::{Element, Walk};
use crate::html::roles::Role;

const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];
const ENDING_A_PARAGRAPH: [&str; 10] =
    ["p", "div", "ul", "ol", "dl", "table", "pre", "blockquote", "section", "hr"];
/// A stray end tag inside one closes nothing outside it.
const CELLS: [&str; 2] = ["td", "th"];

impl Walk {
    pub(super) fn end(&mut self, name: &str) {
        if let Some(formula) = &mut self.formula {
            let is_its_own = formula.end(name);
            if formula.is_ended() {
                self.end_formula();
            }
            if is_its_own {
                return;
            }
        }
        let was_open = match name {
            _ if HEADINGS.contains(&name) => self.close(&HEADINGS, &CELLS),
            "table" | "tbody" | "thead" | "tfoot" | "tr" | "td" | "th" => self.close(&[name], &[]),
            _ => self.close(&[name], &CELLS),
        };
        // Browsers break the line at these even where they close nothing.
        if !was_open && ["p", "br"].contains(&name) && self.style().is_seen() {
            self.end_block();
        }
    }

    /// HTML lets these end tags be left out.
    pub(super) fn close_implied(&mut self, next: &str) {
        match next {
            "li" => self.close(&["li"], &["ul", "ol", "table"]),
            "dt" | "dd" => self.close(&["dt", "dd"], &["dl", "table"]),
            "td" | "th" => self.close(&["td", "th"], &["table"]),
            "tr" => self.close(&["tr"], &["table"]),
            "rt" | "rp" | "rb" => self.close(&["rt", "rp", "rb"], &["ruby"]),
            "option" | "a" => self.close(&[next], &["table"]),
            _ if HEADINGS.contains(&next) || ENDING_A_PARAGRAPH.contains(&next) => {
                self.close(&["p"], &["table", "li"])
            }
            _ => false,
        };
    }

    /// Closes the innermost of `names`, unless one of `barriers` lies inside it. Says whether it did.
    fn close(&mut self, names: &[&str], barriers: &[&str]) -> bool {
        let is_in = |list: &[&str], open: &Element| list.contains(&open.name.as_str());
        let found = self.open.iter().rposition(|open| is_in(names, open) || is_in(barriers, open));
        let Some(at) = found.filter(|&at| is_in(names, &self.open[at])) else { return false };
        self.close_down_to(at);
        true
    }

    pub(super) fn close_down_to(&mut self, depth: usize) {
        while let Some(role) = self.open[depth..].last().map(|element| element.role) {
            if !role.is_inline() {
                self.end_block();
            }
            let Some(element) = self.open.pop() else { return };
            if element.owns_sink {
                self.flush_sink(element.sink);
            }
            if let Some((start, shift)) = element.marked_code {
                self.out.mark_code(start, shift);
            }
            match role {
                Role::Inline | Role::Apart if element.writes_inline() => self.leave_inline(&element),
                Role::Quote | Role::Item | Role::WordItem(_) => self.out.page().close_container(),
                Role::Code => self.out.end_code(),
                Role::Table => self.out.end_table(),
                _ => {}
            }
            self.separate_around(role);
        }
    }
}
