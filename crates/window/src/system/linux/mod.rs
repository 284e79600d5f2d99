//! X11, the Wayland compositors that have wlroots' protocols, and those that have portals.

mod chord;

mod keymap;

mod mouse_selection;

mod grabs;

mod x11;

mod wlroots;

mod portals;

mod desktop;

pub use desktop::{Hotkeys, Target, attributes, prepare_loop, stop_device_events};
pub use portals::{ask_to_paste, watch_theme};
