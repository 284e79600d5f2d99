//! The plain text of an RTF document, for copies that offer nothing else.

mod tables;

mod text;

use std::collections::{HashMap, HashSet};

use encoding_rs::{Encoding, WINDOWS_1252};
use tables::{SKIPPED, code_page_of_charset, named_character};
use text::{Look, Text};

use crate::marks::Shift;
use crate::symbol_font;

const DEPTH_LIMIT: usize = 1024;
/// The formatting of characters, which `\plain` resets.
#[derive(Clone, Copy, Default)]
struct CharacterFormat {
    /// `None` for the document's default.
    font: Option<i64>,
    is_hidden: bool,
    is_deleted: bool,
    look: Look,
}

/// What holds between a pair of braces. An inner group starts as a copy of the outer.
#[derive(Clone, Copy, Default)]
struct Group {
    is_skipped: bool,
    /// It holds data, among which a group can hold text again.
    is_data: bool,
    is_footnote: bool,
    is_font_table: bool,
    /// How many characters stand in for each `\u` escape.
    fallback_len: usize,
    characters: CharacterFormat,
}

struct Reader<'a> {
    rest: &'a [u8],
    group: Group,
    fallback_left: usize,
    code_page: &'static Encoding,
    default_font: i64,
    /// The fonts that have a code page of their own.
    fonts: HashMap<i64, &'static Encoding>,
    symbol_fonts: HashSet<i64>,
    text: Text,
}

