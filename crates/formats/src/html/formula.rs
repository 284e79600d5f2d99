//! A formula. Pages hold one up to three times: as TeX, as MathML, and drawn.

use super::mathml::MathMl;
use super::tag::Tag;

const INLINE_CLASSES: [&str; 6] =
    ["katex", "mwe-math-element", "MathJax", "MathJax_CHTML", "MathJax_SVG", "ltx_Math"];
const DISPLAY_CLASSES: [&str; 8] = [
    "math-block",
    "katex-display",
    "MathJax_Display",
    "MathJax_SVG_Display",
    "MJXc-display",
    "mwe-math-element-block",
    "mwe-math-mathml-display",
    "mwe-math-fallback-image-display",
];
const PICTURE_CLASSES: [&str; 4] =
    ["mwe-math-fallback-image-inline", "mwe-math-fallback-image-display", "latex", "math"];
const DEPTH_LIMIT: usize = 256;

/// It takes in every token up to the end of the element that it began with.
#[derive(Default)]
pub(super) struct Formula {
    /// The names of the open elements, each with whether it is MathML.
    open: Vec<(String, bool)>,
    source: String,
    is_in_source: bool,
    mathml: MathMl,
    drawn: String,
    pub is_display: bool,
}

pub(super) enum FormulaText {
    Tex(String),
    /// Only its drawing was copied.
    Drawn(String),
}

pub(super) fn is_script(tag: &Tag) -> bool {
    tag.name == "script" && tag.get("type").starts_with("math/tex")
}

/// Chat programs that only draw a formula keep its TeX on the element around it.
fn source_beside<'t>(tag: &Tag<'t>) -> &'t str {
    let is_formula = tag.has_class(&["math-inline", "math-block", "math-display"]);
    if is_formula { tag.get("data-math") } else { "" }
}

impl Formula {
    /// Word keeps an equation in a comment, and a picture of it beside that.
    pub fn in_ms_word_comment(comment: &str) -> Option<Self> {
        let (_, markup) = comment.strip_prefix("[if gte msEquation")?.split_once('>')?;
        Some(Self { mathml: MathMl::read(markup), ..Self::default() })
    }

    pub fn begins_with(tag: &Tag) -> bool {
        match tag.name {
            "math" | "mml:math" | "mjx-container" => true,
            _ if !source_beside(tag).is_empty() => true,
            "img" => tag.has_class(&PICTURE_CLASSES),
            _ => is_script(tag) || tag.has_class(&INLINE_CLASSES) || tag.has_class(&DISPLAY_CLASSES),
        }
    }

    pub fn is_ended(&self) -> bool {
        self.open.is_empty()
    }

    pub fn start(&mut self, tag: &Tag, is_void: bool) {
        self.is_display |= tag.has_class(&DISPLAY_CLASSES)
            || ["block", "true"].contains(&tag.get("display"))
            || tag.get("type").contains("mode=display");
        if self.source.is_empty() {
            let attribute = if tag.name == "img" { "alt" } else { "alttext" };
            let beside = source_beside(tag);
            self.source = if beside.is_empty() { tag.get(attribute) } else { beside }.to_owned();
            let is_annotation = tag.name == "annotation" && tag.get("encoding").contains("tex");
            self.is_in_source = self.source.is_empty() && (is_annotation || is_script(tag));
        }
        // Browsers leave MathJax's own MathML out of a copy, but not this.
        if self.source.is_empty() && tag.has("data-mathml") {
            self.source = MathMl::read(tag.get("data-mathml")).finish();
        }
        let is_mathml = ["math", "mml:math"].contains(&tag.name) || self.mathml.is_open();
        let has_end = !is_void && !tag.is_self_closing() && self.open.len() < DEPTH_LIMIT;
        if is_mathml {
            self.mathml.start(tag);
        }
        if has_end {
            self.open.push((tag.name.to_owned(), is_mathml));
        } else if is_mathml {
            self.mathml.end();
        }
    }

    pub fn text(&mut self, text: &str) {
        if self.is_in_source {
            self.source.push_str(text);
        } else if self.mathml.is_open() {
            self.mathml.text(text);
        } else {
            self.drawn.push_str(text);
        }
    }

    /// Says whether the tag was one of its own. Any other ends it.
    pub fn end(&mut self, name: &str) -> bool {
        self.is_in_source = false;
        let found = self.open.iter().rposition(|(open, _)| open == name);
        for (_, is_mathml) in self.open.drain(found.unwrap_or(0)..) {
            if is_mathml {
                self.mathml.end();
            }
        }
        found.is_some()
    }

    pub fn finish(self) -> FormulaText {
        let tex = if self.source.trim().is_empty() { self.mathml.finish() } else { self.source };
        let tex = Vec::from_iter(tex.split_whitespace()).join(" ");
        // MediaWiki puts this around every formula.
        let unwrapped = [r"{\displaystyle ", r"{\textstyle "]
            .iter()
            .find_map(|start| tex.strip_prefix(start)?.strip_suffix('}'));
        match unwrapped.unwrap_or(&tex).trim() {
            "" => FormulaText::Drawn(self.drawn.replace('\u{200b}', "")),
            tex if self.is_display => FormulaText::Tex(format!("$${tex}$$")),
            tex => FormulaText::Tex(format!("${tex}$")),
        }
    }
}
