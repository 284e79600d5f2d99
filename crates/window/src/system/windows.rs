//! The focus and the paste key on Windows.

#![expect(unsafe_code)]

use std::os::windows::io::{AsRawHandle, FromRawHandle, HandleOrNull, OwnedHandle};
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use cliplog_protocol::Folders;
use windows_sys::Win32::Foundation::{HWND, POINT, RECT};
use windows_sys::Win32::Graphics::Dwm::{DWMWA_CLOAKED, DwmGetWindowAttribute};
use windows_sys::Win32::Security::{GetTokenInformation, TOKEN_ELEVATION, TOKEN_QUERY, TokenElevation};
use windows_sys::Win32::System::Threading::{
    OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION,
};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
    GetAsyncKeyState, INPUT, INPUT_0, INPUT_KEYBOARD, KEYBDINPUT, KEYEVENTF_KEYUP, MAPVK_VK_TO_VSC,
    MapVirtualKeyW, SendInput, ToUnicode, VIRTUAL_KEY, VK_CONTROL, VK_LWIN, VK_MENU, VK_RWIN, VK_SHIFT, VK_V,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    ASFW_ANY, AllowSetForegroundWindow, GW_HWNDNEXT, GWL_EXSTYLE, GetClassNameW, GetCursorPos,
    GetForegroundWindow, GetTopWindow, GetWindow, GetWindowLongW, GetWindowRect, GetWindowThreadProcessId,
    IsIconic, IsWindowVisible, SetForegroundWindow, WS_EX_TOOLWINDOW, WS_EX_TOPMOST,
};
use winit::event_loop::{ActiveEventLoop, DeviceEvents, EventLoopBuilder};
use winit::platform::windows::{CornerPreference, WindowAttributesExtWindows};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Window, WindowAttributes};

use super::common::{Pasting, wait_for_focus, wait_for_release};
use crate::APP_ID;
use crate::hotkey::{Hotkey, HotkeyKey};
use crate::signal::{Signal, Signals};

/// The classes of the taskbar, and of the pop-up for its hidden icons.
const TASKBAR: [&str; 4] = [
    "Shell_TrayWnd",
    "Shell_SecondaryTrayWnd",
    "NotifyIconOverflowWindow",
    "TopLevelWindowForOverflowXamlIsland",
];
/// A bound on a walk over the windows, whose order may change meanwhile.
const WINDOW_LIMIT: usize = 4096;

pub fn prepare_loop(_: &mut EventLoopBuilder<Signal>) {}

/// The window's own theme says whether the desktop is dark.
pub fn watch_theme(_: Signals) {}

pub fn stop_device_events(event_loop: &ActiveEventLoop) {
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

/// AltGr is Ctrl with Alt, so such a hotkey would take a letter away, as Ctrl+Alt+N takes the Polish ń.
pub fn types_a_character(hotkey: Hotkey) -> bool {
    const DOWN: u8 = 0x80;
    const KEEP_STATE: u32 = 4;
    let HotkeyKey::Character(sign) = hotkey.key else { return false };
    if !(hotkey.control && hotkey.alt && sign.is_ascii_alphanumeric()) || hotkey.logo {
        return false;
    }
    let mut keys = [0; 256];
    keys[usize::from(VK_CONTROL)] = DOWN;
    keys[usize::from(VK_MENU)] = DOWN;
    keys[usize::from(VK_SHIFT)] = if hotkey.shift { DOWN } else { 0 };
    let mut text = [0; 8];
    // SAFETY: the state has its 256 keys, and the text the length that is given.
    let length = unsafe {
        ToUnicode(
            sign.to_ascii_uppercase().into(),
            0,
            keys.as_ptr(),
            text.as_mut_ptr(),
            text.len() as i32,
            KEEP_STATE,
        )
    };
    length != 0 && text[0] > u16::from(b' ')
}

/// `None` where that cannot be told.
fn is_elevated(pid: u32) -> Option<bool> {
    let mut token = null_mut();
    let mut elevation = TOKEN_ELEVATION::default();
    let mut size = size_of::<TOKEN_ELEVATION>() as u32;
    // SAFETY: each handle is ours alone, and `size` bounds what is written.
    unsafe {
        let process = HandleOrNull::from_raw_handle(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid));
        let process = OwnedHandle::try_from(process).ok()?;
        (OpenProcessToken(process.as_raw_handle(), TOKEN_QUERY, &mut token) != 0).then_some(())?;
        let token = OwnedHandle::from_raw_handle(token);
        let is_told = GetTokenInformation(
            token.as_raw_handle(),
            TokenElevation,
            (&raw mut elevation).cast(),
            size,
            &mut size,
        );
        (is_told != 0).then_some(elevation.TokenIsElevated != 0)
    }
}

