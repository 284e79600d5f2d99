//! The focus and the paste key on macOS.

use anyhow::{Context, Result, ensure};
use cliplog_protocol::Folders;
use objc2_app_kit::{
    NSApplicationActivationOptions, NSEvent, NSEventModifierFlags, NSRunningApplication, NSWorkspace,
};
use objc2_core_graphics::{
    CGEvent, CGEventFlags, CGEventSource, CGEventSourceStateID, CGEventTapLocation,
    CGPreflightPostEventAccess, CGRequestPostEventAccess,
};
use winit::event_loop::{ActiveEventLoop, EventLoopBuilder};
use winit::platform::macos::{ActivationPolicy, EventLoopBuilderExtMacOS};
use winit::window::{Window, WindowAttributes};

use super::common::{Pasting, wait_for_focus, wait_for_release};
use crate::signal::{Signal, Signals};

const US_V_KEY: u16 = 9;
/// The keys of letters and signs come first.
const LAST_SIGN_KEY: u16 = 50;
const NOT_ALLOWED: &str =
    "macOS does not let cliplog paste. Allow it in System Settings, Privacy & Security, Accessibility.";

/// It has no icon in the Dock, and takes no focus at login.
pub fn prepare_loop(builder: &mut EventLoopBuilder<Signal>) {
    builder.with_activation_policy(ActivationPolicy::Accessory).with_activate_ignoring_other_apps(false);
    builder.with_default_menu(false);
}

/// The window's own theme says whether the desktop is dark.
pub fn watch_theme(_: Signals) {}

pub fn rest(_: &ActiveEventLoop) {}

pub fn attributes(attributes: WindowAttributes, _: Option<String>) -> WindowAttributes {
    attributes
}

pub fn ask_to_paste(_: &Folders) -> Result<()> {
    ensure!(CGRequestPostEventAccess(), NOT_ALLOWED);
    Ok(())
}

pub struct Target {
    pid: Option<i32>,
    v_key: u16,
}

fn front_pid() -> Option<i32> {
    NSWorkspace::sharedWorkspace().frontmostApplication().map(|front| front.processIdentifier())
}

/// The key that gives V with Command. On a Dvorak keyboard the US one would give Command-K.
fn v_key() -> u16 {
    let sign_of = |key| {
        let event = NSEvent::eventWithCGEvent(&*CGEvent::new_keyboard_event(None, key, true)?)?;
        Some(event.charactersByApplyingModifiers(NSEventModifierFlags::Command)?.to_string())
    };
    (0..=LAST_SIGN_KEY).find(|&key| sign_of(key).as_deref() == Some("v")).unwrap_or(US_V_KEY)
}

impl Target {
    /// The layout can be read only on the main thread.
    pub fn now(_: &Folders) -> Self {
        Self { pid: front_pid(), v_key: v_key() }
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
        !CGPreflightPostEventAccess()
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
            CGEvent::set_flags(Some(&event), CGEventFlags::MaskCommand);
            CGEvent::post(CGEventTapLocation::SessionEventTap, Some(&event));
        }
        Ok(())
    }
}
