//! HTML to plain text and Markdown, and back.
//!
//! The conversion streams over tokens and builds no tree, so time and memory follow the input's size.

mod flavour;

mod tag;

mod css;

mod sheet;

mod style;

mod escaping;

mod paragraph;

mod page;

mod table;

mod output;

mod lists;

mod roles;

mod mathml;

mod formula;

mod voids;

mod walk;

mod markdown;

use flavour::Flavour;
pub(crate) use markdown::from_markdown;

use crate::Error;

/// The text that a reader would see, with lines kept and a tab between cells.
pub fn to_text(html: &str) -> String {
    walk::render(html, Flavour::Plain).unwrap_or_default()
}

/// Headings, lists, tables, links, emphasis, formulas and code, without any other styling.
pub fn to_markdown(html: &str) -> Result<String, Error> {
    walk::render(html, Flavour::Markdown)
}

/// The plain text of what was written as Markdown, in which the addresses were there to read.
pub(crate) fn to_text_with_addresses(html: &str) -> String {
    walk::render(html, Flavour::PlainWithLinks).unwrap_or_default()
}
