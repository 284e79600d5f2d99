//! Drawing the pages. Measures are in points.

mod parts;

mod key_buttons;

mod rows;

mod preview;

mod header;

mod footer;

mod overlays;

mod list;

mod editor;

mod reads;

mod setting_rows;

mod settings;

mod devices;

mod frame;

pub use frame::{SIZE, draw};
