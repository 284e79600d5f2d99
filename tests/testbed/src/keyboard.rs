//! A real keyboard, as far as a display server can tell. Keys are named by their place on a US one.

use std::io::{Seek, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{Connection, Dispatch, EventQueue, QueueHandle, delegate_noop};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1 as Manager;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1 as Virtual;
use x11rb::protocol::xproto::{KEY_PRESS_EVENT, KEY_RELEASE_EVENT};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::wrapper::ConnectionExt as _;

/// Each row with the code in Linux of its first key, and what the keys give with Shift.
const ROWS: [(u8, &str, &str); 5] = [
    (2, "1234567890-=", "!@#$%^&*()_+"),
    (16, "qwertyuiop[]", "QWERTYUIOP{}"),
    (30, "asdfghjkl;'`", "ASDFGHJKL:\"~"),
    (44, "zxcvbnm,./", "ZXCVBNM<>?"),
    (57, " ", ""),
];
const SHIFT: u8 = 42;
const CAPS_LOCK: u8 = 58;
const NAMED: [(&str, u8); 15] = [
    ("esc", 1),
    ("backspace", 14),
    ("tab", 15),
    ("enter", 28),
    ("ctrl", 29),
    ("shift", SHIFT),
    ("alt", 56),
    ("caps", CAPS_LOCK),
    ("numlock", 69),
    ("up", 103),
    ("pageup", 104),
    ("end", 107),
    ("down", 108),
    ("pagedown", 109),
    ("space", 57),
];

/// Takes a key's code in Linux, and whether it goes down.
pub struct Keyboard(pub Box<dyn FnMut(u8, bool)>);

/// Also says whether it needs Shift.
fn code_of(sign: char) -> (u8, bool) {
    let in_row = |(first, plain, shifted): (u8, &str, &str)| {
        let place = plain.find(sign).or(shifted.find(sign))?;
        Some((first + place as u8, !plain.contains(sign)))
    };
    ROWS.into_iter().find_map(in_row).unwrap_or_else(|| panic!("no key gives {sign:?}"))
}

impl Keyboard {
    pub(crate) fn on_x11(display: &str) -> Self {
        let (connection, _) = x11rb::connect(Some(display)).unwrap();
        Self(Box::new(move |code, is_down| {
            let event = if is_down { KEY_PRESS_EVENT } else { KEY_RELEASE_EVENT };
            connection.xtest_fake_input(event, code + 8, 0, x11rb::NONE, 0, 0, 0).unwrap();
            connection.sync().unwrap();
        }))
    }

    pub(crate) fn on_wayland(socket: &Path, layout: &str) -> Self {
        let connection = Connection::from_socket(UnixStream::connect(socket).unwrap()).unwrap();
        let (globals, mut queue): (_, EventQueue<Events>) = registry_queue_init(&connection).unwrap();
        let manager: Manager = globals.bind(&queue.handle(), 1..=1, ()).unwrap();
        let seat: WlSeat = globals.bind(&queue.handle(), 1..=1, ()).unwrap();
        let keyboard = manager.create_virtual_keyboard(&seat, &queue.handle(), ());
        let mut keymap = tempfile::tempfile().unwrap();
        let parts = [
            ("keycodes", "evdev"),
            ("types", "complete"),
            ("compat", "complete"),
            ("symbols", &format!("pc+{layout}")),
        ];
        let parts =
            String::from_iter(parts.map(|(part, name)| format!("xkb_{part} {{ include \"{name}\" }};")));
        write!(keymap, "xkb_keymap {{ {parts} }};\0").unwrap();
        let size = keymap.stream_position().unwrap() as u32;
        keyboard.keymap(1, keymap.as_fd(), size);
        queue.roundtrip(&mut Events).unwrap();
        // A virtual keyboard reports its modifiers itself.
        let (mut held, mut locked) = (0, 0);
        Self(Box::new(move |code, is_down| {
            keyboard.key(0, code.into(), is_down.into());
            match code {
                SHIFT => held ^= 1,
                29 => held ^= 4,
                56 => held ^= 8,
                CAPS_LOCK if is_down => locked ^= 2,
                _ => {}
            }
            keyboard.modifiers(held, 0, locked, 0);
            queue.roundtrip(&mut Events).unwrap();
        }))
    }

    pub fn set(&mut self, name: &str, is_down: bool) {
        let named = NAMED.into_iter().find(|&(known, _)| known == name).map(|(_, code)| code);
        self.0(named.unwrap_or_else(|| code_of(name.parse().expect(name)).0), is_down);
    }

    /// Such as `ctrl+alt+h down enter`, with no pause.
    pub fn press(&mut self, chords: &str) {
        for chord in chords.split(' ') {
            chord.split('+').for_each(|name| self.set(name, true));
            chord.rsplit('+').for_each(|name| self.set(name, false));
        }
    }

    pub fn write(&mut self, text: &str) {
        for (code, needs_shift) in text.chars().map(code_of) {
            let keys = if needs_shift { &[SHIFT, code][..] } else { &[code] };
            keys.iter().for_each(|&key| self.0(key, true));
            keys.iter().rev().for_each(|&key| self.0(key, false));
        }
    }
}

struct Events;

delegate_noop!(Events: Manager);
delegate_noop!(Events: Virtual);
delegate_noop!(Events: ignore WlSeat);

impl Dispatch<WlRegistry, GlobalListContents> for Events {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}
