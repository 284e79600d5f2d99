//! Drawing: colours, icons, laid-out text, and a canvas that also notes what is where.

mod palette;

mod icons;

mod text;

mod control;

mod canvas;

mod canvas_text;

pub use canvas::{Canvas, Painter};
pub use control::Control;
pub use icons::{Icon, tray_pixels};
pub use palette::{Colour, Palette};
pub use text::{Fonts, Style};
