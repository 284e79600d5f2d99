//! The tray icon.

mod menu;

#[cfg(target_os = "linux")]
mod status_notifier;

#[cfg(not(target_os = "linux"))]
mod native;

#[cfg(not(target_os = "linux"))]
pub use native::Tray;
#[cfg(target_os = "linux")]
pub use status_notifier::Tray;
