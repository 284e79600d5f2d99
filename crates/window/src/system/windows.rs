//! The focus and the paste key on Windows.

#![expect(unsafe_code)]

use anyhow::{Result, ensure};
use cliplog_protocol::Folders;
use windows_sys::Win32::Foundation::{HWND, POINT, RECT};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
    GetAsyncKeyState, INPUT, INPUT_0, INPUT_KEYBOARD, KEYBDINPUT, KEYEVENTF_KEYUP, MAPVK_VK_TO_VSC,
    MapVirtualKeyW, SendInput, VIRTUAL_KEY, VK_CONTROL, VK_LWIN, VK_MENU, VK_RWIN, VK_SHIFT, VK_V,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    GetCursorPos, GetForegroundWindow, GetWindowRect, SetForegroundWindow,
};
use winit::event_loop::{ActiveEventLoop, DeviceEvents, EventLoopBuilder};
use winit::platform::windows::{CornerPreference, WindowAttributesExtWindows};
use winit::window::{Window, WindowAttributes};

use super::common::{Pasting, wait_for_focus, wait_for_release};
use crate::APP_ID;
use crate::signal::{Signal, Signals};

pub fn prepare_loop(_: &mut EventLoopBuilder<Signal>) {}

/// The window's own theme says whether the desktop is dark.
pub fn watch_theme(_: Signals) {}

pub fn rest(event_loop: &ActiveEventLoop) {
    event_loop.listen_device_events(DeviceEvents::Never);
}

pub fn attributes(attributes: WindowAttributes, _: Option<String>) -> WindowAttributes {
    let attributes = attributes.with_class_name(APP_ID).with_skip_taskbar(true);
    attributes.with_undecorated_shadow(true).with_corner_preference(CornerPreference::Round)
}

/// Windows asks nobody.
pub fn ask_to_paste(_: &Folders) -> Result<()> {
    Ok(())
}

pub struct Target {
    /// A handle is only a number, which any thread may use.
    window: usize,
}

fn foreground() -> usize {
    // SAFETY: it takes nothing.
    unsafe { GetForegroundWindow() as usize }
}

impl Target {
    pub fn now(_: &Folders) -> Self {
        Self { window: foreground() }
    }

    pub fn point_in_use(&self) -> Option<(i32, i32)> {
        let mut area = RECT::default();
        let mut pointer = POINT::default();
        // SAFETY: both write to a live value, and a stale handle only makes the call fail.
        unsafe {
            if GetWindowRect(self.window as HWND, &mut area) != 0 {
                return Some((area.left.midpoint(area.right), area.top.midpoint(area.bottom)));
            }
            (GetCursorPos(&mut pointer) != 0).then_some((pointer.x, pointer.y))
        }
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

    /// Only the process that is in front may do this, so it comes before the window goes.
    pub fn give_focus_back(&self) {
        // SAFETY: a stale handle only makes the call fail.
        unsafe { SetForegroundWindow(self.window as HWND) };
    }

    pub fn needs_permission(&self) -> bool {
        false
    }

    pub fn why_no_paste(&self) -> Option<&'static str> {
        None
    }

    /// A virtual key is the same letter in every layout.
    pub fn paste(&self, _: Pasting) -> Result<()> {
        // SAFETY: it takes only a number.
        let is_up = |key: VIRTUAL_KEY| unsafe { GetAsyncKeyState(key.into()) } >= 0;
        wait_for_release(|| Ok([VK_SHIFT, VK_CONTROL, VK_MENU, VK_LWIN, VK_RWIN].into_iter().all(is_up)))?;
        wait_for_focus(|| Ok(foreground() == self.window))?;
        let keys = [(VK_CONTROL, 0), (VK_V, 0), (VK_V, KEYEVENTF_KEYUP), (VK_CONTROL, KEYEVENTF_KEYUP)];
        let inputs = keys.map(|(key, flags)| {
            // SAFETY: it takes only numbers.
            let scan_code = unsafe { MapVirtualKeyW(key.into(), MAPVK_VK_TO_VSC) } as u16;
            let ki = KEYBDINPUT { wVk: key, wScan: scan_code, dwFlags: flags, time: 0, dwExtraInfo: 0 };
            INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki } }
        });
        // SAFETY: the count and the size are those of the array.
        let sent = unsafe { SendInput(inputs.len() as u32, inputs.as_ptr(), size_of::<INPUT>() as i32) };
        ensure!(
            sent as usize == inputs.len(),
            "Windows refused the keys, as for a program run as administrator"
        );
        Ok(())
    }
}
