//! Choosing the backend for a session.

use std::sync::Arc;

#[cfg(target_os = "macos")]
use crate::macos;
#[cfg(windows)]
use crate::windows;
use crate::{Backend, Desktop, Error, Listener, Result, Session, memory};
#[cfg(target_os = "linux")]
use crate::{x11, xwayland};

/// Opens the session's clipboard. `memory` is used only where it is forced.
pub fn connect(forced: Option<Backend>, session: &Session, listener: Listener) -> Result<Arc<dyn Desktop>> {
    match forced {
        Some(Backend::Memory) => Ok(memory::open(listener)),
        #[cfg(target_os = "linux")]
        Some(Backend::X11) => x11::open(session, listener),
        #[cfg(target_os = "linux")]
        Some(Backend::Wayland) => xwayland::open_wayland(session, listener),
        #[cfg(target_os = "linux")]
        None => match (&session.wayland_display, &session.display) {
            (None, None) => Err(Error::Unavailable("neither WAYLAND_DISPLAY nor DISPLAY is set".into())),
            (None, Some(_)) => x11::open(session, listener),
            (Some(_), None) => xwayland::open_wayland(session, listener),
            // GNOME has no data-control protocol, and mirrors its clipboard to XWayland.
            (Some(_), Some(_)) => xwayland::open_wayland(session, listener.clone()).or_else(|first| {
                x11::open(session, listener)
                    .map_err(|second| Error::Unavailable(format!("{first}; {second}")))
            }),
        },
        #[cfg(windows)]
        None => windows::native::open(session, listener),
        #[cfg(target_os = "macos")]
        None => macos::native::open(session, listener),
        Some(other) => Err(Error::Unavailable(format!("this system has no {} clipboard", other.name()))),
    }
}