pub(crate) fn to_text(rtf: &[u8]) -> String {
    let outermost = Group { fallback_len: 1, ..Group::default() };
    let mut reader = Reader {
        rest: rtf,
        group: outermost,
        fallback_left: 0,
        code_page: WINDOWS_1252,
        default_font: 0,
        fonts: HashMap::new(),
        symbol_fonts: HashSet::new(),
        text: Text::default(),
    };
    let mut outer = Vec::new();
    while let Some(byte) = reader.next() {
        match byte {
            b'{' if outer.len() == DEPTH_LIMIT => break,
            b'{' => outer.push(reader.group),
            b'}' => reader.leave_group(outer.pop().unwrap_or(outermost)),
            b'\\' => reader.control(),
            b'\r' | b'\n' | 0 => {}
            _ => reader.byte(byte),
        }
    }
    reader.text.finish()
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn take_while(&mut self, wanted: impl Fn(usize, &u8) -> bool) -> &'a str {
        let len = self.rest.iter().enumerate().take_while(|(at, byte)| wanted(*at, byte)).count();
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        str::from_utf8(taken).unwrap_or_default()
    }

    fn is_shown(&self) -> bool {
        let Group { is_skipped, is_data, is_font_table, characters, .. } = self.group;
        !(is_skipped || is_data || is_font_table || characters.is_hidden)
    }

    fn look(&self) -> Look {
        let CharacterFormat { look, is_deleted, .. } = self.group.characters;
        Look { is_struck: look.is_struck || is_deleted, ..look }
    }

    fn font(&self) -> i64 {
        self.group.characters.font.unwrap_or(self.default_font)
    }

    fn byte(&mut self, byte: u8) {
        if self.fallback_left > 0 {
            self.fallback_left -= 1;
        } else if self.group.is_font_table && byte == b'S' && self.rest.starts_with(b"ymbol;") {
            self.symbol_fonts.insert(self.font());
        } else if self.symbol_fonts.contains(&self.font()) {
            self.unit(byte.into());
        } else if self.is_shown() {
            let page = self.fonts.get(&self.font()).copied().unwrap_or(self.code_page);
            self.text.push_byte(byte, page, self.look());
        }
    }

    fn unit(&mut self, unit: u16) {
        let symbol = char::from_u32(unit.into()).filter(|_| self.symbol_fonts.contains(&self.font()));
        if self.is_shown() {
            self.text.push_unit(symbol.map_or(unit, |symbol| symbol_font::drawn(symbol) as u16), self.look());
        }
    }

    fn leave_group(&mut self, outer: Group) {
        if self.group.is_footnote && !outer.is_footnote {
            self.separator(b']');
        }
        self.group = outer;
        self.fallback_left = 0;
    }

    fn character(&mut self, character: char) {
        self.unit(character as u16);
    }

    /// No mark reaches across a line or a cell.
    fn separator(&mut self, separator: u8) {
        if self.is_shown() {
            self.text.push_unit(separator.into(), Look::default());
        }
    }

    fn control(&mut self) {
        let word = self.take_while(|_, byte| byte.is_ascii_alphabetic());
        if word.is_empty() {
            return self.control_symbol();
        }
        let digits = self.take_while(|at, &byte| byte.is_ascii_digit() || (at == 0 && byte == b'-'));
        let number: i64 = digits.parse().unwrap_or(0);
        let count = usize::try_from(number).unwrap_or(0);
        // One space may end a control word, and is no text.
        self.rest = self.rest.strip_prefix(b" ").unwrap_or(self.rest);
        match word {
            "par" | "line" | "row" | "page" | "sect" | "column" => self.separator(b'\n'),
            "nestrow" | "shptxt" => {
                self.group.is_data = false;
                self.separator(b'\n');
            }
            "footnote" => {
                self.group.is_data = false;
                self.group.is_footnote = true;
                self.separator(b'[');
            }
            "object" | "shprslt" => self.group.is_data = true,
            "result" => self.group.is_data = false,
            "tab" | "cell" | "nestcell" => self.separator(b'\t'),
            "u" => {
                self.unit(number as u16);
                self.fallback_left = self.group.fallback_len;
            }
            "uc" => self.group.fallback_len = count,
            "bin" => self.rest = self.rest.get(count..).unwrap_or_default(),
            "fonttbl" => self.group.is_font_table = true,
            "ansicpg" => self.code_page = codepage::to_encoding(number as u16).unwrap_or(WINDOWS_1252),
            "mac" => self.code_page = encoding_rs::MACINTOSH,
            "deff" => self.default_font = number,
            "fcharset" => self.set_font_page(code_page_of_charset(number)),
            "cpg" => self.set_font_page(u16::try_from(number).ok()),
            _ if SKIPPED.contains(&word) => self.group.is_skipped = true,
            _ if let Some(character) = named_character(word) => self.character(character),
            _ => self.group.characters.set(word, number, digits != "0"),
        }
    }

    fn set_font_page(&mut self, code_page: Option<u16>) {
        if let Some(page) = code_page.and_then(codepage::to_encoding) {
            self.fonts.insert(self.font(), page);
        }
    }

    fn control_symbol(&mut self) {
        match self.next() {
            Some(b'\'') => {
                let digits = self.take_while(|at, byte| at < 2 && byte.is_ascii_hexdigit());
                self.byte(u8::from_str_radix(digits, 16).unwrap_or(b'?'));
            }
            Some(b'*') => self.group.is_data = true,
            Some(b'~') => self.byte(b' '),
            Some(b'_') => self.byte(b'-'),
            Some(b'\n' | b'\r') => self.separator(b'\n'),
            Some(byte @ (b'\\' | b'{' | b'}')) => self.byte(byte),
            _ => {}
        }
    }
}

impl CharacterFormat {
    fn set(&mut self, word: &str, number: i64, is_on: bool) {
        match word {
            "plain" => *self = Self::default(),
            "f" => self.font = Some(number),
            "v" => self.is_hidden = is_on,
            "deleted" => self.is_deleted = is_on,
            "strike" | "striked" => self.look.is_struck = is_on,
            "super" | "up" => self.look.shift = is_on.then_some(Shift::Raised),
            "sub" | "dn" => self.look.shift = is_on.then_some(Shift::Lowered),
            "nosupersub" => self.look.shift = None,
            _ => {}
        }
    }
}
