//! HTML to plain text and Markdown, and back.
//!
//! The conversion streams over tokens and builds no tree, so time and memory follow the input's size.

mod page;
mod paragraph;
mod style;
mod table;
mod walk;

use pulldown_cmark::{Event, Options, Parser};

use crate::Error;

/// Markdown is refused for HTML that nests deeper than this.
pub(crate) const DEPTH_LIMIT: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Flavour {
    Plain,
    Markdown,
}

/// The text that a reader would see, with lines kept and a tab between cells.
pub fn to_text(html: &str) -> String {
    walk::render(html, Flavour::Plain).unwrap_or_default()
}

/// Headings, lists, tables, links, emphasis and code, without any other styling.
pub fn to_markdown(html: &str) -> Result<String, Error> {
    walk::render(html, Flavour::Markdown)
}

pub(crate) fn from_markdown(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    // People expect a pasted message to break its lines where they were written.
    let events = Parser::new_ext(markdown.trim_start_matches('\u{feff}'), options)
        .map(|event| if event == Event::SoftBreak { Event::HardBreak } else { event });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    // Without this, office programs read pasted HTML as Latin-1.
    if html.is_ascii() { html } else { format!("<meta charset=\"utf-8\">{html}") }
}
