//! The focus and the paste key on macOS.

#![expect(unsafe_code)]

use anyhow::{Context, Result, ensure};
use cliplog_protocol::Folders;
use objc2_app_kit::{
    NSApplicationActivationOptions, NSEvent, NSEventModifierFlags, NSRunningApplication, NSStatusWindowLevel,
    NSView, NSWindowCollectionBehavior, NSWorkspace,
};
use objc2_core_graphics::{
    CGEvent, CGEventFlags, CGEventSource, CGEventSourceStateID, CGEventTapLocation,
    CGPreflightPostEventAccess, CGRequestPostEventAccess,
};
use winit::event_loop::{ActiveEventLoop, EventLoopBuilder};
use winit::platform::macos::{ActivationPolicy, EventLoopBuilderExtMacOS};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Window, WindowAttributes};

use super::common::{Pasting, wait_for_focus, wait_for_release};
use crate::hotkey::{Hotkey, HotkeyKey};
use crate::signal::{Signal, Signals};

/// The signs of a US keyboard, by the codes of their keys. A space stands for a key with none.
const US_SIGNS: &[u8] = br"asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\,/nm.  `";
const US_V_KEY: u16 = 9;
/// Some applications, such as remote desktops, ask which of the two keys is down.
const LEFT_COMMAND: CGEventFlags = CGEventFlags::from_bits_retain(0x8);
const NOT_ALLOWED: &str = "macOS does not let cliplog paste. In System Settings, Privacy & Security, \
    Accessibility, allow cliplog, or the terminal that started it.";

#[link(name = "ApplicationServices", kind = "framework")]
unsafe extern "C" {
    safe fn AXIsProcessTrusted() -> u8;
}

/// The second call keeps its first answer for as long as the process lives.
fn may_paste() -> bool {
    AXIsProcessTrusted() != 0 || CGPreflightPostEventAccess()
}

/// It has no icon in the Dock, and takes no focus at login.
pub fn prepare_loop(builder: &mut EventLoopBuilder<Signal>) {
    builder.with_activation_policy(ActivationPolicy::Accessory).with_activate_ignoring_other_apps(false);
    builder.with_default_menu(false);
}

/// The window's own theme says whether the desktop is dark.
pub fn watch_theme(_: Signals) {}

pub fn stop_device_events(_: &ActiveEventLoop) {}

pub fn attributes(attributes: WindowAttributes, _: Option<String>) -> WindowAttributes {
    attributes
}

/// It would otherwise open on another Space than that of an application in full screen.
pub fn show_on_every_space(window: &Window) {
    let Ok(RawWindowHandle::AppKit(handle)) = window.window_handle().map(|handle| handle.as_raw()) else {
        return;
    };
    // SAFETY: the view lives as long as the window, and this is the main thread.
    let view = unsafe { handle.ns_view.cast::<NSView>().as_ref() };
    if let Some(window) = view.window() {
        window.setCollectionBehavior(
            NSWindowCollectionBehavior::CanJoinAllSpaces | NSWindowCollectionBehavior::FullScreenAuxiliary,
        );
        window.setLevel(NSStatusWindowLevel);
    }
}

pub fn ask_to_paste(_: &Folders) -> Result<()> {
    ensure!(may_paste() || CGRequestPostEventAccess(), NOT_ALLOWED);
    Ok(())
}

pub struct Target {
    pid: Option<i32>,
    v_key: u16,
}

fn front_pid() -> Option<i32> {
    NSWorkspace::sharedWorkspace().frontmostApplication().map(|front| front.processIdentifier())
}

/// The key that gives a sign with Command. On a Dvorak keyboard the US key for V would give K.
fn key_of(sign: char) -> Option<u16> {
    let sign_of = |key| {
        let event = NSEvent::eventWithCGEvent(&*CGEvent::new_keyboard_event(None, key, true)?)?;
        Some(event.charactersByApplyingModifiers(NSEventModifierFlags::Command)?.to_string())
    };
    let mut keys = (0..).zip(US_SIGNS).filter(|&(_, &us_sign)| us_sign != b' ').map(|(key, _)| key);
    keys.find(|&key| sign_of(key).is_some_and(|given| given.chars().eq([sign])))
}

/// A hotkey is registered by its key's place, which is named as on a US keyboard.
pub fn as_on_us_keyboard(hotkey: Hotkey) -> Hotkey {
    let HotkeyKey::Character(sign) = hotkey.key else { return hotkey };
    let us_sign = key_of(sign).map_or(sign, |key| US_SIGNS[usize::from(key)].into());
    Hotkey { key: HotkeyKey::Character(us_sign), ..hotkey }
}

impl Target {
    /// The layout can be read only on the main thread.
    pub fn now(_: &Folders) -> Self {
        Self { pid: front_pid(), v_key: key_of('v').unwrap_or(US_V_KEY) }
    }

    /// The pointer's place, in points.
    pub fn point_in_use(&self) -> Option<(i32, i32)> {
        let pointer = CGEvent::location(Some(&*CGEvent::new(None)?));
        Some((pointer.x as i32, pointer.y as i32))
    }

    pub fn focus(&self, window: &Window) {
        window.focus_window();
    }

    pub fn is_focus_on(&self, window: &Window) -> bool {
        window.has_focus()
    }

    /// Such a click takes the focus away, which says it all.
    pub fn is_pointer_outside(&self, _: &Window) -> bool {
        false
    }

    pub fn give_focus_back(&self) {
        if let Some(application) =
            self.pid.and_then(NSRunningApplication::runningApplicationWithProcessIdentifier)
        {
            application.activateWithOptions(NSApplicationActivationOptions::empty());
        }
    }

    pub fn needs_permission(&self) -> bool {
        !may_paste()
    }

    pub fn why_no_paste(&self) -> Option<&'static str> {
        self.needs_permission().then_some(NOT_ALLOWED)
    }

    pub fn paste(&self, _: Pasting) -> Result<()> {
        let modifiers = CGEventFlags::MaskShift
            | CGEventFlags::MaskControl
            | CGEventFlags::MaskAlternate
            | CGEventFlags::MaskCommand;
        let held = || CGEventSource::flags_state(CGEventSourceStateID::HIDSystemState);
        wait_for_release(|| Ok(!held().intersects(modifiers)))?;
        wait_for_focus(|| Ok(front_pid() == self.pid))?;
        for is_down in [true, false] {
            let event =
                CGEvent::new_keyboard_event(None, self.v_key, is_down).context("macOS made no key event")?;
            CGEvent::set_flags(Some(&event), CGEventFlags::MaskCommand | LEFT_COMMAND);
            CGEvent::post(CGEventTapLocation::SessionEventTap, Some(&event));
        }
        Ok(())
    }
}
