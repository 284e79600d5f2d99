//! Scrolling through rows of one height.

use std::ops::Range;

use accesskit::Role;
use vello_cpu::kurbo::{Point, Rect};

use crate::input::Click;
use crate::paint::{Canvas, Control};

const SHORTEST_THUMB: f64 = 24.0;
/// How many rows the bar leaves room for, while more will follow.
const ROWS_TO_COME: f64 = 120.0;
/// For a key that comes before the first frame.
const USUAL_PAGE: usize = 9;

#[derive(Default)]
pub struct Scroll {
    offset: f64,
    /// The row that the last frame had selected. Another one is brought into sight.
    selected: Option<usize>,
    area: Rect,
    row_height: f64,
    count: usize,
    /// Further rows will follow, which the bar leaves room for.
    pub has_more: bool,
}

impl Scroll {
    pub fn by(&mut self, distance: f64) {
        self.offset += distance;
    }

    /// The next frame brings the selected row into sight.
    pub fn show_selected(&mut self) {
        self.selected = None;
    }

    pub fn drag_to(&mut self, y: f64) {
        let part = (y - self.area.y0) / self.area.height();
        self.offset = part * self.height_for_bar() - self.area.height() / 2.0;
    }

    /// Whether the point is over the rows, or to their right.
    pub fn is_beside(&self, point: Point) -> bool {
        point.x >= self.area.x0
    }

    fn height(&self) -> f64 {
        self.row_height * self.count as f64
    }

    fn height_for_bar(&self) -> f64 {
        self.height() + if self.has_more { ROWS_TO_COME * self.row_height } else { 0.0 }
    }

    /// The first row of which most is in sight.
    pub fn first_row(&self) -> usize {
        (self.offset / self.row_height).round() as usize
    }

    pub fn rows_in_a_page(&self) -> usize {
        if self.count == 0 { USUAL_PAGE } else { (self.area.height() / self.row_height).max(1.0) as usize }
    }

    /// Returns the rows that are in sight.
    pub fn arrange(&mut self, area: Rect, row_height: f64, count: usize, selected: usize) -> Range<usize> {
        self.area = area;
        self.row_height = row_height;
        self.count = count;
        if self.selected != Some(selected) {
            self.selected = Some(selected);
            let top = selected as f64 * row_height;
            self.offset = self.offset.min(top).max(top + row_height - area.height());
        }
        self.offset = self.offset.min(self.height() - area.height()).max(0.0);
        let first = (self.offset / row_height) as usize;
        let end = ((self.offset + area.height()) / row_height).ceil() as usize;
        first..end.min(count)
    }

    pub fn area_of(&self, row: usize) -> Rect {
        let top = self.area.y0 + row as f64 * self.row_height - self.offset;
        Rect { y0: top, y1: top + self.row_height, ..self.area }
    }

    /// It stands in the margin to the right of the rows.
    pub fn draw_bar(&self, canvas: &mut Canvas<Click>) {
        let Rect { x1, y0, y1, .. } = self.area;
        let track = Rect::new(x1 - 2.0, y0, x1 + 8.0, y1);
        let hidden = self.height_for_bar() - track.height();
        if hidden > 0.0 {
            draw_thumb(canvas, track, track.height() / self.height_for_bar(), self.offset / hidden);
            canvas.add_control(Control::new(track, Role::ScrollBar, "").on_click(Click::Scrollbar));
        }
    }
}

/// `size` and `place` are from 0 to 1.
pub fn draw_thumb(canvas: &mut Canvas<Click>, track: Rect, size: f64, place: f64) {
    let length = (track.height() * size).max(SHORTEST_THUMB);
    let top = track.y0 + (track.height() - length) * place;
    let thumb = Rect::new(track.x1 - 6.0, top, track.x1 - 2.0, top + length);
    let colour = if canvas.is_hovered(track) { canvas.palette.faint } else { canvas.palette.edge };
    canvas.fill(thumb, 2.0, colour);
}
