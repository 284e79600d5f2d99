//! The elements that have no end tag: breaks, pictures and form fields.

use super::escaping;
use super::flavour::Flavour;
use super::lists;
use super::output::Output;
use super::style::Style;
use super::tag::Tag;

const NAMES: [&str; 14] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track",
    "wbr",
];
/// A browser does not show the value of these fields.
const UNSHOWN_FIELDS: [&str; 6] = ["hidden", "password", "file", "image", "range", "color"];

pub(super) fn is_void(tag: &Tag) -> bool {
    NAMES.contains(&tag.name)
}

impl Output {
    /// For any but `<hr>`, which is a block.
    pub fn write_void(&mut self, tag: &Tag, style: &Style) {
        match tag.name {
            "br" if style.code_block => self.code.push('\n'),
            "br" => self.paragraph.push_markup("\n".into()),
            "img" if !style.code_block => self.write_picture(tag, style),
            "input" if !style.code_block => self.write_field(tag, style),
            _ => {}
        }
    }

    pub fn write_checkbox(&mut self, state: &str) {
        let leads_item = self.paragraph.is_empty() && self.page().lead_item(state);
        if !leads_item {
            self.paragraph.leave_gap();
            self.paragraph.push_markup(state.into());
        }
    }

    fn write_picture(&mut self, tag: &Tag, style: &Style) {
        let alt = Vec::from_iter(tag.get("alt").split_whitespace()).join(" ");
        // Google Docs draws the box of an item, which says its state too.
        if tag.get("aria-roledescription") == "checkbox" {
            return;
        }
        match (self.flavour, tag.address("src")) {
            _ if is_emoji(&alt) => self.paragraph.push_markup_in(alt, style),
            (Flavour::Markdown, Some(url)) => {
                let label = escaping::label(&escaping::text(&alt));
                let address = escaping::address(url);
                self.paragraph.push_markup_in(format!("![{label}]({address})"), style);
            }
            (Flavour::Markdown, None) => self.paragraph.push_markup(escaping::text(&alt)),
            (Flavour::PlainWithLinks, Some(url)) if alt.is_empty() => {
                self.paragraph.push_markup_in(url.into(), style)
            }
            (Flavour::PlainWithLinks, Some(url)) => {
                self.paragraph.push_markup_in(format!("{alt} ({url})"), style)
            }
            (Flavour::PlainWithLinks, None) => self.paragraph.push_markup_in(alt, style),
            (Flavour::Plain, _) => {}
        }
    }

    fn write_field(&mut self, tag: &Tag, style: &Style) {
        let is_shown = !UNSHOWN_FIELDS.iter().any(|kind| tag.get("type").eq_ignore_ascii_case(kind));
        if let Some(state) = lists::checkbox_of(tag) {
            self.write_checkbox(state);
        } else if is_shown {
            self.paragraph.leave_gap();
            self.paragraph.push_text(tag.get("value"), style);
            self.paragraph.leave_gap();
        }
    }
}

/// Chat programs draw an emoji as a picture, with the character or its `:name:` as the text.
fn is_emoji(alt: &str) -> bool {
    let name = alt.strip_prefix(':').and_then(|rest| rest.strip_suffix(':'));
    let is_name =
        name.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || "_+-:".contains(c)));
    let is_symbol = !alt.is_empty() && alt.chars().all(|c| c >= '\u{2000}' && !c.is_alphanumeric());
    is_name || is_symbol
}
