//! Drawing: colours, icons, laid-out text, and a canvas that also notes what is where.

mod palette;

mod icons;

mod text;

mod canvas;

pub use canvas::{Canvas, Control, Painter};
pub use icons::{Icon, tray_pixels};
pub use palette::{Colour, Palette};
pub use text::{Fonts, Style};
