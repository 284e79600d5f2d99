//! The focus and the paste key on X11.

use anyhow::{Context, Result};
use x11rb::CURRENT_TIME;
use x11rb::connection::Connection;
use x11rb::protocol::xkb::{ConnectionExt as _, Group};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, InputFocus, KEY_PRESS_EVENT,
    KEY_RELEASE_EVENT, Keycode, ModMask, Window,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::chord::Chord;
use super::keymap::{self, KEYBOARD, Keymap, connect};
use super::mouse_selection;
use crate::system::common::{Pasting, wait_for_focus, wait_for_release};

/// The focus is then on whatever the pointer is over.
const POINTER_ROOT: Window = 1;
/// Window managers take a request from such a source as the user's own.
const PAGER: u32 = 2;

pub struct X11 {
    connection: RustConnection,
    root: Window,
    active_window: Atom,
    /// What had the focus, which may be a part of `application`.
    focus: Window,
    /// The nearest window around it that has a class.
    application: Option<Window>,
}

impl X11 {
    pub fn now() -> Result<Self> {
        let (connection, root) = connect()?;
        let active_window = connection.intern_atom(false, b"_NET_ACTIVE_WINDOW")?.reply()?.atom;
        let focus = connection.get_input_focus()?.reply()?.focus;
        let mut x11 = Self { connection, root, active_window, focus, application: None };
        x11.application = x11.focused_application()?;
        Ok(x11)
    }

    fn focused_application(&self) -> Result<Option<Window>> {
        let mut window = self.connection.get_input_focus()?.reply()?.focus;
        if window == POINTER_ROOT {
            window = self.connection.query_pointer(self.root)?.reply()?.child;
        }
        while window != x11rb::NONE && window != self.root {
            if !self.class_of(window).is_empty() {
                return Ok(Some(window));
            }
            window = self.connection.query_tree(window)?.reply().map_or(x11rb::NONE, |tree| tree.parent);
        }
        Ok(None)
    }

    fn class_of(&self, window: Window) -> Vec<String> {
        let request = self.connection.get_property(false, window, AtomEnum::WM_CLASS, AtomEnum::ANY, 0, 256);
        let value = request
            .ok()
            .and_then(|request| request.reply().ok())
            .map(|reply| reply.value)
            .unwrap_or_default();
        String::from_utf8_lossy(&value).split_terminator('\0').map(String::from).collect()
    }

    /// The middle of the application's window, or else the pointer.
    pub fn point_in_use(&self) -> Result<(i32, i32)> {
        let Some(window) = self.application else {
            let pointer = self.connection.query_pointer(self.root)?.reply()?;
            return Ok((pointer.root_x.into(), pointer.root_y.into()));
        };
        let size = self.connection.get_geometry(window)?.reply()?;
        let (x, y) = ((size.width / 2) as i16, (size.height / 2) as i16);
        let middle = self.connection.translate_coordinates(window, self.root, x, y)?.reply()?;
        Ok((middle.dst_x.into(), middle.dst_y.into()))
    }

    /// It asks the window manager, and the server too, since there may be no manager.
    pub fn activate(&self, application: Option<Window>, focus: Window) -> Result<()> {
        if let Some(window) = application {
            let request =
                ClientMessageEvent::new(32, window, self.active_window, [PAGER, CURRENT_TIME, 0, 0, 0]);
            let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
            self.connection.send_event(false, self.root, to_manager, request)?;
        }
        Ok(self.connection.set_input_focus(InputFocus::PARENT, focus, CURRENT_TIME)?.check()?)
    }

    pub fn give_focus_back(&self) -> Result<()> {
        self.activate(self.application, self.focus)
    }

    pub fn is_focus_on(&self, window: Window) -> Result<bool> {
        Ok(self.connection.get_input_focus()?.reply()?.focus == window)
    }

    pub fn is_pointer_outside(&self, window: Window) -> Result<bool> {
        let size = self.connection.get_geometry(window)?.reply()?;
        let pointer = self.connection.query_pointer(window)?.reply()?;
        let is_within = |at: i16, length: u16| u16::try_from(at).is_ok_and(|at| at < length);
        Ok(!(is_within(pointer.win_x, size.width) && is_within(pointer.win_y, size.height)))
    }

    pub fn paste(&self, pasting: Pasting) -> Result<()> {
        let modifier_keys = self.connection.get_modifier_mapping()?.reply()?.keycodes;
        wait_for_release(|| {
            let down = self.connection.query_keymap()?.reply()?.keys;
            let is_down = |&key: &Keycode| down[usize::from(key / 8)] & (1 << (key % 8)) != 0;
            Ok(!modifier_keys.iter().any(is_down))
        })?;
        wait_for_focus(|| Ok(self.focused_application()? == self.application))?;
        let names = self.application.map(|window| self.class_of(window)).unwrap_or_default();
        let mut chord = Chord::for_application(&names, pasting.terminals);
        let keymap = Keymap::load(&self.connection)?;
        let state = self.connection.xkb_get_state(KEYBOARD)?.reply()?;
        let v = keymap.key_in_layout(keymap::V, u8::from(state.group).into());
        if v.is_none() {
            chord = chord.without_v();
        }
        let key_of = |keysym| keymap.key_of(keysym);
        let keys = chord.keys([key_of(keymap::CONTROL), key_of(keymap::SHIFT), v, key_of(keymap::INSERT)]);
        let keys =
            keys.into_iter().collect::<Option<Vec<_>>>().context("the keyboard has no key that pastes")?;
        let press_keys = || self.press(&keys, state.locked_mods & ModMask::LOCK);
        match chord {
            Chord::ShiftInsertOfSelection => {
                mouse_selection::lend(&(pasting.text)().context("this terminal takes only text")?, press_keys)
            }
            _ => press_keys(),
        }
    }

    /// Caps Lock is off meanwhile, since some applications would see another key.
    fn press(&self, keys: &[Keycode], caps_lock: ModMask) -> Result<()> {
        let none = ModMask::default();
        let set_lock = |to| {
            self.connection.xkb_latch_lock_state(KEYBOARD, caps_lock, to, false, Group::M1, none, false, 0)
        };
        set_lock(none)?;
        for &key in keys {
            self.connection.xtest_fake_input(KEY_PRESS_EVENT, key, CURRENT_TIME, self.root, 0, 0, 0)?;
        }
        for &key in keys.iter().rev() {
            self.connection.xtest_fake_input(KEY_RELEASE_EVENT, key, CURRENT_TIME, self.root, 0, 0, 0)?;
        }
        set_lock(caps_lock)?;
        self.connection.flush()?;
        Ok(self.connection.sync()?)
    }
}
