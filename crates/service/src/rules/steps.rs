//! The steps that turn one text into another. No failure quotes the text.

use std::collections::HashSet;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use cliplog_protocol::model::Step;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::Regex;
use serde::de::IgnoredAny;

use super::limits::{TEXT_LIMIT, TOO_LONG};
use super::tracking;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const NOT_TEXT: &str = "the decoded bytes are not text";

/// Steps that need more than the text leave it as it is; the caller runs those.
pub(super) fn transform(step: &Step, text: &str) -> Result<String, String> {
    Ok(match step {
        Step::Trim => text.trim().to_owned(),
        Step::Upper => text.to_uppercase(),
        Step::Lower => text.to_lowercase(),
        Step::Title => text.split_inclusive(char::is_whitespace).map(capitalise).collect(),
        Step::StripTracking => tracking::strip(text),
        Step::FormatJson => lay_out_json(text, true)?,
        Step::MinifyJson => lay_out_json(text, false)?,
        Step::UrlEncode => utf8_percent_encode(text, RESERVED).to_string(),
        Step::UrlDecode => percent_decode_str(text).decode_utf8().or(Err(NOT_TEXT))?.into_owned(),
        Step::Base64Encode => BASE64_STANDARD.encode(text),
        Step::Base64Decode => {
            let digits = text.replace(|c: char| c.is_whitespace() || c == '=', "");
            let bytes = BASE64_STANDARD_NO_PAD.decode(digits.replace('-', "+").replace('_', "/"));
            String::from_utf8(bytes.or(Err("the text is not base64"))?).or(Err(NOT_TEXT))?
        }
        Step::SortLines => with_lines(text, |lines| lines.sort_unstable()),
        Step::DedupeLines => with_lines(text, |lines| {
            let mut seen = HashSet::new();
            lines.retain(|line| seen.insert(*line));
        }),
        Step::Plain
        | Step::Replace { .. }
        | Step::Template { .. }
        | Step::SetVariable { .. }
        | Step::AppendVariable { .. } => text.to_owned(),
    })
}

/// Stops at the limit, which a replacement that repeats its match could pass many times over.
pub(super) fn replace(regex: &Regex, with: &str, text: &str) -> Result<String, String> {
    let references = with.matches('$').count();
    let mut result = String::new();
    let mut done = 0;
    for groups in regex.captures_iter(text) {
        let found = groups.get_match();
        if result.len() > TEXT_LIMIT || found.len() * references > 16 * TEXT_LIMIT {
            return Err(TOO_LONG.into());
        }
        result.push_str(&text[done..found.start()]);
        groups.expand(with, &mut result);
        done = found.end();
    }
    Ok(result + &text[done..])
}

fn capitalise(word: &str) -> String {
    let Some((at, first)) = word.char_indices().find(|(_, c)| c.is_alphanumeric()) else {
        return word.to_owned();
    };
    format!("{}{}{}", &word[..at], first.to_uppercase(), word[at + first.len_utf8()..].to_lowercase())
}

fn with_lines<'t>(text: &'t str, change: impl FnOnce(&mut Vec<&'t str>)) -> String {
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines = Vec::from_iter(text.lines());
    change(&mut lines);
    lines.join(ending) + if text.ends_with('\n') { ending } else { "" }
}

/// Changes white space only. A parse and print would round large numbers and drop repeated keys.
fn lay_out_json(text: &str, is_pretty: bool) -> Result<String, String> {
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| {
        format!("the text is not JSON (line {}, column {})", error.line(), error.column())
    })?;
    let mut result = String::new();
    let mut depth = 0;
    let mut in_string = false;
    let mut is_escaped = false;
    for c in text.chars() {
        if in_string {
            in_string = is_escaped || c != '"';
            is_escaped = !is_escaped && c == '\\';
        } else if c.is_whitespace() {
            continue;
        } else {
            let follows_opening = result.ends_with(['{', '[']);
            let closes = matches!(c, '}' | ']');
            depth = depth + usize::from(follows_opening) - usize::from(closes);
            let starts_line = follows_opening != closes || result.ends_with(',');
            if is_pretty && starts_line {
                result.extend(["\n", &"  ".repeat(depth)]);
            } else if is_pretty && result.ends_with(':') {
                result.push(' ');
            }
            in_string = c == '"';
        }
        result.push(c);
        if result.len() > TEXT_LIMIT {
            return Err(TOO_LONG.into());
        }
    }
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_step_gives_its_result() {
        let json = r#"{"a": [1.10, {}], "b, [": "x\"y\\", "n": 12345678901234567890123}"#;
        let pretty = "{\n  \"a\": [\n    1.10,\n    {}\n  ],\n  \"b, [\": \"x\\\"y\\\\\",\n  \"n\": 12345678901234567890123\n}";
        let cases = [
            (Step::Title, "the (QUICK) élan", "The (Quick) Élan"),
            (Step::FormatJson, json, pretty),
            (Step::MinifyJson, pretty, r#"{"a":[1.10,{}],"b, [":"x\"y\\","n":12345678901234567890123}"#),
            (Step::UrlEncode, "a b/é~", "a%20b%2F%C3%A9~"),
            (Step::UrlDecode, "a%20b%2F%C3%A9", "a b/é"),
            (Step::Base64Decode, "w6k/\nPw", "é??"),
            (Step::SortLines, "b\r\na\r\n", "a\r\nb\r\n"),
            (Step::DedupeLines, "b\na\nb", "b\na"),
            (
                Step::StripTracking,
                "(https://e.org/a?utm_source=x&id=1&fbclid=2#top)",
                "(https://e.org/a?id=1#top)",
            ),
            (
                Step::StripTracking,
                "https://youtu.be/x?si=1, https://e.org/?si=1.",
                "https://youtu.be/x, https://e.org/?si=1.",
            ),
        ];
        for (step, text, expected) in cases {
            assert_eq!(transform(&step, text).unwrap(), expected, "{step:?}");
        }
    }

    #[test]
    fn a_replacement_cannot_outgrow_the_limit() {
        let grown = replace(&Regex::new("").unwrap(), &"x".repeat(10_000), &"a".repeat(500_000));
        assert_eq!(grown.unwrap_err(), TOO_LONG);
    }
}
