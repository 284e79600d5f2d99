//! A text that is being edited.

mod moving;

mod drawing;

use cliplog_chooser::Link;
use cliplog_formats::Format;
use cliplog_protocol::call;
pub use drawing::Look;
use parley::PlainEditor;
use vello_cpu::kurbo::{Point, Vec2};
use winit::event::Ime;
use winit::keyboard::NamedKey;

use crate::input::{Gesture, Press};
use crate::paint::{Fonts, Style};

/// In bytes. Each key lays all of the text out again.
pub const TEXT_LIMIT: usize = 50_000;
const LINE_LIMIT: usize = 4000;
const UNDO_LIMIT: usize = 200;

pub struct Field {
    editor: PlainEditor<()>,
    style: Style,
    has_lines: bool,
    /// The text and the caret before each change.
    undo_steps: Vec<(String, usize)>,
    /// Where the last frame put the text's corner.
    corner: Point,
    scrolled: Vec2,
    follows_caret: bool,
    /// The scale and the width that it is laid out for.
    laid_out_for: (f64, f64),
}

impl Field {
    /// One line, all of it selected.
    pub fn line(text: &str, style: Style, fonts: &mut Fonts) -> Self {
        let mut field = Self { has_lines: false, ..Self::lines(text, style) };
        field.editor.driver(&mut fonts.faces, &mut fonts.layouts).select_all();
        field
    }

    pub fn lines(text: &str, style: Style) -> Self {
        let mut editor = PlainEditor::new(style.size.into());
        for property in style.properties() {
            editor.edit_styles().insert(property);
        }
        editor.set_text(text);
        Self {
            editor,
            style,
            has_lines: true,
            undo_steps: Vec::new(),
            corner: Point::ZERO,
            scrolled: Vec2::ZERO,
            follows_caret: true,
            laid_out_for: (0.0, 0.0),
        }
    }

    /// Without what an input method is still composing.
    pub fn text(&self) -> String {
        self.editor.text().to_string()
    }

    pub fn is_composing(&self) -> bool {
        self.editor.is_composing()
    }

    pub fn has_selection(&self) -> bool {
        self.editor.selected_text().is_some()
    }

    pub fn set_text(&mut self, text: &str, fonts: &mut Fonts) {
        self.editor.set_text(text);
        self.editor.driver(&mut fonts.faces, &mut fonts.layouts).move_to_text_end();
    }

    fn insert(&mut self, text: &str, fonts: &mut Fonts) {
        let limit = if self.has_lines { 2 * TEXT_LIMIT } else { LINE_LIMIT };
        let text = if self.has_lines {
            text.to_owned()
        } else {
            text.trim_end_matches(['\r', '\n']).replace(char::is_control, " ")
        };
        let room = text.floor_char_boundary(limit.saturating_sub(self.editor.raw_text().len()));
        self.editor.driver(&mut fonts.faces, &mut fonts.layouts).insert_or_replace_selection(&text[..room]);
    }

    pub fn compose(&mut self, ime: &Ime, fonts: &mut Fonts) {
        self.follows_caret = true;
        let mut driver = self.editor.driver(&mut fonts.faces, &mut fonts.layouts);
        match ime {
            Ime::Enabled => {}
            Ime::Preedit(text, caret) if !text.is_empty() => {
                let is_sound = |&(start, end): &(usize, usize)| text.get(start..end).is_some();
                driver.set_compose(text, caret.filter(is_sound));
            }
            Ime::Preedit(..) | Ime::Disabled => driver.clear_compose(),
            Ime::Commit(text) => self.insert(text, fonts),
        }
    }

    /// The clipboard is reached through the daemon.
    pub fn press(&mut self, press: &Press, fonts: &mut Fonts, link: &mut Link) {
        self.follows_caret = true;
        if press.shortcut() == Some('z') {
            return self.undo(fonts);
        }
        let text_before = self.text();
        let caret_before = self.editor.raw_selection().focus().index();
        match (press.shortcut(), press.named, press.typed()) {
            (Some('v'), ..) => self.paste(fonts, link),
            (_, Some(NamedKey::Insert), _) if press.has_shift() => self.paste(fonts, link),
            (Some('c'), ..) => _ = self.copy_selection(link),
            (Some('x'), ..) => self.cut_selection(fonts, link),
            (Some('u'), ..) if !self.has_lines => self.set_text("", fonts),
            (_, Some(NamedKey::Enter), _) if self.has_lines => {
                self.insert(if text_before.contains("\r\n") { "\r\n" } else { "\n" }, fonts);
            }
            (_, Some(NamedKey::Tab), _) if self.has_lines => self.insert("\t", fonts),
            (.., Some(text)) => self.insert(text, fonts),
            _ => self.move_or_erase(press, fonts),
        }
        if text_before != self.text() {
            self.undo_steps.drain(..self.undo_steps.len().saturating_sub(UNDO_LIMIT));
            self.undo_steps.push((text_before, caret_before));
        }
    }

    /// Says whether the clipboard now holds the selection.
    fn copy_selection(&self, link: &mut Link) -> bool {
        let Some(selected) = self.editor.selected_text() else { return false };
        link.call(call::Write(Format::Text, selected.into())).is_ok()
    }

    fn cut_selection(&mut self, fonts: &mut Fonts, link: &mut Link) {
        if self.copy_selection(link) {
            self.insert("", fonts);
        }
    }

    fn paste(&mut self, fonts: &mut Fonts, link: &mut Link) {
        if let Ok(value) = link.call(call::Read(Some(Format::Text))) {
            self.insert(&String::from_utf8_lossy(&value.bytes), fonts);
        }
    }

    fn undo(&mut self, fonts: &mut Fonts) {
        let Some((text, caret)) = self.undo_steps.pop() else { return };
        self.editor.set_text(&text);
        self.editor.driver(&mut fonts.faces, &mut fonts.layouts).move_to_byte(caret);
    }

    pub fn click(&mut self, gesture: Gesture, at: Point, fonts: &mut Fonts) {
        self.follows_caret = true;
        let (scale, _) = self.laid_out_for;
        let at = (at - self.corner) * scale;
        let x = at.x as f32;
        let y = if self.has_lines { at.y as f32 } else { 1.0 };
        let mut driver = self.editor.driver(&mut fonts.faces, &mut fonts.layouts);
        match gesture {
            Gesture::Double => driver.select_word_at_point(x, y),
            Gesture::Drag => driver.extend_selection_to_point(x, y),
            _ => driver.move_to_point(x, y),
        }
    }

    pub fn scroll(&mut self, by: f64) {
        self.follows_caret = false;
        self.scrolled.y += by;
    }
}
