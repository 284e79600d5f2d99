//! The layouts of Windows' own clipboard formats.

use std::borrow::Cow;

use crate::{Error, files};

pub(crate) const TEXT: &str = "CF_UNICODETEXT";
pub(crate) const HTML: &str = "HTML Format";
pub(crate) const RTF: &str = "Rich Text Format";
const DROPFILES_HEADER: usize = 20;
/// Where that header says whether the names are in UTF-16.
const WIDE_FLAG_AT: usize = 16;

fn utf16(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_16LE.decode_without_bom_handling(&bytes[..bytes.len() & !1]).0
}

/// How much of a block is its value. The rest is whatever the application had in that memory.
pub(crate) fn value_length(name: &str, block: &[u8]) -> usize {
    let first_nul = || block.iter().position(|&byte| byte == 0);
    let length = match name {
        TEXT => block.chunks_exact(2).position(|unit| unit == [0, 0]).map(|units| 2 * units + 2),
        HTML => first_nul().map(|nul| nul + 1),
        // Raw bytes follow this control word.
        RTF if block.windows(4).any(|word| word == br"\bin") => {
            block.iter().rposition(|&byte| byte != 0).map(|last| last + 1)
        }
        // No other system knows the NUL.
        RTF => first_nul(),
        _ => None,
    };
    length.unwrap_or(block.len())
}

/// Windows may pad a block, so the text ends at its first NUL.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    let units = bytes.chunks_exact(2).take_while(|unit| unit != &[0, 0]).count();
    utf16(&bytes[..units * 2]).into_owned()
}

pub(crate) fn encode_text(text: &str) -> Vec<u8> {
    text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect()
}

/// The fragment that the header's byte offsets point at, or else all that follows the header.
pub(crate) fn decode_html(bytes: &[u8]) -> Cow<'_, str> {
    let bytes = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    let header_end = bytes.iter().position(|&byte| byte == b'<').unwrap_or(bytes.len());
    let header = String::from_utf8_lossy(&bytes[..header_end]);
    let offset = |name: &str| -> Option<usize> {
        header.split(['\r', '\n']).find_map(|line| line.strip_prefix(name))?.trim().parse().ok()
    };
    let between = |start, end| bytes.get(offset(start)?..offset(end)?.min(bytes.len()));
    // Spreadsheets start the fragment inside the table, whose rows mean nothing without it.
    let fragment = between("StartFragment:", "EndFragment:").filter(|fragment| {
        let start = fragment.trim_ascii_start();
        ![&b"<tr"[..], b"<td", b"<col"].iter().any(|tag| start.starts_with(tag))
    });
    let document = || between("StartHTML:", "EndHTML:").unwrap_or(&bytes[header_end..]);
    String::from_utf8_lossy(fragment.unwrap_or_else(document))
}

/// The page that the header names.
pub(crate) fn source_of_html(bytes: &[u8]) -> Option<&str> {
    let header = bytes.split(|&byte| byte == b'<' || byte == 0).next()?;
    str::from_utf8(header).ok()?.split(['\r', '\n']).find_map(|line| line.strip_prefix("SourceURL:"))
}

pub(crate) fn encode_html(fragment: &str) -> Vec<u8> {
    const BEFORE: &str = "<html><body><!--StartFragment-->";
    const AFTER: &str = "<!--EndFragment--></body></html>";
    let header = |start: usize| {
        let from = start + BEFORE.len();
        let to = from + fragment.len();
        let end = to + AFTER.len();
        format!(
            "Version:0.9\r\nStartHTML:{start:010}\r\nEndHTML:{end:010}\r\n\
             StartFragment:{from:010}\r\nEndFragment:{to:010}\r\n"
        )
    };
    // The header has the same length whatever its numbers are.
    let header_length = header(0).len();
    format!("{}{BEFORE}{fragment}{AFTER}\0", header(header_length)).into_bytes()
}

pub(crate) fn decode_files(bytes: &[u8]) -> Result<String, Error> {
    let header: &[u8; DROPFILES_HEADER] = bytes.first_chunk().ok_or(Error::Undecodable)?;
    let start = u32::from_le_bytes([header[0], header[1], header[2], header[3]]) as usize;
    let names = bytes.get(start..).ok_or(Error::Undecodable)?;
    let is_wide = header[WIDE_FLAG_AT..] != [0; 4];
    let names = if is_wide { utf16(names) } else { encoding_rs::WINDOWS_1252.decode(names).0 };
    Ok(names.split('\0').take_while(|name| !name.is_empty()).collect::<Vec<_>>().join("\n"))
}

pub(crate) fn encode_files(paths: &str) -> Vec<u8> {
    let mut bytes = vec![0; DROPFILES_HEADER];
    bytes[0] = DROPFILES_HEADER as u8;
    bytes[WIDE_FLAG_AT] = 1;
    bytes.extend(paths.lines().filter_map(files::windows_path).flat_map(|path| encode_text(&path)));
    bytes.extend(encode_text(""));
    bytes
}
