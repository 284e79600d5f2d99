//! Measuring and drawing text on a canvas.

use std::ops::Range;
use std::rc::Rc;

use cliplog_chooser::Highlighted;
use parley::{Affinity, Cursor, Layout, PositionedLayoutItem, Selection};
use vello_cpu::Glyph;
use vello_cpu::kurbo::{Point, Rect};

use super::canvas::Canvas;
use super::palette::Colour;
use super::text::{Fit, LaidOut, Style};

impl<Click> Canvas<'_, Click> {
    pub fn width_of(&mut self, text: &str, style: Style) -> f64 {
        let laid = self.fonts.lay_out(text, style, Fit::Line(u32::MAX), self.scale as f32);
        (f64::from(laid.layout.width()) / self.scale).ceil() + 1.0
    }

    /// One line at the start of `area`, in the middle of its height. Returns how wide it is.
    pub fn line(&mut self, text: &str, area: Rect, style: Style, colour: Colour) -> f64 {
        self.highlighted_line(&text.into(), area, style, colour)
    }

    pub fn centred_line(&mut self, text: &str, area: Rect, style: Style, colour: Colour) {
        let margin = ((area.width() - self.width_of(text, style)) / 2.0).max(0.0);
        self.line(text, area.inflate(-margin, 0.0), style, colour);
    }

    pub fn highlighted_line(&mut self, text: &Highlighted, area: Rect, style: Style, colour: Colour) -> f64 {
        let laid =
            self.fonts.lay_out(&text.text, style, Fit::Line(self.width_in_pixels(area)), self.scale as f32);
        let corner = Point::new(area.x0, area.center().y - style.line_height() / 2.0);
        let shown = text.matches.iter().map(|found| found.start.min(laid.length)..found.end.min(laid.length));
        self.highlight(&laid.layout, corner, shown, self.palette.matched);
        self.layout(&laid.layout, corner, colour);
        f64::from(laid.layout.width()) / self.scale
    }

    /// The height of a text that wraps to the width of `area`, and how far down its first match is.
    pub fn measure(&mut self, text: &Highlighted, area: Rect, style: Style) -> (f64, f64) {
        let laid = self.wrap(text, area, style);
        let first_match = text.matches.first().map_or(0, |found| found.start);
        let line = laid.layout.lines().find(|line| line.text_range().contains(&first_match));
        let height = (f64::from(laid.layout.height()) / self.scale).max(style.line_height());
        (height, line.map_or(0.0, |line| f64::from(line.metrics().block_min_coord) / self.scale))
    }

    /// It wraps, from the top of `area` down. Returns its height.
    pub fn paragraph(&mut self, text: &Highlighted, area: Rect, style: Style, colour: Colour) -> f64 {
        let laid = self.wrap(text, area, style);
        self.highlight(&laid.layout, area.origin(), text.matches.iter().cloned(), self.palette.matched);
        self.layout(&laid.layout, area.origin(), colour);
        self.measure(text, area, style).0
    }

    fn wrap(&mut self, text: &Highlighted, area: Rect, style: Style) -> Rc<LaidOut> {
        let fit = Fit::Wrapped(self.width_in_pixels(area));
        self.fonts.lay_out(&text.text, style, fit, self.scale as f32)
    }

    fn width_in_pixels(&self, area: Rect) -> u32 {
        (area.width() * self.scale).round() as u32
    }

    /// Fills what is behind these bytes of a text.
    pub fn highlight(
        &mut self,
        layout: &Layout<()>,
        corner: Point,
        ranges: impl IntoIterator<Item = Range<usize>>,
        colour: Colour,
    ) {
        for range in ranges.into_iter().filter(|range| !range.is_empty()) {
            let start = Cursor::from_byte_index(layout, range.start, Affinity::Downstream);
            let end = Cursor::from_byte_index(layout, range.end, Affinity::Upstream);
            for (bounds, _) in Selection::new(start, end).geometry(layout) {
                let area =
                    Rect::new(bounds.x0, bounds.y0, bounds.x1, bounds.y1).scale_from_origin(1.0 / self.scale);
                let area = (area + corner.to_vec2()).inflate(0.0, -1.0);
                if area.overlaps(self.bounds()) {
                    self.fill(area, 2.0, colour);
                }
            }
        }
    }

    pub fn layout(&mut self, layout: &Layout<()>, corner: Point, colour: Colour) {
        let corner = (corner.to_vec2() * self.scale).round();
        let visible = self.in_pixels(self.bounds()) - corner;
        let context = &mut self.painter.context;
        context.set_paint(colour);
        for line in layout.lines() {
            let metrics = line.metrics();
            let is_above = f64::from(metrics.block_max_coord) < visible.y0;
            let is_below = f64::from(metrics.block_min_coord) > visible.y1;
            if is_above || is_below {
                continue;
            }
            for item in line.items() {
                let PositionedLayoutItem::GlyphRun(glyphs) = item else { continue };
                let run = glyphs.run();
                let variations = Vec::from_iter(run.normalized_coords().iter().map(|value| value.to_bits()));
                let placed = glyphs.positioned_glyphs();
                let placed = placed.map(|glyph| Glyph {
                    id: glyph.id,
                    x: glyph.x + corner.x as f32,
                    y: glyph.y + corner.y as f32,
                });
                let builder = context
                    .glyph_run(&mut self.fonts.outlines, run.font())
                    .font_size(run.font_size())
                    .hint(true);
                // A glyph that cannot be drawn costs only itself.
                _ = builder.normalized_coords(&variations).fill_glyphs(placed);
            }
        }
    }
}
