//! A name, and its value right after it.

use std::ops::Range;

use super::judging::{Context, is_secret};
use super::names::{NameKind, is_in_capitals};
use super::syntax::{self, Separator};
use crate::found::Found;
use crate::values::{JUDGED_LENGTH, looks_generated, start_of};

/// How far to look along a line for its start or its end.
const LINE_REACH: usize = 48;

pub(super) fn secret_after(text: &str, name: Range<usize>) -> Option<Found> {
    Assignment::at(text, name)?.secret()
}

struct Assignment<'t> {
    text: &'t str,
    before: &'t str,
    name: &'t str,
    after: &'t str,
    kind: NameKind,
    separator: Separator,
    value_start: usize,
}

impl<'t> Assignment<'t> {
    fn at(text: &'t str, span: Range<usize>) -> Option<Self> {
        let before = &text[..span.start];
        let name = &text[span.clone()];
        let after = &text[span.end..];
        // As in `/etc/passwd: denied`, and in the user of a URL.
        let is_in_path = before.ends_with(['/', ':']) && after.starts_with(':');
        if is_in_path || name.ends_with(['.', '-']) {
            return None;
        }
        let kind = NameKind::of(name)?;
        let (separator, length) = syntax::separators(after)
            .find(|(separator, _)| *separator != Separator::Element || is_in_tag(before))?;
        let is_test_result = name == "PASS" && separator != Separator::Tight;
        if is_test_result {
            return None;
        }
        Some(Self { text, before, name, after, kind, separator, value_start: span.end + length })
    }

    fn secret(&self) -> Option<Found> {
        let rest = &self.text[self.value_start..];
        let span = match syntax::quoted(rest) {
            Some(inside) => self.quoted_secret(rest, inside)?,
            None => self.bare_secret(rest)?,
        };
        let span = self.value_start + span.start..self.value_start + span.end;
        Some(Found { span, name: self.kind.type_name() })
    }

    fn quoted_secret(&self, rest: &str, inside: Range<usize>) -> Option<Range<usize>> {
        let span = inside.start + syntax::scheme_length(&rest[inside.clone()])..inside.end;
        let value = &rest[span.clone()];
        // As in `"password=" + given + "&"`, where the quote ends a string.
        let is_between_strings = value.starts_with([' ', ')', ',', ';', '+', '.']) && !looks_generated(value);
        let context = match self.separator {
            Separator::Loose => Context::Nearby,
            Separator::Space if !self.takes_an_argument() => Context::Nearby,
            _ => Context::Literal,
        };
        (!is_between_strings && is_secret(self.kind, value, context)).then_some(span)
    }

    fn bare_secret(&self, rest: &str) -> Option<Range<usize>> {
        let start = if self.separator == Separator::Space { 0 } else { syntax::scheme_length(rest) };
        let rest = &rest[start..];
        // The whole of a value is read only once it is known to be a secret, and so is not read again.
        let value = self.bare_value(start_of(rest));
        let is_operator = value.starts_with(['=', ':', '~', '&', ';', '"', '\'']) && !looks_generated(value);
        let is_next_flag = self.separator == Separator::Space && value.starts_with('-');
        if is_operator || is_next_flag || self.separator == Separator::Loose {
            return None;
        }
        let has_scheme = start > 0;
        let context =
            if has_scheme { Context::Literal } else { self.bare_context(value, &rest[value.len()..])? };
        is_secret(self.kind, value, context).then(|| start..start + self.bare_value(rest).len())
    }

    fn bare_value<'r>(&self, rest: &'r str) -> &'r str {
        if self.separator == Separator::Element {
            return rest.split(['<', '\n']).next().unwrap_or_default().trim_end_matches("]]>").trim_end();
        }
        let terminators = if self.has_value_key() {
            b"" as &[u8]
        } else {
            syntax::terminators(self.before, self.name, self.after)
        };
        let is_alone = self.starts_line();
        let bytes = rest.as_bytes();
        let is_end = |&at: &usize| {
            let is_closing_tag = bytes[at] == b'<' && bytes.get(at + 1) == Some(&b'/') && !is_alone;
            bytes[at].is_ascii_whitespace() || terminators.contains(&bytes[at]) || is_closing_tag
        };
        let end = (0..bytes.len()).find(is_end).unwrap_or(bytes.len());
        let value = &rest[..end];
        // It may be the end of a longer string.
        if is_alone { value } else { value.trim_end_matches(['"', '\'', '`']) }
    }

    /// `None` where the two are only neighbours in a sentence.
    fn bare_context(&self, value: &str, after_value: &str) -> Option<Context> {
        let ends_line = ends_line(after_value);
        let is_own_line = ends_line && (self.starts_line() || self.has_value_key());
        let is_closed = after_value.starts_with(['<', ']']) || value.len() == JUDGED_LENGTH;
        let is_argument = value.ends_with([',', ')', ';']) || value.contains('(');
        let is_in_list = self.before.ends_with(['?', '&', ';', '=']);
        let is_data =
            self.is_flag() || is_in_list || (!is_argument && (is_in_capitals(self.name) || is_own_line));
        Some(match self.separator {
            Separator::Element if is_closed => Context::Literal,
            Separator::Tight if is_data => Context::Literal,
            Separator::Assigned if is_own_line => Context::OwnLine,
            Separator::Tight | Separator::Assigned => Context::InText,
            Separator::Space if self.takes_an_argument() => Context::InText,
            Separator::Space if ends_line || looks_generated(value) => Context::Nearby,
            Separator::Element | Separator::Space | Separator::Loose => return None,
        })
    }

    /// The name is itself a value, as in `name: PASSWORD` with `value:` on the next line.
    fn has_value_key(&self) -> bool {
        self.text[..self.value_start].ends_with("value: ")
    }

    fn is_flag(&self) -> bool {
        self.name.starts_with('-')
    }

    /// A flag, a keyword, or a variable that a command sets.
    fn takes_an_argument(&self) -> bool {
        const SETTERS: [&str; 7] = ["ENV ", "setenv ", "setx ", " set ", " -x ", " -gx ", "#define "];
        let is_keyword = ["PASSWORD", "requirepass", "masterauth"].contains(&self.name);
        self.is_flag() || is_keyword || SETTERS.iter().any(|setter| self.before.ends_with(setter))
    }

    /// Indentation, a list's dash, a comment's sign and `export` aside.
    fn starts_line(&self) -> bool {
        let from = self.before.ceil_char_boundary(self.before.len().saturating_sub(LINE_REACH));
        let near = &self.before[from..];
        let line = near.rsplit('\n').next().unwrap_or_default();
        matches!(line.trim_matches([' ', '\t', '-', '#', '\u{FEFF}']), "" | "export")
    }
}

/// Whether what follows names an element: as its tag, perhaps with a namespace, or in its `name` or `key`.
fn is_in_tag(before: &str) -> bool {
    let unprefixed = before.strip_suffix(':').map(|before| before.trim_end_matches(char::is_alphanumeric));
    unprefixed.is_some_and(|before| before.ends_with('<'))
        || ["<", "<key>", "<name>", "name=\"", "key=\""].iter().any(|tag| before.ends_with(tag))
}

fn ends_line(after_value: &str) -> bool {
    let rest = after_value[..after_value.floor_char_boundary(LINE_REACH)].trim_start_matches([' ', '\t']);
    rest.is_empty() || rest.starts_with(['\r', '\n', '#'])
}
