//! The CSS declarations that bear on what a text means.

use crate::marks::Shift;

const PIXELS_IN_EM: f32 = 16.0;
/// A narrower margin is kerning, and no space.
const LEAST_GAP: f32 = 3.0;
/// The usual height of Word's text, in pixels.
const MS_WORD_EM: f32 = 13.0;
const OFF_SCREEN: f32 = -999.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Display {
    None,
    Inline,
    InlineBlock,
    Block,
    FlexOrGrid,
    InlineFlexOrGrid,
    Cell,
}

/// What the property `white-space` does to spaces and line breaks.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum WhiteSpace {
    #[default]
    Collapsed,
    LinesKept,
    Kept,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numerals {
    Digits,
    Letters,
    Capitals,
    Roman,
    CapitalRoman,
}

macro_rules! declared {
    ($($(#[$doc:meta])* $field:ident: $kind:ty,)*) => {
        /// Each field is `None` until a declaration sets it. Lengths are in pixels.
        #[derive(Clone, Copy, Default)]
        pub(super) struct Declared {
            $($(#[$doc])* pub $field: Option<$kind>,)*
        }

        impl Declared {
            pub fn overlaid_by(self, later: &Self) -> Self {
                Self { $($field: later.$field.or(self.$field),)* }
            }
        }
    };
}

declared! {
    display: Display,
    is_column: bool,
    is_visible: bool,
    is_transparent: bool,
    is_clipped: bool,
    hides_overflow: bool,
    is_out_of_flow: bool,
    has_font_size: bool,
    bold: bool,
    italic: bool,
    struck: bool,
    is_monospaced: bool,
    is_symbol_font: bool,
    has_background: bool,
    spaces: WhiteSpace,
    /// It is `pre`, and so does not wrap.
    is_preformatted: bool,
    shift: Option<Shift>,
    numerals: Numerals,
    /// From 1. Word marks a list's paragraphs with it.
    word_list_level: usize,
    is_word_list_label: bool,
    width: f32,
    height: f32,
    /// A least height or a padding gives it room, whatever its height.
    is_propped_open: bool,
    left: f32,
    top: f32,
    bottom: f32,
    margin_left: f32,
    margin_right: f32,
    padding_left: f32,
    padding_right: f32,
}

impl Declared {
    pub fn parse(css: &str) -> Self {
        let mut declared = Self::default();
        let css = css.to_ascii_lowercase();
        for (property, value) in css.split(';').filter_map(|declaration| declaration.split_once(':')) {
            let value = value.trim().trim_end_matches("!important").trim_end();
            if !["inherit", "unset", "revert"].contains(&value) {
                declared.set(property.trim(), value);
            }
        }
        declared
    }

    fn set(&mut self, property: &str, value: &str) {
        match property {
            "display" => self.display = display(value),
            "flex-direction" | "flex-flow" => self.is_column = Some(value.starts_with("column")),
            "visibility" => self.is_visible = Some(!["hidden", "collapse"].contains(&value)),
            "opacity" => self.is_transparent = Some(value.parse() == Ok(0.0)),
            "clip" => self.is_clipped = Some(is_empty_rectangle(value)),
            "clip-path" => self.is_clipped = Some(["inset(50%)", "inset(100%)"].contains(&value)),
            "overflow" | "overflow-y" => self.hides_overflow = Some(["hidden", "clip"].contains(&value)),
            "position" => self.is_out_of_flow = Some(["absolute", "fixed"].contains(&value)),
            "float" if value == "right" => self.margin_left = Some(LEAST_GAP),
            "font-size" if pixels(value) == Some(0.0) => self.has_font_size = Some(false),
            "font-size" | "font" => self.has_font_size = Some(true),
            // Google Docs wraps a whole copy in a `<b>` of normal weight.
            "font-weight" => {
                self.bold = Some(value.starts_with("bold") || value.parse().is_ok_and(|n: u32| n >= 600));
            }
            "font-style" => self.italic = Some(value == "italic" || value.starts_with("oblique")),
            "font-family" => {
                self.is_monospaced = Some(value.contains("monospace"));
                self.is_symbol_font = Some(
                    value.split(',').next().is_some_and(|first| first.trim_matches(['"', '\'']) == "symbol"),
                );
            }
            "mso-text-raise" => self.shift = Some(pixels(value).and_then(|rise| shift_by(rise / MS_WORD_EM))),
            "min-height" | "padding-top" | "padding-bottom" if pixels(value) != Some(0.0) => {
                self.is_propped_open = Some(true)
            }
            "text-decoration" | "text-decoration-line" => self.struck = Some(value.contains("line-through")),
            "background" | "background-color" => self.has_background = Some(true),
            "white-space" | "white-space-collapse" => {
                self.spaces = Some(spaces(value));
                self.is_preformatted = Some(value == "pre");
            }
            "vertical-align" | "font-variant-position" => self.shift = Some(shift(value)),
            "list-style-type" | "list-style" => self.numerals = value.split(' ').find_map(numerals),
            "mso-list" => {
                self.is_word_list_label = Some(value == "ignore");
                self.word_list_level =
                    value.split(' ').find_map(|word| word.strip_prefix("level")?.parse().ok());
            }
            "width" | "min-width" => self.width = pixels(value).filter(|&width| width > 0.0).or(self.width),
            "height" | "max-height" => self.height = pixels(value).or(self.height),
            "left" | "text-indent" => self.left = pixels(value).filter(|&left| left < 0.0).or(self.left),
            "top" => self.top = ems(value),
            "bottom" => self.bottom = ems(value),
            "margin" => (self.margin_left, self.margin_right) = sides(value),
            "padding" => (self.padding_left, self.padding_right) = sides(value),
            "margin-left" | "margin-inline-start" => self.margin_left = pixels(value),
            "margin-right" | "margin-inline-end" => self.margin_right = pixels(value),
            "padding-left" | "padding-inline-start" => self.padding_left = pixels(value),
            "padding-right" | "padding-inline-end" => self.padding_right = pixels(value),
            _ => {}
        }
    }

    pub fn is_block(&self) -> bool {
        matches!(self.display, Some(Display::Block | Display::FlexOrGrid))
    }

    /// Whether nothing inside the element can be seen, whatever that declares.
    pub fn conceals(&self) -> bool {
        let is_flat = self.hides_overflow == Some(true) && self.height.is_some_and(|height| height <= 1.0);
        let is_off_screen = self.left.is_some_and(|left| left <= OFF_SCREEN);
        self.display == Some(Display::None)
            || self.is_transparent == Some(true)
            || self.is_clipped == Some(true)
            || (is_flat && self.is_propped_open.is_none())
            || is_off_screen
    }

    /// Style sheets also shift a text by a part of its own height.
    pub fn shifted(&self) -> Option<Shift> {
        let is_in_flow = self.is_out_of_flow == Some(false);
        let rise = self.bottom.or(self.top.map(|top| -top)).filter(|_| is_in_flow).unwrap_or(0.0);
        let is_box = self.display.is_some_and(|display| display != Display::Inline);
        self.shift.flatten().or(shift_by(rise)).filter(|_| !is_box || self.has_font_size.is_some())
    }

    /// Whether an inline element stands off from the text before it, and from that after it.
    pub fn gaps(&self) -> (bool, bool) {
        let is_gap = |length: Option<f32>| length.is_some_and(|length| length >= LEAST_GAP);
        // Padding inside a coloured box belongs to the box.
        let counts_padding = self.has_background.is_none();
        let is_sized = self.display == Some(Display::InlineBlock) && self.width > Some(PIXELS_IN_EM);
        let is_apart = is_sized || self.display == Some(Display::Cell) || self.is_out_of_flow == Some(true);
        let before = is_gap(self.margin_left) || (counts_padding && is_gap(self.padding_left));
        let after = is_gap(self.margin_right) || (counts_padding && is_gap(self.padding_right));
        (is_apart || before, is_apart || after)
    }
}

fn display(value: &str) -> Option<Display> {
    Some(match value {
        "none" => Display::None,
        "inline" | "contents" => Display::Inline,
        "inline-block" | "inline-table" => Display::InlineBlock,
        "inline-flex" | "inline-grid" => Display::InlineFlexOrGrid,
        "flex" | "grid" => Display::FlexOrGrid,
        "table-cell" => Display::Cell,
        "block" | "flow-root" | "list-item" | "table" | "table-row" | "table-caption" => Display::Block,
        _ => return None,
    })
}

fn spaces(value: &str) -> WhiteSpace {
    match value {
        "pre-line" | "preserve-breaks" => WhiteSpace::LinesKept,
        "pre" | "pre-wrap" | "preserve" | "break-spaces" => WhiteSpace::Kept,
        _ => WhiteSpace::Collapsed,
    }
}

fn shift(value: &str) -> Option<Shift> {
    match value {
        "super" => Some(Shift::Raised),
        "sub" => Some(Shift::Lowered),
        _ => shift_by(ems(value).or_else(|| Some(value.strip_suffix('%')?.parse::<f32>().ok()? / 100.0))?),
    }
}

/// `rise` is a part of the text's height. A smaller one only lines it up.
fn shift_by(rise: f32) -> Option<Shift> {
    match rise {
        0.3.. => Some(Shift::Raised),
        ..=-0.25 => Some(Shift::Lowered),
        _ => None,
    }
}

fn numerals(value: &str) -> Option<Numerals> {
    Some(match value {
        "decimal" => Numerals::Digits,
        "lower-alpha" | "lower-latin" => Numerals::Letters,
        "upper-alpha" | "upper-latin" => Numerals::Capitals,
        "lower-roman" => Numerals::Roman,
        "upper-roman" => Numerals::CapitalRoman,
        _ => return None,
    })
}

fn pixels(length: &str) -> Option<f32> {
    let (number, unit) = length.split_at(length.find(char::is_alphabetic).unwrap_or(length.len()));
    let scale = match unit {
        "" | "px" => 1.0,
        "pt" => 4.0 / 3.0,
        "em" | "rem" => PIXELS_IN_EM,
        "ch" | "ex" => PIXELS_IN_EM / 2.0,
        _ => return None,
    };
    number.parse::<f32>().ok().map(|number| number * scale)
}

fn ems(length: &str) -> Option<f32> {
    length.strip_suffix("em")?.parse().ok()
}

/// The left and the right of one to four lengths.
fn sides(value: &str) -> (Option<f32>, Option<f32>) {
    let mut lengths = value.split_ascii_whitespace();
    let top = lengths.next();
    let right = lengths.next().or(top);
    let left = lengths.nth(1).or(right);
    (left.and_then(pixels), right.and_then(pixels))
}

fn is_empty_rectangle(value: &str) -> bool {
    let Some(edges) = value.strip_prefix("rect(") else { return false };
    let mut edges = edges.split([',', ' ', ')']).filter(|edge| !edge.is_empty());
    edges.all(|edge| pixels(edge).is_some_and(|edge| edge <= 1.0))
}
