//! One frame. Its measures are in points, and its edges are put on whole pixels.

use std::ops::Range;
use std::sync::Arc;

use accesskit::Role;
use cliplog_chooser::Highlighted;
use parley::{Affinity, Cursor, Layout, PositionedLayoutItem, Selection};
use vello_cpu::kurbo::{Affine, Point, Rect, Shape, Size, Stroke, Vec2};
use vello_cpu::peniko::{ImageQuality, ImageSampler};
use vello_cpu::{Glyph, Image, ImageSource, Pixmap, PixmapMut, RenderContext};

use super::icons::Icon;
use super::palette::{Colour, Palette};
use super::text::{Fit, Fonts, Style};

const CURVE_TOLERANCE: f64 = 0.1;

/// Something on the canvas, for the mouse and for a screen reader.
pub struct Control<Click> {
    pub area: Rect,
    pub role: Role,
    pub name: String,
    pub value: Option<String>,
    pub click: Option<Click>,
    /// A row that is selected, a switch that is on, a field that has the keys.
    pub is_on: bool,
}

/// What is kept from one frame to the next, while the window shows.
pub struct Painter {
    context: RenderContext,
}

pub struct Canvas<'c, Click> {
    pub fonts: &'c mut Fonts,
    pub palette: &'static Palette,
    pub scale: f64,
    pub pointer: Option<Point>,
    /// Where an input method shows its candidates.
    pub caret: Option<Rect>,
    painter: &'c mut Painter,
    controls: Vec<Control<Click>>,
    clip: Rect,
}

impl<Click> Control<Click> {
    pub fn new(area: Rect, role: Role, name: impl Into<String>) -> Self {
        Self { area, role, name: name.into(), value: None, click: None, is_on: false }
    }

    pub fn on_click(self, click: Click) -> Self {
        Self { click: Some(click), ..self }
    }

    pub fn on(self, is_on: bool) -> Self {
        Self { is_on, ..self }
    }
}

impl Painter {
    pub fn new(width: u16, height: u16) -> Self {
        Self { context: RenderContext::new(width, height) }
    }

    pub fn size(&self) -> (u16, u16) {
        (self.context.width(), self.context.height())
    }

    /// Fills `pixels` with red, green, blue and alpha.
    pub fn render(&mut self, pixels: &mut [u8], fonts: &mut Fonts) {
        let (width, height) = self.size();
        self.context.flush();
        if let Some(target) = PixmapMut::new(width, height, pixels) {
            self.context.render(target, &mut fonts.outlines);
        }
    }
}

impl<'c, Click> Canvas<'c, Click> {
    pub fn begin(
        painter: &'c mut Painter,
        fonts: &'c mut Fonts,
        palette: &'static Palette,
        scale: f64,
    ) -> Self {
        painter.context.reset();
        let (width, height) = painter.size();
        let clip = (Size::new(width.into(), height.into()) / scale).to_rect();
        Self { fonts, palette, scale, pointer: None, caret: None, painter, controls: Vec::new(), clip }
    }

    pub fn finish(self) -> Vec<Control<Click>> {
        self.fonts.finish_frame();
        self.controls
    }

    /// What can be drawn on now.
    pub fn bounds(&self) -> Rect {
        self.clip
    }

    pub fn note(&mut self, control: Control<Click>) {
        self.controls.push(Control { area: control.area.intersect(self.clip), ..control });
    }

    pub fn is_hovered(&self, area: Rect) -> bool {
        self.pointer.is_some_and(|pointer| area.intersect(self.clip).contains(pointer))
    }

    fn in_pixels(&self, area: Rect) -> Rect {
        area.scale_from_origin(self.scale).round()
    }

    pub fn within<T>(&mut self, area: Rect, draw: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.clip;
        self.clip = area.intersect(outer);
        let pixels = self.in_pixels(self.clip);
        self.painter.context.push_clip_rect(&pixels);
        let drawn = draw(self);
        self.painter.context.pop_clip();
        self.clip = outer;
        drawn
    }

    pub fn fill(&mut self, area: Rect, radius: f64, colour: Colour) {
        self.painter.context.set_paint(colour);
        self.fill_with_paint(area, radius);
    }

    fn fill_with_paint(&mut self, area: Rect, radius: f64) {
        let area = self.in_pixels(area);
        if radius == 0.0 {
            self.painter.context.fill_rect(&area);
        } else {
            self.painter
                .context
                .fill_path(&area.to_rounded_rect(radius * self.scale).to_path(CURVE_TOLERANCE));
        }
    }

