//! The hotkeys on X11.
//!
//! A grab freezes the keyboard until the window has the focus, so the keys that follow wait for it.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use x11rb::CURRENT_TIME;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xkb::{self, BoolCtrl, ConnectionExt as _, EventType, MapPart, PerClientFlag};
use x11rb::protocol::xproto::{
    Allow, ConnectionExt as _, Grab, GrabMode, KeyPressEvent, Keycode, ModMask, Window,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::keymap::{KEYBOARD, Keymap, connect, keysym_of};
use crate::hotkey::{Binding, Hotkey};
use crate::signal::{Pressed, Signal, Signals};

const LONGEST_FREEZE: Duration = Duration::from_secs(2);

/// A binding, with the key that gives its character in the present keymap.
#[derive(Clone, Copy, PartialEq)]
struct Placed {
    binding: Binding,
    key: Option<Keycode>,
}

pub struct Grabs {
    connection: RustConnection,
    root: Window,
    placed: Mutex<Vec<Placed>>,
}

fn mask_of(hotkey: Hotkey) -> ModMask {
    let masks = [
        (hotkey.control, ModMask::CONTROL),
        (hotkey.alt, ModMask::M1),
        (hotkey.shift, ModMask::SHIFT),
        (hotkey.logo, ModMask::M4),
    ];
    masks.into_iter().filter(|&(is_held, _)| is_held).fold(ModMask::default(), |all, (_, mask)| all | mask)
}

impl Grabs {
    pub fn start(signals: Signals) -> Result<Arc<Self>> {
        let (connection, root) = connect()?;
        let repeat = PerClientFlag::DETECTABLE_AUTO_REPEAT;
        let none = BoolCtrl::default();
        connection.xkb_per_client_flags(KEYBOARD, repeat, repeat, none, none, none)?.reply()?;
        let changes = EventType::NEW_KEYBOARD_NOTIFY | EventType::MAP_NOTIFY;
        let symbols = MapPart::KEY_SYMS;
        let details = xkb::SelectEventsAux::new();
        connection
            .xkb_select_events(KEYBOARD, EventType::default(), changes, symbols, symbols, &details)?
            .check()?;
        let grabs = Arc::new(Self { connection, root, placed: Mutex::default() });
        let listener = grabs.clone();
        thread::spawn(move || {
            let Err(error) = listener.listen(&signals);
            // The event loop would not notice while the window is hidden.
            tracing::info!("the display is gone: {error}");
            std::process::exit(0);
        });
        Ok(grabs)
    }

    /// Returns those that another program has taken.
    pub fn bind(&self, bindings: &[Binding]) -> Result<Vec<Binding>> {
        let mut placed = self.placed.lock();
        *placed = self.place(bindings.iter().copied())?;
        self.grab_all(&placed)
    }

    fn place(&self, bindings: impl Iterator<Item = Binding>) -> Result<Vec<Placed>> {
        let keymap = Keymap::load(&self.connection)?;
        Ok(bindings
            .map(|binding| Placed { binding, key: keymap.key_of(keysym_of(binding.hotkey.key)) })
            .collect())
    }

    fn grab_all(&self, placed: &[Placed]) -> Result<Vec<Binding>> {
        self.connection.ungrab_key(Grab::ANY, self.root, ModMask::ANY)?;
        let caps_lock = ModMask::LOCK;
        let num_lock = ModMask::M2;
        let mut taken = Vec::new();
        for &Placed { binding, key } in placed {
            let grab = |locks: ModMask| self.grab(key?, mask_of(binding.hotkey) | locks).ok();
            let all_locks = [ModMask::default(), caps_lock, num_lock, caps_lock | num_lock];
            if !all_locks.into_iter().all(|locks| grab(locks).is_some()) {
                taken.push(binding);
            }
        }
        self.connection.flush()?;
        Ok(taken)
    }

    fn grab(&self, key: Keycode, mask: ModMask) -> Result<()> {
        let request =
            self.connection.grab_key(false, self.root, mask, key, GrabMode::ASYNC, GrabMode::SYNC)?;
        // Alone, `check` waits for ever if the listener has already read a key that followed the request.
        self.connection.sync()?;
        Ok(request.check()?)
    }

    fn follow_keymap(&self) -> Result<()> {
        let mut placed = self.placed.lock();
        let now = self.place(placed.iter().map(|placed| placed.binding))?;
        if now != *placed {
            *placed = now;
            self.grab_all(&placed)?;
        }
        Ok(())
    }

    fn listen(&self, signals: &Signals) -> Result<std::convert::Infallible> {
        // While the hotkey is down, each key event comes here first.
        let mut held = None;
        loop {
            let next = match self.connection.wait_for_event()? {
                Event::KeyPress(press) if held == Some(press.detail) => Allow::SYNC_KEYBOARD,
                // Another key, before the hotkey is up, belongs to the window.
                Event::KeyPress(_) if held.is_some() => {
                    held = None;
                    Allow::REPLAY_KEYBOARD
                }
                Event::KeyPress(press) => {
                    held = Some(press.detail);
                    self.announce(&press, signals);
                    Allow::SYNC_KEYBOARD
                }
                Event::KeyRelease(release) => {
                    if held == Some(release.detail) {
                        held = None;
                    }
                    Allow::SYNC_KEYBOARD
                }
                Event::XkbNewKeyboardNotify(_) | Event::XkbMapNotify(_) => {
                    self.follow_keymap()?;
                    continue;
                }
                _ => continue,
            };
            self.connection.allow_events(next, CURRENT_TIME)?;
            self.connection.flush()?;
        }
    }

    fn announce(&self, press: &KeyPressEvent, signals: &Signals) {
        let modifiers =
            u16::from(press.state) & u16::from(ModMask::CONTROL | ModMask::M1 | ModMask::SHIFT | ModMask::M4);
        let is_pressed = |placed: &&Placed| {
            placed.key == Some(press.detail) && u16::from(mask_of(placed.binding.hotkey)) == modifiers
        };
        let Some(purpose) = self.placed.lock().iter().find(is_pressed).map(|placed| placed.binding.purpose)
        else {
            return;
        };
        let (keyboard, ready) = mpsc::channel();
        signals.send(Signal::Hotkey(Pressed { purpose, keyboard: Some(keyboard), token: None }));
        _ = ready.recv_timeout(LONGEST_FREEZE);
    }
}
