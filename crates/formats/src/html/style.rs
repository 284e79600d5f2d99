//! What an element and its inline CSS do to the text inside it.

use std::rc::Rc;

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
    pub hidden: bool,
    pub keeps_spaces: bool,
    pub code_block: bool,
}

impl Style {
    pub fn within(&self, element: &str, css: &str) -> Self {
        let mut style = self.clone();
        match element {
            "b" | "strong" => style.marks.bold = true,
            "i" | "em" => style.marks.italic = true,
            "s" | "del" | "strike" => style.marks.struck = true,
            "code" | "kbd" | "samp" | "tt" => style.marks.code = true,
            "pre" => style.code_block = true,
            "script" | "style" | "title" | "template" | "noscript" | "iframe" | "svg" | "xml" => {
                style.hidden = true;
            }
            _ => {}
        }
        let css = css.to_ascii_lowercase();
        // Code editors copy a monospaced `<div>` in place of a `<pre>`.
        let may_be_code = element == "div" && css.contains("monospace");
        for (property, value) in css.split(';').filter_map(|declaration| declaration.split_once(':')) {
            match (property.trim(), value.trim()) {
                ("display", "none") => style.hidden = true,
                // Google Docs wraps a whole copy in a `<b>` of normal weight.
                ("font-weight", weight) => {
                    style.marks.bold =
                        weight.starts_with("bold") || weight.parse().is_ok_and(|n: u32| n >= 600);
                }
                ("font-style", "italic") => style.marks.italic = true,
                ("white-space", "pre") if may_be_code => style.code_block = true,
                ("white-space", value) => style.keeps_spaces = value.starts_with("pre"),
                _ => {}
            }
        }
        style
    }
}
