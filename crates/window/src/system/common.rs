//! What is the same on every system.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

const POLL_INTERVAL: Duration = Duration::from_millis(2);
const FOCUS_TIMEOUT: Duration = Duration::from_secs(2);
const RELEASE_TIMEOUT: Duration = Duration::from_secs(10);

/// How binding the hotkeys went.
#[derive(Clone, Default)]
pub struct HotkeyStatus {
    pub problems: Vec<String>,
    /// How to get hotkeys, on a desktop that gives none.
    pub advice: Option<String>,
}

/// What a system needs to know for one paste.
#[cfg_attr(
    not(target_os = "linux"),
    expect(dead_code, reason = "elsewhere one key pastes in every application")
)]
pub struct Pasting<'a> {
    /// The hotkey's modifiers may still be down.
    pub follows_hotkey: bool,
    /// The user's own additions to those that are known.
    pub terminals: &'a [String],
    /// The clipboard's text, for a terminal that pastes only the mouse selection.
    pub text: &'a mut dyn FnMut() -> Option<Vec<u8>>,
}

fn wait_until(timeout: Duration, mut holds: impl FnMut() -> Result<bool>) -> Result<bool> {
    let deadline = Instant::now() + timeout;
    while Instant::now() < deadline {
        if holds()? {
            return Ok(true);
        }
        thread::sleep(POLL_INTERVAL);
    }
    Ok(false)
}

/// A paste into whatever else has the focus could send a text to the wrong people.
pub fn wait_for_focus(has_it: impl FnMut() -> Result<bool>) -> Result<()> {
    ensure!(wait_until(FOCUS_TIMEOUT, has_it)?, "the application did not get the focus back");
    Ok(())
}

/// A modifier that is still down would change what the paste key means.
pub fn wait_for_release(are_keys_up: impl FnMut() -> Result<bool>) -> Result<()> {
    ensure!(wait_until(RELEASE_TIMEOUT, are_keys_up)?, "a key is still held down");
    Ok(())
}
