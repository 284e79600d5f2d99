//! Choosing between X11, wlroots' protocols and the portals, for hotkeys, the focus and pasting.

use std::sync::Arc;

use anyhow::Result;
use cliplog_protocol::{Folders, Session};
use parking_lot::Mutex;
use winit::event_loop::{ActiveEventLoop, EventLoopBuilder};
use winit::platform::startup_notify::WindowAttributesExtStartupNotify;
use winit::platform::wayland::EventLoopBuilderExtWayland;
use winit::platform::x11::{EventLoopBuilderExtX11, WindowAttributesExtX11, WindowType};
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::{ActivationToken, Window, WindowAttributes};
use x11_dl::xinput2::{XIAllMasterDevices, XIEventMask, XInput2};
use x11_dl::xlib::Xlib;

use super::grabs::Grabs;
use super::portals;
use super::wlroots::Wlroots;
use super::x11::X11;
use crate::APP_ID;
use crate::hotkey::Binding;
use crate::signal::{Signal, Signals};
use crate::system::common::{HotkeyStatus, Pasting};

const NO_HOTKEYS: &str = "On Wayland the desktop owns the hotkeys. Unless it has asked you about cliplog's, bind \
    one key to `cliplog window` and one to `cliplog queue next --paste`.";
const NO_PASTE: &str = "This desktop lets cliplog paste only once you allow it, in the window's settings. Until \
    then, paste with Ctrl+V.";

fn is_wayland() -> bool {
    Session::from_env().wayland_display.is_some()
}

pub fn prepare_loop(builder: &mut EventLoopBuilder<Signal>) {
    if is_wayland() {
        builder.with_wayland()
    } else {
        builder.with_x11()
    };
}

/// winit asks X11 for every key and pointer movement of the whole desktop, and stops only when a window
/// that still exists loses the focus. A hidden window must hear none of them.
#[expect(unsafe_code)]
pub fn stop_device_events(event_loop: &ActiveEventLoop) {
    let Ok(RawDisplayHandle::Xlib(handle)) = event_loop.display_handle().map(|handle| handle.as_raw()) else {
        return;
    };
    let Some(display) = handle.display else { return };
    let (Ok(xlib), Ok(xinput)) = (Xlib::open(), XInput2::open()) else { return };
    let display = display.as_ptr().cast();
    let mut no_events = [0; 4];
    let mut mask = XIEventMask { deviceid: XIAllMasterDevices, mask_len: 4, mask: no_events.as_mut_ptr() };
    // SAFETY: the display is the event loop's own, on its thread, and the mask has the length that it says.
    unsafe {
        (xinput.XISelectEvents)(display, (xlib.XDefaultRootWindow)(display), &mut mask, 1);
        (xlib.XFlush)(display);
    }
}

/// Tiling window managers float a dialog.
pub fn attributes(attributes: WindowAttributes, token: Option<String>) -> WindowAttributes {
    let attributes = attributes.with_name(APP_ID, APP_ID).with_x11_window_type(vec![WindowType::Dialog]);
    match token.filter(|_| is_wayland()) {
        Some(token) => attributes.with_activation_token(ActivationToken::from_raw(token)),
        None => attributes,
    }
}

pub enum Hotkeys {
    X11(Result<Arc<Grabs>>),
    /// Holds the signals until the hotkeys have been offered to the desktop.
    Wayland(Option<Signals>),
}

impl Hotkeys {
    pub fn start(signals: Signals) -> Self {
        if is_wayland() { Self::Wayland(Some(signals)) } else { Self::X11(Grabs::start(signals)) }
    }

    pub fn bind(&mut self, bindings: &[Binding]) -> HotkeyStatus {
        let taken = match self {
            Self::X11(Ok(grabs)) => grabs.bind(bindings).map_err(|error| error.to_string()),
            Self::X11(Err(error)) => Err(error.to_string()),
            Self::Wayland(_) if bindings.is_empty() => Ok(Vec::new()),
            Self::Wayland(signals) => {
                if let Some(signals) = signals.take() {
                    portals::offer_hotkeys(bindings.to_vec(), signals);
                }
                return HotkeyStatus { problems: Vec::new(), advice: Some(NO_HOTKEYS.into()) };
            }
        };
        let problems = match taken {
            Ok(taken) => taken.into_iter().map(Binding::taken_message).collect(),
            Err(error) => vec![format!("There are no hotkeys: {error}. Bind a key to `cliplog window`.")],
        };
        HotkeyStatus { problems, advice: None }
    }
}

/// The application that had the focus, and the way to paste into it.
pub enum Target {
    X11(Result<Box<X11>>),
    Wlroots(Box<Mutex<Wlroots>>),
    Portal(Folders),
}

fn id_of(window: &Window) -> u32 {
    u64::from(window.id()) as u32
}

impl Target {
    pub fn now(folders: &Folders) -> Self {
        if !is_wayland() {
            return Self::X11(X11::now().map(Box::new));
        }
        match Wlroots::now() {
            Ok(wlroots) => Self::Wlroots(Box::new(Mutex::new(wlroots))),
            Err(_) => Self::Portal(folders.clone()),
        }
    }

    /// On Wayland the compositor places the window, and gives and takes the focus.
    fn on_x11<T>(&self, work: impl FnOnce(&X11) -> Result<T>) -> Option<T> {
        let Self::X11(Ok(x11)) = self else { return None };
        work(x11).ok()
    }

    pub fn point_in_use(&self) -> Option<(i32, i32)> {
        self.on_x11(X11::point_in_use)
    }

    pub fn focus(&self, window: &Window) {
        self.on_x11(|x11| x11.activate(Some(id_of(window)), id_of(window)));
    }

    /// X11 also reports a grab of the keyboard, such as a hotkey's, as a loss of the focus.
    pub fn is_focus_on(&self, window: &Window) -> bool {
        self.on_x11(|x11| x11.is_focus_on(id_of(window))).unwrap_or_else(|| window.has_focus())
    }

    /// A click on X11's bare desktop moves no focus.
    pub fn is_pointer_outside(&self, window: &Window) -> bool {
        self.on_x11(|x11| x11.is_pointer_outside(id_of(window))).unwrap_or(false)
    }

    pub fn give_focus_back(&self) {
        self.on_x11(X11::give_focus_back);
    }

    pub fn needs_permission(&self) -> bool {
        matches!(self, Self::Portal(folders) if !portals::token_file(folders).exists())
    }

    pub fn why_no_paste(&self) -> Option<&'static str> {
        self.needs_permission().then_some(NO_PASTE)
    }

    pub fn paste(&self, pasting: Pasting) -> Result<()> {
        match self {
            Self::X11(Ok(x11)) => x11.paste(pasting),
            Self::X11(Err(error)) => anyhow::bail!("{error}"),
            Self::Wlroots(wlroots) => wlroots.lock().paste(pasting),
            Self::Portal(folders) => portals::paste(folders, pasting.follows_hotkey),
        }
    }
}
