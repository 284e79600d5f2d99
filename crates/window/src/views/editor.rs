//! The page on which a longer text is edited.

use cliplog_chooser::Key;

use super::parts::{Bands, Canvas, PADDING, hints, title};
use crate::field::Look;
use crate::input::{Click, name_of};
use crate::pages::Editor;
use crate::paint::Style;

pub fn draw(canvas: &mut Canvas, bands: &Bands, editor: &mut Editor) {
    title(canvas, bands.header, editor.title);
    editor.field.draw(
        canvas,
        bands.body.inflate(-PADDING, -12.0),
        Look { name: editor.title, ..Look::default() },
    );
    let keys = vec![
        ("Cancel".into(), "Esc".into(), Click::Back),
        ("Save".into(), name_of(Key::ControlEnter), Click::Confirm),
    ];
    let rest = hints(canvas, bands.footer.inflate(-9.0, 0.0), keys);
    canvas.line(editor.hint, rest.inflate(-7.0, 0.0), Style::SMALL, canvas.palette.faint);
}
