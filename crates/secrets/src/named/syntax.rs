//! What joins a name to its value, and where the value ends.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::names::is_in_capitals;
use crate::regexes::{LazyRegex, compile};

/// What stands between a name and its value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Separator {
    /// `NAME=value`, with no space.
    Tight,
    /// `name: value`, `name = value` and their like.
    Assigned,
    /// `<name>value</name>`.
    Element,
    /// `("name", "value")`, `name("value")` or `name || "value"`. Only a quoted value counts.
    Loose,
    /// `--name value`.
    Space,
}

const LONGEST_SEPARATOR: usize = 120;

/// The first that matches counts. Each comes with a sample of what follows a name.
const SEPARATORS: &[(Separator, &str, &str)] = &[
    (
        Separator::Assigned,
        r#"(?:\\?["'],?\s*|\s+)(?:"\w+": *"\w*",\s*|#.*\s+)?\\?"?(?:[A-Z]\w*V|[vV])alue\\?"? *[:=] *"#,
        "\n  value: ",
    ),
    (Separator::Assigned, r#"" *\{[^{}]*?\sdefault *= *"#, "\" {\n  default = "),
    (Separator::Assigned, r#"["']? +--(?:body|value|secret-string)[ =]"#, " --body "),
    (Separator::Assigned, r"\[\d*\] *= *", "[] = "),
    (Separator::Loose, r#"["']?[)\]]? *(?:\|\||\?\?| or ) *"#, "\") or "),
    (Separator::Element, r"</(?:key|name)>\s*<(?:string|value)>", "</key> <string>"),
    (Separator::Element, r#"(?:[ "][^<>\n]*)?>(?:<!\[CDATA\[)?"#, "\">"),
    (Separator::Assigned, r#": *&?(?:'static )?(?i:str|string) *= *| +string *= *"#, ": &str = "),
    (Separator::Assigned, r": *[|>][+-]?\r?\n +", ": >-\n  "),
    (Separator::Assigned, r#"(?:\\?["'])?\]?(?:[ \t]*(?:=>|:=|\?=|:-|:)|[ \t]+=|=[ \t])[ \t]*"#, "\"] = "),
    (Separator::Tight, r#"(?:\\?["'])?\]?="#, "="),
    (Separator::Loose, r#"["'](?:, *| +)|\("#, "', "),
    (Separator::Space, r"(?: is:?)?[ \t]+", " is "),
];

/// Each separator that `after_name` could start with, and its length.
pub(super) fn separators(after_name: &str) -> impl Iterator<Item = (Separator, usize)> {
    static COMPILED: LazyLock<Vec<(Separator, Regex)>> = LazyLock::new(|| {
        SEPARATORS
            .iter()
            .map(|(separator, pattern, _)| (*separator, compile(&format!("^(?:{pattern})"))))
            .collect()
    });
    let start = &after_name.as_bytes()[..after_name.len().min(LONGEST_SEPARATOR)];
    COMPILED.iter().filter_map(|(separator, regex)| Some((*separator, regex.find(start)?.end())))
}

/// What is inside the quotes that `rest` starts with. They may be escaped, as in JSON inside JSON.
pub(super) fn quoted(rest: &str) -> Option<Range<usize>> {
    let unprefixed = rest.strip_prefix(['b', 'r', 'u', '@']).unwrap_or(rest);
    let quote = ["\"\"\"", "\"", "'", "\\\""].into_iter().find(|quote| unprefixed.starts_with(quote))?;
    let start = rest.len() - unprefixed.len() + quote.len();
    let bytes = rest.as_bytes();
    let mut end = start;
    while !bytes.get(end..)?.starts_with(quote.as_bytes()) {
        end += match bytes.get(end)? {
            b'\n' => return None,
            b'\\' if quote != "'" => 2,
            _ => 1,
        };
    }
    Some(start..end)
}

/// The length of the word that an `Authorization` header has before its credential.
pub(super) fn scheme_length(value: &str) -> usize {
    static SCHEME: LazyRegex =
        LazyRegex::new(|| compile("^(?i:bearer|basic|token|bot|api-?key|key|ssws|oauth|negotiate|ntlm) "));
    SCHEME.get().find(value.as_bytes()).map_or(0, |scheme| scheme.end())
}

/// The characters that end a bare value beside space. They depend on what the name is a part of.
pub(super) fn terminators(before: &str, name: &str, after: &str) -> &'static [u8] {
    let is_name_quoted = after.starts_with(['"', '\'', '\\']);
    // In quotes, a name in small letters may be the first of a form's fields.
    let is_variable = is_in_capitals(name);
    match before.bytes().next_back() {
        _ if is_name_quoted => br",}]\",
        Some(b'?' | b'&') => br#"&#"'<>)\"#,
        // ODBC puts a value that has a semicolon in braces.
        Some(b';') if after.starts_with("={") => b"}",
        Some(b';') => br#";&"'<"#,
        Some(b'"') if is_variable => br#""\"#,
        Some(b'"') => br#""&\"#,
        Some(b'\'') if is_variable => b"'",
        Some(b'\'') => b"'&",
        Some(b'`') => b"`",
        Some(b'{') => b"},",
        Some(b',') => br#","'}"#,
        _ if before.ends_with(r"\n") => br#"\""#,
        _ => b"",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_separator_is_the_first_to_match_its_sample() {
        for (separator, _, sample) in SEPARATORS {
            assert_eq!(separators(sample).next(), Some((*separator, sample.len())), "{sample}");
        }
    }
}
