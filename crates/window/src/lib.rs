//! The pop-up: a resident client of the daemon, with its hotkeys, its tray icon, and pasting.
//!
//! It draws on the processor, and loads the system's graphics libraries only when it runs.
//! Each module uses only those declared above it.

mod setup;

mod hotkey;

pub mod control;

mod paint;

mod signal;

mod system;

mod pasting;

mod watching;

mod loading;

mod tray;

mod input;

mod field;

mod scroll;

mod pages;

mod views;

mod accessibility;

mod surface;

mod shown;

mod resident;

mod app;

#[doc(hidden)]
pub mod fuzzing;

pub use app::run;
pub use setup::{Assistant, Settings, Setup, Value};
#[cfg(windows)]
pub use system::let_window_take_focus;

/// The window's class and app id, and the name of its desktop file.
const APP_ID: &str = "cliplog";
