//! The icons, as strokes in a square of 16.

use vello_cpu::kurbo::{Affine, BezPath, Cap, Join, Rect, Shape, Stroke};
use vello_cpu::peniko::ImageAlphaType;
use vello_cpu::{Pixmap, RenderContext, Resources};

use super::palette::{Colour, Palette};

const SIDE: f64 = 16.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Search,
    Text,
    Rich,
    Link,
    Image,
    Files,
    Key,
    Pin,
    Hidden,
    Settings,
    Back,
    Clipboard,
    Pause,
    Off,
}

impl Icon {
    fn path(self) -> &'static str {
        match self {
            Self::Search => "M2 7a5 5 0 1 0 10 0a5 5 0 1 0-10 0M10.7 10.7L14.2 14.2",
            Self::Text => "M3 4H13M3 8H13M3 12H9",
            Self::Rich => "M2 13L5.8 3L9.6 13M3.3 9.8H8.3M11.5 5H14.2M12.2 9H14.2M12.6 13H14.2",
            Self::Link => {
                "M7 4.6L8.3 3.3a3.1 3.1 0 0 1 4.4 4.4L11.4 9M9 11.4L7.7 12.7a3.1 3.1 0 0 1-4.4-4.4L4.6 7M6 10L10 6"
            }
            Self::Image => "M2 3H14V13H2ZM2 11L6 7L9.5 10.5L11.2 9L14 11.5M10.6 6h.1",
            Self::Files => "M2 3.5H6.3L7.8 5.3H14V12.8H2Z",
            Self::Key => "M2.2 10.8a3 3 0 1 0 6 0a3 3 0 1 0-6 0M7.4 8.6L13.4 2.6M11.4 4.6L13.6 6.8",
            Self::Pin => "M5.3 2H10.7M6.2 2V6.4L4 9.8H12L9.8 6.4V2M8 9.8V14.4",
            Self::Hidden => "M1.5 8Q8 .2 14.5 8Q8 15.8 1.5 8ZM2.8 13.4L13.2 2.6",
            Self::Settings => {
                "M2 5H8.2M12 5H14M2 11H4M7.8 11H14M8.2 5a1.9 1.9 0 1 0 3.8 0a1.9 1.9 0 1 0-3.8 0M4 11a1.9 1.9 0 1 0 3.8 0a1.9 1.9 0 1 0-3.8 0"
            }
            Self::Back => "M10 3L5 8L10 13",
            Self::Clipboard => "M5.7 3.2H3.5V14H12.5V3.2H10.3M5.7 2H10.3V4.6H5.7ZM6 8H10M6 11H8.6",
            Self::Pause => "M5.7 3.5V12.5M10.3 3.5V12.5",
            Self::Off => "M4.2 4.2L11.8 11.8M11.8 4.2L4.2 11.8",
        }
    }

    /// `square` is in pixels.
    pub(super) fn draw(self, context: &mut RenderContext, square: Rect, colour: Colour) {
        let scale = square.width() / SIDE;
        let path = BezPath::from_svg(self.path()).expect("an icon is a path");
        context.set_paint(colour);
        context.set_stroke(Stroke::new(1.4 * scale).with_caps(Cap::Round).with_join(Join::Round));
        context.stroke_path(&(Affine::translate(square.origin().to_vec2()) * Affine::scale(scale) * path));
    }
}

/// Red, green, blue and alpha. It has a background of its own, since a panel can have any colour.
pub fn tray_pixels(icon: Icon, side: u16) -> Vec<u8> {
    let mut context = RenderContext::new(side, side);
    let square = Rect::new(0.0, 0.0, side.into(), side.into());
    let palette = &Palette::LIGHT;
    context.set_paint(if icon == Icon::Clipboard { palette.accent } else { palette.faint });
    context.fill_path(&square.to_rounded_rect(square.width() / 4.5).to_path(0.1));
    icon.draw(&mut context, square.inset(-square.width() / 8.0), palette.on_accent);
    let mut pixels = Pixmap::new(side, side);
    context.flush();
    context.render(&mut pixels, &mut Resources::new());
    pixels.take_rgba8(ImageAlphaType::Alpha)
}
