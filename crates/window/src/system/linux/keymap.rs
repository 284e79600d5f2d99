//! Which key of an X server gives which symbol.

use anyhow::Result;
use x11rb::connection::Connection;
use x11rb::protocol::xkb::{self, ConnectionExt as _, MapPart};
use x11rb::protocol::xproto::{Keycode, Keysym};
use x11rb::rust_connection::RustConnection;

use crate::hotkey::HotkeyKey;

pub const KEYBOARD: xkb::DeviceSpec = 0x100;
pub const CONTROL: Keysym = 0xffe3;
pub const SHIFT: Keysym = 0xffe1;
pub const INSERT: Keysym = 0xff63;
pub const V: Keysym = b'v' as Keysym;
const F1: Keysym = 0xffbe;
/// The rows of a US keyboard, each with the code of its first key.
const US_ROWS: [(Keycode, &str); 4] =
    [(10, "1234567890-="), (24, "qwertyuiop[]"), (38, "asdfghjkl;'`"), (51, "\\zxcvbnm,./")];

pub struct Keymap {
    /// For each key, its unshifted symbol in each layout.
    keys: Vec<(Keycode, Vec<Keysym>)>,
}

pub fn connect() -> Result<(RustConnection, u32)> {
    let (connection, screen) = x11rb::connect(None)?;
    connection.xkb_use_extension(1, 0)?.reply()?;
    let root = connection.setup().roots[screen].root;
    Ok((connection, root))
}

pub fn keysym_of(key: HotkeyKey) -> Keysym {
    match key {
        HotkeyKey::Character(c) => c.into(),
        HotkeyKey::Function(number) => F1 + Keysym::from(number) - 1,
        HotkeyKey::Space => b' '.into(),
        HotkeyKey::Insert => INSERT,
    }
}

impl Keymap {
    pub fn load(connection: &RustConnection) -> Result<Self> {
        let none = MapPart::default();
        let request = xkb::GetMapRequest {
            device_spec: KEYBOARD,
            full: MapPart::KEY_SYMS,
            partial: none,
            ..Default::default()
        };
        let reply = x11rb::connection::RequestConnection::send_trait_request_with_reply(connection, request)?
            .reply()?;
        let unshifted = |key: xkb::KeySymMap| key.syms.into_iter().step_by(key.width.max(1).into()).collect();
        let symbols = reply.map.syms_rtrn.unwrap_or_default().into_iter().map(unshifted);
        Ok(Self { keys: (reply.first_key_sym..=Keycode::MAX).zip(symbols).collect() })
    }

    /// A key with fewer layouts than the keyboard starts over with its first.
    pub fn key_in_layout(&self, keysym: Keysym, layout: usize) -> Option<Keycode> {
        let gives_it = |symbols: &[Keysym]| symbols.get(layout % symbols.len().max(1)) == Some(&keysym);
        self.keys.iter().find(|(_, symbols)| gives_it(symbols)).map(|&(key, _)| key)
    }

    /// In the first layout that has it, and else where a US keyboard has it.
    pub fn key_of(&self, keysym: Keysym) -> Option<Keycode> {
        let in_row =
            |(first, row): (Keycode, &str)| Some(first + row.find(char::from_u32(keysym)?)? as Keycode);
        let in_a_layout = (0..4).find_map(|layout| self.key_in_layout(keysym, layout));
        in_a_layout.or_else(|| US_ROWS.into_iter().find_map(in_row))
    }
}
