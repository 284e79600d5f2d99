//! Private keys in PEM, OpenSSH and PGP armour.

use std::iter;

use crate::found::Found;
use crate::regexes::{LazyRegex, compile};
use crate::values::looks_generated;

static HEADER: LazyRegex =
    LazyRegex::new(|| compile(r"-----? ?BEGIN ?[A-Z0-9 ]{0,20}PRIVATE ?KEY(?: ?BLOCK)? ?-----?"));
static FOOTER: LazyRegex =
    LazyRegex::new(|| compile(r"-----? ?END ?[A-Z0-9 ]{0,20}PRIVATE ?KEY(?: ?BLOCK)? ?-----?"));

/// Room for the armour's own fields, and for what a log or a string literal puts before each line.
const BODY_STARTS_WITHIN: usize = 400;
/// A line of Base64 is longer than any name in code is likely to be.
const LINE_LENGTH: usize = 40;

pub(crate) fn find(text: &str) -> impl Iterator<Item = Found> {
    let mut from = 0;
    iter::from_fn(move || {
        loop {
            let header = HEADER.get().find_at(text.as_bytes(), from)?;
            from = header.end();
            if starts_with_body(&text[from..text.floor_char_boundary(from + BODY_STARTS_WITHIN)]) {
                // A key whose end was cut off is masked to the end of the text.
                from = FOOTER.get().find_at(text.as_bytes(), from).map_or(text.len(), |footer| footer.end());
                return Some(Found { span: header.start()..from, name: "private-key" });
            }
        }
    })
}

/// Code and docs that only mention the header have no Base64 after it.
fn starts_with_body(after_header: &str) -> bool {
    static FIRST_LINE: LazyRegex =
        LazyRegex::new(|| compile(r"^(?:\s|\\+[nr])*([A-Za-z0-9+/=]{4,})(?:$|[\r\n\\-]| +[-\w+/]{5})"));
    let before_next_marker = after_header.split("-----").next().unwrap_or_default();
    let is_base64 = |character: char| character.is_ascii_alphanumeric() || "+/=".contains(character);
    let is_encoded =
        |run: &str| looks_generated(run) || ["MI", "b3Bl"].iter().any(|der| run.starts_with(der));
    let first_line =
        FIRST_LINE.get().captures(before_next_marker.as_bytes()).and_then(|groups| groups.get(1));
    first_line.is_some_and(|line| is_encoded(&before_next_marker[line.range()]))
        || before_next_marker
            .split(|character| !is_base64(character))
            .any(|run| run.len() >= LINE_LENGTH && is_encoded(run))
}
