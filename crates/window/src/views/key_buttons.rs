//! Buttons that show their key, as in the footer of each page.

use accesskit::Role;
use cliplog_chooser::Command;
use vello_cpu::kurbo::Rect;

use super::parts::{Canvas, Cut, with_height};
use crate::input::{Click, key_name_of};
use crate::paint::{Control, Style};

pub struct KeyButton {
    label: String,
    /// Empty where it has none.
    key: String,
    click: Click,
}

impl KeyButton {
    pub fn new(label: &str, key: &str, click: Click) -> Self {
        Self { label: label.to_owned(), key: key.to_owned(), click }
    }

    pub fn command(label: &str, command: Command) -> Self {
        Self::new(label, &key_name_of(&command), Click::Command(command))
    }

    pub fn escape(label: &str) -> Self {
        Self::new(label, "Esc", Click::Back)
    }

    pub fn enter(label: &str) -> Self {
        Self::new(label, "Enter", Click::Confirm)
    }

    pub fn width(&self, canvas: &mut Canvas) -> f64 {
        let gap = if self.key.is_empty() { 0.0 } else { 6.0 };
        canvas.width_of(&self.label, Style::SMALL) + gap + key_cap_width(canvas, &self.key) + 14.0
    }

    pub fn draw(self, canvas: &mut Canvas, area: Rect) {
        let button = with_height(area, 28.0);
        if canvas.is_hovered(button) {
            canvas.fill(button, 6.0, canvas.palette.tile);
        }
        let mut rest = button.inflate(-7.0, 0.0);
        let cap = rest.cut_right(key_cap_width(canvas, &self.key));
        key_cap(canvas, &self.key, cap);
        canvas.line(&self.label, rest, Style::SMALL, canvas.palette.text);
        canvas.add_control(Control::new(button, Role::Button, self.label).on_click(self.click));
    }
}

pub fn key_cap_width(canvas: &mut Canvas, key: &str) -> f64 {
    if key.is_empty() { 0.0 } else { canvas.width_of(key, Style::SMALL) + 10.0 }
}

pub fn key_cap(canvas: &mut Canvas, key: &str, area: Rect) {
    let cap = with_height(area, 20.0);
    canvas.fill(cap, 4.0, canvas.palette.tile);
    canvas.centred_line(key, cap, Style::SMALL, canvas.palette.faint);
}

/// As many as fit. Returns the room that is left.
pub fn buttons_from_right(canvas: &mut Canvas, mut area: Rect, buttons: Vec<KeyButton>) -> Rect {
    for button in buttons {
        let width = button.width(canvas);
        if width <= area.width() {
            button.draw(canvas, area.cut_right(width));
        }
    }
    area
}

/// The footer of a page that lies over the list.
pub fn page_footer(canvas: &mut Canvas, footer: Rect, note: &str, buttons: Vec<KeyButton>) {
    let rest = buttons_from_right(canvas, footer.inflate(-9.0, 0.0), buttons);
    canvas.line(note, rest.inflate(-7.0, 0.0), Style::SMALL, canvas.palette.faint);
}
