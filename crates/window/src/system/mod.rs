//! What each system does its own way: hotkeys, the focus, and pressing the key that pastes.
//!
//! Each gives a `Hotkeys`, and a `Target`: the application that had the focus when the window opened.

mod common;

#[cfg(target_os = "linux")]
mod linux;

#[cfg(target_os = "macos")]
mod macos;

#[cfg(windows)]
mod windows;

#[cfg(not(target_os = "linux"))]
mod global_hotkeys;

pub use common::{HotkeyStatus, Pasting};
#[cfg(not(target_os = "linux"))]
pub use global_hotkeys::Hotkeys;
#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
#[cfg(windows)]
pub use windows::*;
