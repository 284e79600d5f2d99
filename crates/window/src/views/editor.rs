//! The page on which a longer text is edited.

use cliplog_chooser::Key;

use super::key_buttons::{KeyButton, page_footer};
use super::parts::{Bands, Canvas, PADDING, title};
use crate::field::Look;
use crate::input::{Click, name_of};
use crate::pages::Editor;

pub fn draw(canvas: &mut Canvas, bands: &Bands, editor: &mut Editor) {
    title(canvas, bands.header, editor.title);
    let look = Look { name: editor.title, ..Look::default() };
    editor.field.draw(canvas, bands.body.inflate(-PADDING, -12.0), look);
    let save = KeyButton::new("Save", &name_of(Key::ControlEnter), Click::Confirm);
    page_footer(canvas, bands.footer, editor.hint, vec![KeyButton::escape("Cancel"), save]);
}
