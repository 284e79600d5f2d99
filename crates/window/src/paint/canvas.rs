//! One frame. Its measures are in points, and its edges are put on whole pixels.

use std::sync::Arc;

use vello_cpu::kurbo::{Affine, Point, Rect, Shape, Size, Stroke, Vec2};
use vello_cpu::peniko::{ImageQuality, ImageSampler};
use vello_cpu::{Image, ImageSource, Pixmap, PixmapMut, RenderContext};

use super::control::Control;
use super::icons::Icon;
use super::palette::{Colour, Palette};
use super::text::Fonts;

const CURVE_TOLERANCE: f64 = 0.1;

/// What is kept from one frame to the next, while the window shows.
pub struct Painter {
    pub(super) context: RenderContext,
}

pub struct Canvas<'c, Click> {
    pub fonts: &'c mut Fonts,
    pub palette: &'static Palette,
    pub scale: f64,
    pub pointer: Option<Point>,
    /// Where an input method shows its candidates.
    pub caret: Option<Rect>,
    pub(super) painter: &'c mut Painter,
    controls: Vec<Control<Click>>,
    clip: Rect,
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

    pub fn add_control(&mut self, control: Control<Click>) {
        self.controls.push(Control { area: control.area.intersect(self.clip), ..control });
    }

    pub fn is_hovered(&self, area: Rect) -> bool {
        self.pointer.is_some_and(|pointer| area.intersect(self.clip).contains(pointer))
    }

    pub(super) fn in_pixels(&self, area: Rect) -> Rect {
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
            let path = area.to_rounded_rect(radius * self.scale).to_path(CURVE_TOLERANCE);
            self.painter.context.fill_path(&path);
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
}
