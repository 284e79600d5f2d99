//! What several views have in common.

use accesskit::Role;
use cliplog_chooser::Highlighted;
use cliplog_chooser::text::age;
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
    let seconds = Timestamp::now().duration_since(time).as_secs();
    if seconds < 60 { "just now".into() } else { format!("{} ago", age(time)) }
}

/// Such as `firefox · 3h ago`. A left-to-right mark keeps a name in Arabic or Hebrew from turning the line.
pub fn facts_line(facts: &[String]) -> String {
    format!("\u{200e}{}", facts.join(SEPARATOR))
}

/// The background of a row that can be selected.
pub fn row_background(canvas: &mut Canvas, area: Rect, is_selected: bool) {
    if is_selected {
        canvas.fill(area, RADIUS, canvas.palette.selected);
    } else if canvas.is_hovered(area) {
        canvas.fill(area, RADIUS, canvas.palette.hover);
    }
}

pub fn icon_button(canvas: &mut Canvas, middle: Point, icon: Icon, name: &str, click: Click) {
    let area = Rect::from_center_size(middle, (30.0, 30.0));
    if canvas.is_hovered(area) {
        canvas.fill(area, 6.0, canvas.palette.tile);
    }
    canvas.icon(icon, middle, 16.0, canvas.palette.faint);
    canvas.add_control(Control::new(area, Role::Button, name).on_click(click));
}

/// The header of a page that lies over the list.
pub fn title(canvas: &mut Canvas, mut header: Rect, title: &str) {
    icon_button(canvas, header.cut_left(48.0).center(), Icon::Back, "Back", Click::Back);
    canvas.line(title, header, Style::TITLE.bold(), canvas.palette.text);
    canvas.add_control(Control::new(header, Role::Heading, title));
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
    canvas.add_control(Control::new(area, Role::Status, format!("{title}. {}", lines.join(" "))));
    rest
}
