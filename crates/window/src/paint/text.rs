//! Laying text out in the system's fonts.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::rc::Rc;

use icu_properties::CodePointSetData;
use icu_properties::props::EmojiPresentation;
use parley::{
    FontContext, FontFamily, FontWeight, GenericFamily, Layout, LayoutContext, LineHeight, OverflowWrap,
    StyleProperty, TextWrapMode, WordBreak,
};
use vello_cpu::Resources;

const ELLIPSIS: char = '…';
const AS_EMOJI: char = '\u{fe0f}';
const JOINER: char = '\u{200d}';

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Style {
    pub size: u8,
    pub is_bold: bool,
    pub is_code: bool,
}

impl Style {
    pub const TITLE: Self = Self { size: 16, ..Self::BODY };
    pub const BODY: Self = Self { size: 14, is_bold: false, is_code: false };
    pub const PREVIEW: Self = Self { size: 13, ..Self::BODY };
    pub const CODE: Self = Self { size: 12, is_code: true, ..Self::BODY };
    pub const SMALL: Self = Self { size: 12, ..Self::BODY };

    pub const fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub fn line_height(self) -> f64 {
        (f64::from(self.size) * 1.45).round()
    }

    /// A font is otherwise sought by script, which finds none for a symbol on Windows and macOS.
    fn family(self) -> StyleProperty<'static, ()> {
        let listed = |names: &'static str| StyleProperty::FontFamily(FontFamily::Source(names.into()));
        match (cfg!(target_os = "linux"), self.is_code) {
            (true, true) => GenericFamily::Monospace.into(),
            (true, false) => GenericFamily::SystemUi.into(),
            (false, true) => listed("Menlo, monospace, 'Segoe UI Symbol'"),
            (false, false) => listed("system-ui, 'Segoe UI Symbol', 'Apple Symbols', Menlo, 'DejaVu Sans'"),
        }
    }

    pub fn properties(self) -> [StyleProperty<'static, ()>; 5] {
        [
            self.family(),
            StyleProperty::FontSize(self.size.into()),
            StyleProperty::FontWeight(if self.is_bold { FontWeight::SEMI_BOLD } else { FontWeight::NORMAL }),
            StyleProperty::LineHeight(LineHeight::Absolute(self.line_height() as f32)),
            StyleProperty::OverflowWrap(OverflowWrap::Anywhere),
        ]
    }
}

/// Widths are in pixels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fit {
    /// One line, which ends in an ellipsis where it would be wider.
    Line(u32),
    Wrapped(u32),
}

pub(super) struct LaidOut {
    pub layout: Layout<()>,
    /// How many bytes of the text it shows.
    pub length: usize,
}

/// The system's fonts, and the layouts of the last frame, which the next one mostly needs again.
#[derive(Default)]
pub struct Fonts {
    pub faces: FontContext,
    pub layouts: LayoutContext<()>,
    /// The hinted outlines of the glyphs, which cost more than all the rest of a frame.
    pub(super) outlines: Resources,
    hasher: RandomState,
    /// By a hash, so that no copied text is kept here.
    this_frame: HashMap<u64, Rc<LaidOut>>,
    last_frame: HashMap<u64, Rc<LaidOut>>,
}

impl Fonts {
    pub(super) fn lay_out(&mut self, text: &str, style: Style, fit: Fit, scale: f32) -> Rc<LaidOut> {
        let key = self.hasher.hash_one((text, style, fit, scale.to_bits()));
        let known = self.this_frame.get(&key).cloned().or_else(|| self.last_frame.remove(&key));
        let laid = known.unwrap_or_else(|| Rc::new(self.fit(text, style, fit, scale)));
        self.this_frame.insert(key, laid.clone());
        laid
    }

    pub(super) fn finish_frame(&mut self) {
        self.last_frame = std::mem::take(&mut self.this_frame);
    }

    /// Lets go of all that was laid out. The fonts stay.
    pub fn clear(&mut self) {
        self.last_frame = HashMap::new();
        self.layouts = LayoutContext::new();
    }

    fn fit(&mut self, text: &str, style: Style, fit: Fit, scale: f32) -> LaidOut {
        let (Fit::Line(width) | Fit::Wrapped(width)) = fit;
        let is_one_line = matches!(fit, Fit::Line(_));
        let breaks = if is_one_line { WordBreak::BreakAll } else { WordBreak::Normal };
        let mut layout = self.build(text, style, StyleProperty::WordBreak(breaks), scale);
        layout.break_all_lines(Some(width as f32));
        if !is_one_line || layout.len() <= 1 {
            return LaidOut { layout, length: text.len() };
        }
        let ellipsis_width = f32::from(style.size) * scale;
        layout.break_all_lines(Some((width as f32 - ellipsis_width).max(0.0)));
        let length = layout.get(0).map_or(0, |line| text[line.text_range()].trim_end().len());
        let cut = format!("{}{ELLIPSIS}", &text[..length]);
        let mut layout = self.build(&cut, style, StyleProperty::TextWrapMode(TextWrapMode::NoWrap), scale);
        layout.break_all_lines(Some(width as f32));
        LaidOut { layout, length }
    }

    fn build(&mut self, text: &str, style: Style, wrapping: StyleProperty<()>, scale: f32) -> Layout<()> {
        let mut builder = self.layouts.ranged_builder(&mut self.faces, text, scale, true);
        for property in style.properties() {
            builder.push_default(property);
        }
        builder.push_default(wrapping);
        for range in emoji_in(text) {
            builder.push(GenericFamily::Emoji, range);
        }
        builder.build(text)
    }
}

/// Many text fonts have plain outlines for some emoji, which would otherwise be taken first.
fn emoji_in(text: &str) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        let is_emoji =
            CodePointSetData::new::<EmojiPresentation>().contains(c) || text[end..].starts_with(AS_EMOJI);
        match ranges.last_mut() {
            Some(last) if last.end == at && (is_emoji || c == AS_EMOJI || c == JOINER) => last.end = end,
            _ if is_emoji => ranges.push(at..end),
            _ => {}
        }
    }
    ranges
}
