//! The plain text of an RTF document, for copies that offer nothing else.

use encoding_rs::{Encoding, WINDOWS_1252};

const DEPTH_LIMIT: usize = 1024;
/// Groups that hold no body text.
const SKIPPED: [&str; 14] = [
    "fonttbl",
    "colortbl",
    "stylesheet",
    "info",
    "pict",
    "object",
    "header",
    "footer",
    "fldinst",
    "listtable",
    "listoverridetable",
    "generator",
    "themedata",
    "datastore",
];

#[derive(Clone, Copy)]
struct Group {
    skipped: bool,
    /// How many characters stand in for each `\u` escape.
    fallback_len: usize,
}

struct Reader<'a> {
    rest: &'a [u8],
    group: Group,
    fallback_left: usize,
    code_page: &'static Encoding,
    /// A character of a double-byte code page comes as two escapes, so bytes are decoded in runs.
    run: Vec<u8>,
    units: Vec<u16>,
}

pub(crate) fn to_text(rtf: &[u8]) -> String {
    let group = Group { skipped: false, fallback_len: 1 };
    let mut reader =
        Reader { rest: rtf, group, fallback_left: 0, code_page: WINDOWS_1252, run: vec![], units: vec![] };
    let mut outer = Vec::new();
    while let Some(byte) = reader.next() {
        match byte {
            b'{' if outer.len() == DEPTH_LIMIT => break,
            b'{' => outer.push(reader.group),
            b'}' => (reader.group, reader.fallback_left) = (outer.pop().unwrap_or(group), 0),
            b'\\' => reader.control(),
            b'\r' | b'\n' | 0 => {}
            _ => reader.byte(byte),
        }
    }
    reader.end_run();
    String::from_utf16_lossy(&reader.units).replace("\t\n", "\n").trim_end().to_owned()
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

    fn byte(&mut self, byte: u8) {
        if self.fallback_left > 0 {
            self.fallback_left -= 1;
        } else if !self.group.skipped {
            self.run.push(byte);
        }
    }

    fn unit(&mut self, unit: u16) {
        self.end_run();
        if !self.group.skipped {
            self.units.push(unit);
        }
    }

    fn end_run(&mut self) {
        self.units.extend(self.code_page.decode_without_bom_handling(&self.run).0.encode_utf16());
        self.run.clear();
    }

    fn control(&mut self) {
        let word = self.take_while(|_, byte| byte.is_ascii_alphabetic());
        if word.is_empty() {
            return self.symbol();
        }
        let digits = self.take_while(|at, &byte| byte.is_ascii_digit() || (at == 0 && byte == b'-'));
        let number: i64 = digits.parse().unwrap_or(0);
        let count = usize::try_from(number).unwrap_or(0);
        self.take_while(|at, &byte| at == 0 && byte == b' ');
        match word {
            "par" | "line" | "row" | "page" | "sect" => self.unit(b'\n'.into()),
            "tab" | "cell" => self.unit(b'\t'.into()),
            "endash" => self.unit(0x2013),
            "emdash" => self.unit(0x2014),
            "lquote" => self.unit(0x2018),
            "rquote" => self.unit(0x2019),
            "ldblquote" => self.unit(0x201C),
            "rdblquote" => self.unit(0x201D),
            "bullet" => self.unit(0x2022),
            "u" => {
                self.unit(number as u16);
                self.fallback_left = self.group.fallback_len;
            }
            "uc" => self.group.fallback_len = count,
            "ansicpg" => self.code_page = codepage::to_encoding(number as u16).unwrap_or(WINDOWS_1252),
            "bin" => self.rest = self.rest.get(count..).unwrap_or_default(),
            _ => self.group.skipped |= SKIPPED.contains(&word),
        }
    }

    fn symbol(&mut self) {
        match self.next() {
            Some(b'\'') => {
                let digits = self.take_while(|at, byte| at < 2 && byte.is_ascii_hexdigit());
                self.byte(u8::from_str_radix(digits, 16).unwrap_or(b'?'));
            }
            Some(b'*') => self.group.skipped = true,
            Some(b'~') => self.byte(b' '),
            Some(b'_') => self.byte(b'-'),
            Some(b'\n' | b'\r') => self.unit(b'\n'.into()),
            Some(byte @ (b'\\' | b'{' | b'}')) => self.byte(byte),
            _ => {}
        }
    }
}