pub struct Target {
    /// A handle is only a number, which any thread may use.
    window: usize,
}

fn foreground() -> usize {
    // SAFETY: it takes nothing.
    unsafe { GetForegroundWindow() as usize }
}

fn pid_of(window: HWND) -> u32 {
    let mut pid = 0;
    // SAFETY: it writes to a live number, and a stale handle only makes the call fail.
    unsafe { GetWindowThreadProcessId(window, &mut pid) };
    pid
}

/// The tray's menu brings one of these to the front, and nobody pastes into them.
fn is_taskbar_or_own(window: HWND) -> bool {
    let mut class = [0; 64];
    // SAFETY: the length is that of the buffer, and a stale handle only makes the call fail.
    let length = unsafe { GetClassNameW(window, class.as_mut_ptr(), class.len() as i32) };
    let class = String::from_utf16_lossy(&class[..length as usize]);
    TASKBAR.contains(&&*class) || pid_of(window) == std::process::id()
}

/// A window on another virtual desktop counts as visible.
fn is_cloaked(window: HWND) -> bool {
    let mut reasons = 0u32;
    // SAFETY: the size is that of the number, and a stale handle only makes the call fail.
    unsafe {
        DwmGetWindowAttribute(
            window,
            DWMWA_CLOAKED as u32,
            (&raw mut reasons).cast(),
            size_of::<u32>() as u32,
        )
    };
    reasons != 0
}

/// The window that was in use last is the foremost of the usual ones.
fn last_in_use() -> Option<HWND> {
    let existing = |window: HWND| Some(window).filter(|window| !window.is_null());
    // SAFETY: a stale handle only makes these calls fail.
    unsafe {
        let windows = std::iter::successors(existing(GetTopWindow(null_mut())), |&window| {
            existing(GetWindow(window, GW_HWNDNEXT))
        });
        windows.take(WINDOW_LIMIT).find(|&window| {
            let floats = GetWindowLongW(window, GWL_EXSTYLE) as u32 & (WS_EX_TOOLWINDOW | WS_EX_TOPMOST) != 0;
            IsWindowVisible(window) != 0
                && IsIconic(window) == 0
                && !is_cloaked(window)
                && !floats
                && !is_taskbar_or_own(window)
        })
    }
}

/// A command that the user has just run may bring a window to the front, and passes that right on.
pub fn let_window_take_focus() {
    // SAFETY: it takes only a number.
    unsafe { AllowSetForegroundWindow(ASFW_ANY) };
}

impl Target {
    pub fn now(_: &Folders) -> Self {
        let front = foreground();
        let behind = is_taskbar_or_own(front as HWND).then(last_in_use).flatten();
        Self { window: behind.map_or(front, |window| window as usize) }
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

    /// winit's way taps Alt, which opens the other application's menu, so it comes second.
    pub fn focus(&self, window: &Window) {
        let Ok(RawWindowHandle::Win32(handle)) = window.window_handle().map(|handle| handle.as_raw()) else {
            return;
        };
        // SAFETY: the window is alive.
        if unsafe { SetForegroundWindow(handle.hwnd.get() as HWND) } == 0 {
            window.focus_window();
        }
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
        let pid = pid_of(self.window as HWND);
        // Windows would drop the keys, and not say so.
        let is_out_of_reach =
            is_elevated(pid) == Some(true) && is_elevated(std::process::id()) == Some(false);
        ensure!(!is_out_of_reach, "the program runs as administrator");
        let keys = [(VK_CONTROL, 0), (VK_V, 0), (VK_V, KEYEVENTF_KEYUP), (VK_CONTROL, KEYEVENTF_KEYUP)];
        let inputs = keys.map(|(key, flags)| {
            // SAFETY: it takes only numbers.
            let scan_code = unsafe { MapVirtualKeyW(key.into(), MAPVK_VK_TO_VSC) } as u16;
            let ki = KEYBDINPUT { wVk: key, wScan: scan_code, dwFlags: flags, time: 0, dwExtraInfo: 0 };
            INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki } }
        });
        // SAFETY: the count and the size are those of the array.
        let sent = unsafe { SendInput(inputs.len() as u32, inputs.as_ptr(), size_of::<INPUT>() as i32) };
        ensure!(sent as usize == inputs.len(), "Windows refused the keys");
        Ok(())
    }
}
