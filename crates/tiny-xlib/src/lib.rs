//! The one call that softbuffer makes of `tiny-xlib`.
//!
//! That crate loads seven X libraries before `main`, which costs every command over a millisecond.
//! This one loads them when a window is made.

#![cfg(target_os = "linux")]
#![expect(unsafe_code)]

use std::ffi::c_void;

use x11_dl::xlib_xcb::Xlib_xcb;

pub struct Display(*mut c_void);

impl Display {
    /// # Safety
    ///
    /// The pointer must be to an Xlib display that stays open while this is in use.
    pub unsafe fn from_ptr(display: *mut c_void) -> Self {
        Self(display)
    }

    pub fn as_raw_xcb_connection(&self) -> *mut c_void {
        let library = Xlib_xcb::open().expect("winit has loaded it, to open the display");
        // SAFETY: the display is open.
        unsafe { (library.XGetXCBConnection)(self.0.cast()) }
    }
}
