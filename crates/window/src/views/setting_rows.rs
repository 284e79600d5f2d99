//! The rows and messages that the pages of settings are made of.

use accesskit::Role;
use cliplog_chooser::Highlighted;
use cliplog_chooser::text::block;
use vello_cpu::kurbo::Rect;

use super::overlays::framed_field;
use super::parts::{Canvas, Cut, MARGIN, RADIUS, row_ground, with_height};
use crate::field::Field;
use crate::input::Click;
use crate::paint::{Colour, Control, Style};

const VALUE_WIDTH: f64 = 190.0;

/// A row's label, the line under it, and its value.
pub type Described = (String, String, Shown);

pub enum Shown {
    Switch(bool),
    /// Faint where it stands for no value.
    Value(String, bool),
    Button(&'static str),
}

pub fn draw_message(canvas: &mut Canvas, area: &mut Rect, message: &str, colour: Colour) {
    let text = Highlighted::from(block(message).as_str());
    let (height, _) = canvas.measure(&text, area.inflate(-12.0, 0.0), Style::SMALL);
    let ground = area.cut_top(height + 16.0);
    canvas.fill(ground, RADIUS, canvas.palette.tile);
    canvas.paragraph(&text, ground.inflate(-12.0, -8.0), Style::SMALL, colour);
    canvas.note(Control::new(ground, Role::Label, text.text));
    area.cut_top(MARGIN);
}

/// A field takes the place of the value.
pub fn draw_row(
    canvas: &mut Canvas,
    area: Rect,
    place: usize,
    is_selected: bool,
    (label, about, shown): Described,
    field: Option<&mut Field>,
) {
    let palette = canvas.palette;
    row_ground(canvas, area, is_selected);
    let mut rest = area.inflate(-12.0, -4.0);
    let mut room = rest.cut_right(VALUE_WIDTH);
    canvas.line(&label, rest.cut_top(20.0), Style::BODY, palette.text);
    canvas.line(&about, rest, Style::SMALL, palette.faint);
    let value = match &shown {
        Shown::Switch(is_on) => {
            if *is_on {
                "on"
            } else {
                "off"
            }
        }
        Shown::Value(value, _) => value,
        Shown::Button(verb) => verb,
    };
    let control = Control::new(area, Role::ListBoxOption, format!("{label}, {value}"));
    canvas.note(control.on_click(Click::Row(place)).on(is_selected && field.is_none()));

    if let Some(field) = field {
        return framed_field(canvas, with_height(room, 32.0), field, &label, "");
    }
    let width = canvas.width_of(value, Style::PREVIEW);
    match shown {
        Shown::Switch(is_on) => {
            let mut track = with_height(room.cut_right(36.0), 20.0);
            canvas.fill(track, 10.0, if is_on { palette.accent } else { palette.edge });
            let knob = if is_on { track.cut_right(20.0) } else { track.cut_left(20.0) };
            canvas.fill(knob.inset(-3.0), 7.0, if is_on { palette.on_accent } else { palette.window });
        }
        Shown::Value(_, is_faint) => {
            canvas.line(
                value,
                room.cut_right(width),
                Style::PREVIEW,
                if is_faint { palette.faint } else { palette.accent },
            );
        }
        Shown::Button(_) => {
            let button = with_height(room.cut_right(width + 22.0), 28.0);
            canvas.outline(button, 6.0, palette.edge);
            canvas.centred_line(value, button, Style::PREVIEW, palette.text);
        }
    }
}
