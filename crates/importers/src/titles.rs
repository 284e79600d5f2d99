//! Telling a title that the user gave from one that a manager made of the item's text.

use cliplog_formats::{Content, Format};

/// No manager cuts a title shorter than this by default, unless it marks the cut.
const SHORTEST_CUT: usize = 50;
/// More than any title that could be a name.
const COMPARED_LETTERS: usize = 200;

pub fn is_made_from(title: &str, content: &Content) -> bool {
    let marked_cut = title.split_once('…').or_else(|| title.split_once("..."));
    let is_cut = marked_cut.is_some() || title.chars().count() >= SHORTEST_CUT;
    let start = letters(marked_cut.map_or(title, |(start, _)| start));
    let matches =
        |text: &str| if is_cut { letters(text).starts_with(&start) } else { letters(text) == start };
    // Beside files, it is not the text that stands for the copy.
    let plain = content.get(Format::Text).and_then(|text| text.decode().ok());
    matches(&content.text()) || plain.is_some_and(|text| matches(&text))
}

/// Managers trim a title, and draw its spaces and line breaks as signs.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).take(COMPARED_LETTERS).collect()
}
