//! The keys that move a field's caret, select, and erase.

use winit::keyboard::NamedKey;

use super::Field;
use crate::input::Press;
use crate::paint::Fonts;

const PAGE_LINES: usize = 15;

impl Field {
    pub(super) fn move_or_erase(&mut self, press: &Press, fonts: &mut Fonts) {
        use NamedKey::{ArrowLeft, ArrowRight, Backspace, Delete, End, Home};
        let mut driver = self.editor.driver(&mut fonts.faces, &mut fonts.layouts);
        if press.shortcut() == Some('a') {
            return driver.select_all();
        }
        if let Some(lines) = press.step(PAGE_LINES) {
            let selection = *driver.editor.raw_selection();
            let moved = selection.move_lines(driver.layout(), lines, press.has_shift());
            return driver.set_selection(moved);
        }
        let named = match press.named {
            Some(ArrowLeft) if press.is_by_lines() => Some(Home),
            Some(ArrowRight) if press.is_by_lines() => Some(End),
            named => named,
        };
        if named == Some(Backspace) && press.is_by_lines() {
            driver.select_to_line_start();
        }
        match (named, press.is_by_words(), press.has_shift()) {
            (Some(Backspace), false, _) => driver.backdelete(),
            (Some(Backspace), true, _) => driver.backdelete_word(),
            (Some(Delete), false, _) => driver.delete(),
            (Some(Delete), true, _) => driver.delete_word(),
            (Some(ArrowLeft), false, false) => driver.move_left(),
            (Some(ArrowLeft), false, true) => driver.select_left(),
            (Some(ArrowLeft), true, false) => driver.move_word_left(),
            (Some(ArrowLeft), true, true) => driver.select_word_left(),
            (Some(ArrowRight), false, false) => driver.move_right(),
            (Some(ArrowRight), false, true) => driver.select_right(),
            (Some(ArrowRight), true, false) => driver.move_word_right(),
            (Some(ArrowRight), true, true) => driver.select_word_right(),
            (Some(Home), false, false) => driver.move_to_line_start(),
            (Some(Home), false, true) => driver.select_to_line_start(),
            (Some(Home), true, false) => driver.move_to_text_start(),
            (Some(Home), true, true) => driver.select_to_text_start(),
            (Some(End), false, false) => driver.move_to_line_end(),
            (Some(End), false, true) => driver.select_to_line_end(),
            (Some(End), true, false) => driver.move_to_text_end(),
            (Some(End), true, true) => driver.select_to_text_end(),
            _ => {}
        }
    }
}
