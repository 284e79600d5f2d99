//! What each page of the window holds, and what keys and clicks do there. The views draw them.

mod context;

mod editor;

mod preview;

mod list;

mod reads;

mod settings;

mod devices;

mod popup;

pub use context::{Context, Effect};
pub use devices::{DeviceRow, DevicesPage, device_rows};
pub use editor::Editor;
pub use list::List;
pub use popup::{Page, Popup};
pub use preview::Preview;
pub use reads::Reads;
pub use settings::{Setting, SettingsPage};
