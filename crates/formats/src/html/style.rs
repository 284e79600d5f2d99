//! What an element and its CSS do to the text inside it.

use std::rc::Rc;

use super::css::{Declared, Display, WhiteSpace};
use super::tag::Tag;

/// A browser shows nothing of what these hold.
const UNSHOWN: [&str; 18] = [
    "script", "style", "title", "template", "noscript", "iframe", "xml", "noembed", "noframes", "datalist",
    "rp", "video", "audio", "canvas", "object", "desc", "defs", "metadata",
];
const PLAIN_INLINE: [&str; 6] = ["span", "a", "b", "strong", "i", "em"];
/// Firefox copies no style sheet, so the usual classes of unseen text are known by name.
const UNSHOWN_CLASSES: [&str; 7] = [
    "sr-only",
    "visually-hidden",
    "visuallyhidden",
    "screen-reader-text",
    "headerlink",
    "mw-jump-link",
    "cite-accessibility-label",
];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Marks {
    pub bold: bool,
    pub italic: bool,
    pub struck: bool,
    pub code: bool,
}

#[derive(Clone, Default)]
pub(super) struct Style {
    pub marks: Marks,
    pub link: Option<Rc<str>>,
    pub spaces: WhiteSpace,
    pub code_block: bool,
    pub is_symbol_font: bool,
    /// It takes no place on the page.
    pub is_removed: bool,
    /// Inside SVG, where a tag can close itself.
    pub is_drawing: bool,
    /// Inside one of MediaWiki's fractions, which reads right only with its unseen signs, on one line.
    pub is_fraction: bool,
    /// An element inside can undo these two.
    is_invisible: bool,
    is_sizeless: bool,
}

impl Style {
    pub fn is_seen(&self) -> bool {
        !(self.is_removed || self.is_invisible || self.is_sizeless)
    }

    pub fn within(&self, tag: &Tag, declared: &Declared) -> Self {
        let name = tag.name;
        let is_struck = ["s", "del", "strike"].contains(&name);
        let marks = Marks {
            bold: declared.bold.unwrap_or(self.marks.bold || ["b", "strong"].contains(&name)),
            italic: declared.italic.unwrap_or(self.marks.italic || ["i", "em"].contains(&name)),
            // A line runs through all that is inside, whatever that declares.
            struck: self.marks.struck || declared.struck.unwrap_or(is_struck),
            code: self.marks.code || ["code", "kbd", "samp", "tt"].contains(&name),
        };
        let is_sign = self.is_fraction && tag.has_class(&["sr-only"]);
        let by_face = tag.has("face").then(|| tag.get("face").eq_ignore_ascii_case("symbol"));
        // Any other element may have a size that is not known here.
        let stays_sizeless = self.is_sizeless && PLAIN_INLINE.contains(&name) && !tag.has("class");
        let own_spaces = if name == "textarea" { WhiteSpace::Kept } else { self.spaces };
        Self {
            marks,
            link: if name == "a" { tag.address("href").map(Into::into) } else { self.link.clone() },
            spaces: declared.spaces.unwrap_or(own_spaces),
            code_block: self.code_block || is_code_block(name, declared),
            is_removed: self.is_removed || (!is_sign && is_removed(tag, declared)),
            is_fraction: self.is_fraction || tag.has_class(&["sfrac", "frac"]),
            is_symbol_font: declared.is_symbol_font.or(by_face).unwrap_or(self.is_symbol_font),
            is_drawing: self.is_drawing || name == "svg",
            is_invisible: declared.is_visible.map_or(self.is_invisible, |is_visible| !is_visible),
            is_sizeless: declared.has_font_size.map_or(stays_sizeless, |has_size| !has_size),
        }
    }
}

fn is_code_block(name: &str, declared: &Declared) -> bool {
    // Code editors copy a monospaced `<div>` in place of a `<pre>`.
    let is_from_editor =
        name == "div" && declared.is_monospaced == Some(true) && declared.is_preformatted == Some(true);
    let is_block_of_code = name == "code"
        && declared.display == Some(Display::Block)
        && declared.spaces == Some(WhiteSpace::Kept);
    ["pre", "listing", "xmp"].contains(&name) || is_from_editor || is_block_of_code
}

fn is_removed(tag: &Tag, declared: &Declared) -> bool {
    let is_closed_dialog = tag.name == "dialog" && !tag.has("open");
    let is_hidden_by_default = tag.has("hidden") || is_closed_dialog;
    UNSHOWN.contains(&tag.name)
        || (tag.has_class(&UNSHOWN_CLASSES) && declared.is_out_of_flow != Some(false))
        || declared.conceals()
        || (is_hidden_by_default && declared.display.is_none())
}
