//! The rows and messages that the pages of settings are made of.

use accesskit::Role;
use cliplog_chooser::Highlighted;
use cliplog_chooser::text::block;
use vello_cpu::kurbo::Rect;

use super::overlays::framed_field;
use super::parts::{Canvas, Cut, MARGIN, RADIUS, row_background, with_height};
use crate::field::Field;
use crate::input::Click;
use crate::paint::{Colour, Control, Style};

const VALUE_WIDTH: f64 = 190.0;

/// What one row says.
pub struct SettingRow {
    label: String,
    /// The line under the label.
    about: String,
    widget: Widget,
}

/// What stands at the right of a row.
pub enum Widget {
    Switch(bool),
    Value(String),
    /// Drawn faintly: a state, or what holds where no value is set.
    Note(String),
    Button(&'static str),
}

impl SettingRow {
    pub fn new(label: &str, about: &str, widget: Widget) -> Self {
        Self { label: label.to_owned(), about: about.to_owned(), widget }
    }
}

pub fn draw_message(canvas: &mut Canvas, area: &mut Rect, message: &str, colour: Colour) {
    let text = Highlighted::from(block(message).as_str());
    let (height, _) = canvas.measure(&text, area.inflate(-12.0, 0.0), Style::SMALL);
    let background = area.cut_top(height + 16.0);
    canvas.fill(background, RADIUS, canvas.palette.tile);
    canvas.paragraph(&text, background.inflate(-12.0, -8.0), Style::SMALL, colour);
    canvas.add_control(Control::new(background, Role::Label, text.text));
    area.cut_top(MARGIN);
}

/// A field takes the place of the value.
pub fn draw_row(
    canvas: &mut Canvas,
    area: Rect,
    place: usize,
    is_selected: bool,
    SettingRow { label, about, widget }: SettingRow,
    field: Option<&mut Field>,
) {
    let palette = canvas.palette;
    row_background(canvas, area, is_selected);
    let mut rest = area.inflate(-12.0, -4.0);
    let mut room = rest.cut_right(VALUE_WIDTH);
    canvas.line(&label, rest.cut_top(20.0), Style::BODY, palette.text);
    canvas.line(&about, rest, Style::SMALL, palette.faint);
    let value = match &widget {
        Widget::Switch(true) => "on",
        Widget::Switch(false) => "off",
        Widget::Value(value) | Widget::Note(value) => value,
        Widget::Button(verb) => verb,
    };
    let control = Control::new(area, Role::ListBoxOption, format!("{label}, {value}"));
    canvas.add_control(control.on_click(Click::Row(place)).active(is_selected && field.is_none()));

    if let Some(field) = field {
        return framed_field(canvas, with_height(room, 32.0), field, &label, "");
    }
    let width = canvas.width_of(value, Style::PREVIEW);
    match widget {
        Widget::Switch(is_on) => {
            let mut track = with_height(room.cut_right(36.0), 20.0);
            canvas.fill(track, 10.0, if is_on { palette.accent } else { palette.edge });
            let knob = if is_on { track.cut_right(20.0) } else { track.cut_left(20.0) };
            canvas.fill(knob.inset(-3.0), 7.0, if is_on { palette.on_accent } else { palette.window });
        }
        Widget::Value(_) => _ = canvas.line(value, room.cut_right(width), Style::PREVIEW, palette.accent),
        Widget::Note(_) => _ = canvas.line(value, room.cut_right(width), Style::PREVIEW, palette.faint),
        Widget::Button(_) => {
            let button = with_height(room.cut_right(width + 22.0), 28.0);
            canvas.outline(button, 6.0, palette.edge);
            canvas.centred_line(value, button, Style::PREVIEW, palette.text);
        }
    }
}
