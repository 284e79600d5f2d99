//! Drawing a field, with its caret in sight.

use std::ops::Range;

use accesskit::Role;
use parley::BoundingBox;
use vello_cpu::kurbo::{Point, Rect, Vec2};

use super::Field;
use crate::input::Click;
use crate::paint::{Canvas, Control};

const CARET_WIDTH: f64 = 1.5;

/// How a field is shown in one frame.
#[derive(Default)]
pub struct Look<'l> {
    /// For a screen reader.
    pub name: &'l str,
    /// Follows the text, faintly.
    pub hint: &'l str,
    /// The bytes that get a background, such as a query's filters.
    pub tinted: &'l [Range<usize>],
    /// Another field has the keys, so this one shows no caret.
    pub is_idle: bool,
}

impl Field {
    pub fn draw(&mut self, canvas: &mut Canvas<Click>, area: Rect, look: Look) {
        let scale = canvas.scale;
        if self.laid_out_for != (scale, area.width()) {
            self.laid_out_for = (scale, area.width());
            self.editor.set_scale(scale as f32);
            self.editor.set_width(self.has_lines.then_some(((area.width() - CARET_WIDTH) * scale) as f32));
        }
        let layout = self.editor.layout(&mut canvas.fonts.faces, &mut canvas.fonts.layouts);
        let size = Vec2::new(layout.full_width().into(), layout.height().into()) / scale;
        let in_points =
            |of: BoundingBox| Rect::new(of.x0, of.y0, of.x1, of.y1).scale_from_origin(1.0 / scale);
        let caret = self.editor.cursor_geometry((CARET_WIDTH * scale) as f32).map(in_points);
        self.keep_in_sight(caret.filter(|_| self.follows_caret), size, area);
        let top = if self.has_lines { area.y0 } else { area.center().y - self.style.line_height() / 2.0 };
        self.corner = Point::new(area.x0, top) - self.scrolled;

        let corner = self.corner;
        let palette = canvas.palette;
        let Some(layout) = self.editor.try_layout() else { return };
        canvas.within(area, |canvas| {
            if !self.is_composing() {
                canvas.highlight(layout, corner, look.tinted.iter().cloned(), palette.line);
            }
            canvas.highlight(layout, corner, self.editor.raw_compose().clone(), palette.line);
            let selection = self.editor.raw_selection().text_range();
            canvas.highlight(layout, corner, [selection], palette.text_selection);
            canvas.layout(layout, corner, palette.text);
            if !self.is_composing() {
                let rest = Rect { x0: (corner.x + size.x + CARET_WIDTH).min(area.x1), ..area };
                canvas.line(look.hint, rest, self.style, palette.faint);
            }
            if let Some(caret) = caret.filter(|_| !look.is_idle) {
                canvas.fill(caret + corner.to_vec2(), 0.0, palette.accent);
            }
        });
        if !look.is_idle {
            canvas.caret = Some(in_points(self.editor.ime_cursor_area()) + corner.to_vec2());
        }
        let role = if self.has_lines { Role::MultilineTextInput } else { Role::TextInput };
        let control = Control::new(area, role, look.name).on_click(Click::Field).active(!look.is_idle);
        canvas.add_control(Control { value: Some(self.text()), ..control });
    }

    fn keep_in_sight(&mut self, caret: Option<Rect>, size: Vec2, area: Rect) {
        if let Some(caret) = caret {
            self.scrolled.x = self.scrolled.x.min(caret.x0).max(caret.x1 - area.width());
            self.scrolled.y = self.scrolled.y.min(caret.y0).max(caret.y1 - area.height());
        }
        self.scrolled.x = self.scrolled.x.min(size.x + CARET_WIDTH - area.width()).max(0.0);
        self.scrolled.y = self.scrolled.y.min(size.y - area.height()).max(0.0);
    }
}
