//! What several views have in common.

use accesskit::Role;
use cliplog_chooser::Highlighted;
use jiff::Timestamp;
use vello_cpu::kurbo::{Point, Rect};

use crate::input::Click;
use crate::paint::{self, Control, Icon, Style};

pub type Canvas<'c> = paint::Canvas<'c, Click>;

pub const HEADER_HEIGHT: f64 = 52.0;
pub const FOOTER_HEIGHT: f64 = 38.0;
pub const ROW_HEIGHT: f64 = 46.0;
/// Around the rows.
pub const MARGIN: f64 = 8.0;
/// From an edge to the text.
pub const PADDING: f64 = 16.0;
pub const RADIUS: f64 = 7.0;
pub const SEPARATOR: &str = "  ·  ";

/// The three bands of every page.
pub struct Bands {
    pub header: Rect,
    pub body: Rect,
    pub footer: Rect,
}

/// Cutting a piece off what is left of an area.
pub trait Cut {
    fn cut_left(&mut self, width: f64) -> Rect;
    fn cut_right(&mut self, width: f64) -> Rect;
    fn cut_top(&mut self, height: f64) -> Rect;
    fn cut_bottom(&mut self, height: f64) -> Rect;
}

impl Cut for Rect {
    fn cut_left(&mut self, width: f64) -> Rect {
        let piece = Rect { x1: (self.x0 + width).min(self.x1), ..*self };
        self.x0 = piece.x1;
        piece
    }

    fn cut_right(&mut self, width: f64) -> Rect {
        let piece = Rect { x0: (self.x1 - width).max(self.x0), ..*self };
        self.x1 = piece.x0;
        piece
    }

    fn cut_top(&mut self, height: f64) -> Rect {
        let piece = Rect { y1: (self.y0 + height).min(self.y1), ..*self };
        self.y0 = piece.y1;
        piece
    }

    fn cut_bottom(&mut self, height: f64) -> Rect {
        let piece = Rect { y0: (self.y1 - height).max(self.y0), ..*self };
        self.y1 = piece.y0;
        piece
    }
}

pub fn with_height(area: Rect, height: f64) -> Rect {
    Rect::from_center_size(area.center(), (area.width(), height))
}

pub fn ago(time: Timestamp) -> String {
    let age = cliplog_chooser::text::age(time);
    if age.ends_with('s') { "just now".into() } else { format!("{age} ago") }
}

/// The ground of a row that can be selected.
pub fn row_ground(canvas: &mut Canvas, area: Rect, is_selected: bool) {
    if is_selected {
        canvas.fill(area, RADIUS, canvas.palette.selected);
    } else if canvas.is_hovered(area) {
        canvas.fill(area, RADIUS, canvas.palette.hover);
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

pub fn hint_width(canvas: &mut Canvas, label: &str, key: &str) -> f64 {
    let gap = if key.is_empty() { 0.0 } else { 6.0 };
    canvas.width_of(label, Style::SMALL) + gap + key_cap_width(canvas, key) + 14.0
}

/// A button that shows its key.
pub fn hint(canvas: &mut Canvas, area: Rect, label: &str, key: &str, click: Click) {
    let button = with_height(area, 28.0);
    if canvas.is_hovered(button) {
        canvas.fill(button, 6.0, canvas.palette.tile);
    }
    let mut rest = button.inflate(-7.0, 0.0);
    let cap = rest.cut_right(key_cap_width(canvas, key));
    key_cap(canvas, key, cap);
    canvas.line(label, rest, Style::SMALL, canvas.palette.text);
    canvas.note(Control::new(button, Role::Button, label).on_click(click));
}

/// From the right, as many as fit. Returns the room that is left.
pub fn hints(canvas: &mut Canvas, mut area: Rect, hints: Vec<(String, String, Click)>) -> Rect {
    for (label, key, click) in hints {
        let width = hint_width(canvas, &label, &key);
        if width <= area.width() {
            hint(canvas, area.cut_right(width), &label, &key, click);
        }
    }
    area
}

pub fn icon_button(canvas: &mut Canvas, middle: Point, icon: Icon, name: &str, click: Click) {
    let area = Rect::from_center_size(middle, (30.0, 30.0));
    if canvas.is_hovered(area) {
        canvas.fill(area, 6.0, canvas.palette.tile);
    }
    canvas.icon(icon, middle, 16.0, canvas.palette.faint);
    canvas.note(Control::new(area, Role::Button, name).on_click(click));
}

/// The header of a page that lies over the list.
pub fn title(canvas: &mut Canvas, mut header: Rect, title: &str) {
    icon_button(canvas, header.cut_left(48.0).center(), Icon::Back, "Back", Click::Back);
    canvas.line(title, header, Style::TITLE.bold(), canvas.palette.text);
    canvas.note(Control::new(header, Role::Heading, title));
}

/// What stands in the middle of an area that has no rows. Returns the room below it.
pub fn placeholder(canvas: &mut Canvas, area: Rect, icon: Icon, title: &str, lines: &[String]) -> Rect {
    let mut rest = Rect { y0: area.center().y - 80.0, ..area.inflate(-2.0 * PADDING, 0.0) };
    let tile = Rect::from_center_size(rest.cut_top(64.0).center(), (52.0, 52.0));
    canvas.fill(tile, 13.0, canvas.palette.tile);
    canvas.icon(icon, tile.center(), 26.0, canvas.palette.faint);
    canvas.centred_line(title, rest.cut_top(36.0), Style::TITLE.bold(), canvas.palette.text);
    for line in lines {
        if canvas.width_of(line, Style::PREVIEW) <= rest.width() {
            canvas.centred_line(line, rest.cut_top(21.0), Style::PREVIEW, canvas.palette.faint);
        } else {
            let height = canvas.paragraph(
                &Highlighted::from(line.as_str()),
                rest,
                Style::PREVIEW,
                canvas.palette.faint,
            );
            rest.cut_top(height);
        }
    }
    canvas.note(Control::new(area, Role::Status, format!("{title}. {}", lines.join(" "))));
    rest
}
