//! Putting the text together from bytes of any code page and from UTF-16 escapes.

use std::mem;

use encoding_rs::Encoding;

use crate::marks::{STRIKE, Shift, wrap};

/// The formatting that plain text can show.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Look {
    pub is_struck: bool,
    pub shift: Option<Shift>,
}

/// The text so far. Bytes wait to be decoded together, and units to be marked together.
#[derive(Default)]
pub(super) struct Text {
    /// A character of a double-byte code page comes as two escapes.
    bytes: Vec<u8>,
    bytes_page: Option<&'static Encoding>,
    /// A run of one look.
    units: Vec<u16>,
    look: Look,
    done: String,
}

impl Text {
    pub fn push_byte(&mut self, byte: u8, page: &'static Encoding, look: Look) {
        self.switch_look(look, byte.into());
        if self.bytes_page != Some(page) {
            self.decode_bytes();
            self.bytes_page = Some(page);
        }
        self.bytes.push(byte);
    }

    pub fn push_unit(&mut self, unit: u16, look: Look) {
        self.switch_look(look, unit);
        self.decode_bytes();
        self.units.push(unit);
    }

    pub fn finish(mut self) -> String {
        self.end_run(None);
        self.done.replace("\t\n", "\n").trim_end().to_owned()
    }

    fn switch_look(&mut self, look: Look, next: u16) {
        if look != self.look {
            self.end_run(char::from_u32(next.into()));
            self.look = look;
        }
    }

    fn decode_bytes(&mut self) {
        if let Some(page) = self.bytes_page.take() {
            let bytes = mem::take(&mut self.bytes);
            let (decoded, _) = page.decode_without_bom_handling(&bytes);
            self.units.extend(decoded.encode_utf16());
        }
    }

    fn end_run(&mut self, next: Option<char>) {
        self.decode_bytes();
        let mut run = String::from_utf16_lossy(&mem::take(&mut self.units));
        if let Some(shift) = self.look.shift {
            run = shift.spell(self.done.chars().next_back(), &run, next);
        }
        if self.look.is_struck {
            run = wrap(&run, STRIKE, STRIKE);
        }
        self.done.push_str(&run);
    }
}