    pub fn outline(&mut self, area: Rect, radius: f64, colour: Colour) {
        let width = self.scale.floor().max(1.0);
        let path = self.in_pixels(area).inset(-width / 2.0).to_rounded_rect(radius * self.scale);
        self.painter.context.set_paint(colour);
        self.painter.context.set_stroke(Stroke::new(width));
        self.painter.context.stroke_path(&path.to_path(CURVE_TOLERANCE));
    }

    pub fn shadow(&mut self, area: Rect) {
        let area = self.in_pixels(area + Vec2::new(0.0, 3.0));
        self.painter.context.set_paint(Colour::from_rgba8(0, 0, 0, 70));
        self.painter.context.fill_blurred_rounded_rect(
            &area,
            8.0 * self.scale as f32,
            7.0 * self.scale as f32,
        );
    }

    pub fn icon(&mut self, icon: Icon, middle: Point, side: f64, colour: Colour) {
        let square = self.in_pixels(Rect::from_center_size(middle, (side, side)));
        icon.draw(&mut self.painter.context, square, colour);
    }

    /// The picture covers `area`, and loses what does not fit.
    pub fn picture(&mut self, pixels: &Arc<Pixmap>, area: Rect, radius: f64) {
        let target = self.in_pixels(area);
        let size = Size::new(pixels.width().into(), pixels.height().into());
        let zoom = (target.width() / size.width).max(target.height() / size.height);
        let corner = Rect::from_center_size(target.center(), size * zoom).origin();
        let sampler = ImageSampler { quality: ImageQuality::Medium, ..ImageSampler::default() };
        let context = &mut self.painter.context;
        context.set_paint(Image { image: ImageSource::Pixmap(pixels.clone()), sampler });
        context.set_paint_transform(Affine::translate(corner.to_vec2()) * Affine::scale(zoom));
        self.fill_with_paint(area, radius);
        self.painter.context.reset_paint_transform();
    }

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
        let laid = self.fonts.lay_out(
            &text.text,
            style,
            Fit::Wrapped(self.width_in_pixels(area)),
            self.scale as f32,
        );
        let first_match = text.matches.first().map_or(0, |found| found.start);
        let line = laid.layout.lines().find(|line| line.text_range().contains(&first_match));
        let height = (f64::from(laid.layout.height()) / self.scale).max(style.line_height());
        (height, line.map_or(0.0, |line| f64::from(line.metrics().block_min_coord) / self.scale))
    }

    /// It wraps, from the top of `area` down. Returns its height.
    pub fn paragraph(&mut self, text: &Highlighted, area: Rect, style: Style, colour: Colour) -> f64 {
        let laid = self.fonts.lay_out(
            &text.text,
            style,
            Fit::Wrapped(self.width_in_pixels(area)),
            self.scale as f32,
        );
        self.highlight(&laid.layout, area.origin(), text.matches.iter().cloned(), self.palette.matched);
        self.layout(&laid.layout, area.origin(), colour);
        self.measure(text, area, style).0
    }

    fn width_in_pixels(&self, area: Rect) -> u32 {
        (area.width() * self.scale).round() as u32
    }

    /// Fills what is behind these bytes of a text.
    pub fn highlight(
        &mut self,
        layout: &Layout<()>,
        corner: Point,
        ranges: impl Iterator<Item = Range<usize>>,
        colour: Colour,
    ) {
        for range in ranges.filter(|range| !range.is_empty()) {
            let start = Cursor::from_byte_index(layout, range.start, Affinity::Downstream);
            let end = Cursor::from_byte_index(layout, range.end, Affinity::Upstream);
            for (bounds, _) in Selection::new(start, end).geometry(layout) {
                let area =
                    Rect::new(bounds.x0, bounds.y0, bounds.x1, bounds.y1).scale_from_origin(1.0 / self.scale);
                let area = (area + corner.to_vec2()).inflate(0.0, -1.0);
                if area.overlaps(self.clip) {
                    self.fill(area, 2.0, colour);
                }
            }
        }
    }

    pub fn layout(&mut self, layout: &Layout<()>, corner: Point, colour: Colour) {
        let corner = (corner.to_vec2() * self.scale).round();
        let visible = self.in_pixels(self.clip) - corner;
        let context = &mut self.painter.context;
        context.set_paint(colour);
        for line in layout.lines() {
            let metrics = line.metrics();
            if f64::from(metrics.block_max_coord) < visible.y0
                || f64::from(metrics.block_min_coord) > visible.y1
            {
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
