//! Drawing the pages. Measures are in points.

mod parts;

mod rows;

mod preview;

mod header;

mod footer;

mod overlays;

mod list;

mod editor;

mod reads;

mod settings;

mod frame;

pub use frame::{SIZE, draw};
