//! A table's column that is headed by a secret's name: CSV, cells copied from a sheet, or Markdown.

use std::ops::Range;

use memchr::{memchr2, memrchr2};

use super::judging::{Context, is_secret};
use super::names::NameKind;
use crate::found::Found;

const DELIMITERS: [char; 4] = ['\t', ',', ';', '|'];
const LONGEST_HEADING: usize = 40;

struct Header {
    delimiter: char,
    context: Context,
    /// One for each column.
    kinds: Vec<Option<NameKind>>,
}

/// Takes the line around `at` for a header. Returns where its table ends, or else where the line does.
pub(super) fn read_table(text: &str, at: usize, secrets: &mut Vec<Found>) -> usize {
    let Some(length) = memchr2(b'\n', b'\r', &text.as_bytes()[at..]) else { return text.len() };
    let start = memrchr2(b'\n', b'\r', &text.as_bytes()[..at]).map_or(0, |end_before| end_before + 1);
    let next_line = at + length + 1;
    match Header::of(&text[start..at + length]) {
        Some(header) => header.read_rows(text, next_line, secrets),
        None => next_line,
    }
}

impl Header {
    fn of(line: &str) -> Option<Self> {
        let delimiter = DELIMITERS.into_iter().find(|&delimiter| line.trim().contains(delimiter))?;
        // Code, sentences and the tables in docs have plain words under these headings too.
        let may_be_prose = delimiter == '|' || line.contains(", ") || line.contains("; ");
        let context = if may_be_prose { Context::InText } else { Context::Literal };
        let is_in_heading = |character: char| character.is_alphanumeric() || " _-./()".contains(character);
        let is_heading = |cell: &str| {
            let cell = cell.trim_matches(['\u{FEFF}', '"']);
            cell.len() <= LONGEST_HEADING && !cell.starts_with(['(', '-']) && cell.chars().all(is_in_heading)
        };
        let headings = || cells(line, delimiter).map(|cell| &line[cell]);
        let has_several = headings().filter(|heading| !heading.is_empty()).nth(1).is_some();
        if !has_several || !headings().all(is_heading) {
            return None;
        }
        let is_sure = |kind: &NameKind| !matches!(kind, NameKind::Possible | NameKind::Unlikely);
        let kinds = Vec::from_iter(headings().map(|heading| NameKind::of(heading).filter(is_sure)));
        kinds.iter().any(Option::is_some).then_some(Self { delimiter, context, kinds })
    }

    /// Returns where the table ends.
    fn read_rows(&self, text: &str, start: usize, secrets: &mut Vec<Found>) -> usize {
        let mut row_start = start;
        for row in text[start..].split(outside_quotes(self.delimiter, ['\n', '\r'])) {
            if !row.trim().is_empty() && cells(row, self.delimiter).count() != self.kinds.len() {
                break;
            }
            for (cell, kind) in cells(row, self.delimiter).zip(&self.kinds) {
                let value = &row[cell.clone()];
                if let Some(kind) = kind.filter(|&kind| is_secret(kind, value, self.context)) {
                    let span = row_start + cell.start..row_start + cell.end;
                    secrets.push(Found { span, name: kind.type_name() });
                }
            }
            row_start += row.len() + 1;
        }
        row_start
    }
}

/// Where each cell's value is, without the space and the quotes around it.
fn cells(line: &str, delimiter: char) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    line.split(outside_quotes(delimiter, [delimiter])).map(move |cell| {
        let trimmed = cell.trim();
        let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let value_start = start + cell.len() - cell.trim_start().len() + usize::from(unquoted.is_some());
        start += cell.len() + 1;
        value_start..value_start + unquoted.unwrap_or(trimmed).len()
    })
}

/// Matches any of `ends`, except in a quoted cell of CSV.
fn outside_quotes<const N: usize>(delimiter: char, ends: [char; N]) -> impl FnMut(char) -> bool {
    let mut is_quoted = false;
    move |character| {
        is_quoted ^= character == '"' && matches!(delimiter, ',' | ';');
        !is_quoted && ends.contains(&character)
    }
}
