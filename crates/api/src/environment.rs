//! Settings from environment variables. Blank is unset, and an error names the variable.

use std::str::FromStr;

use reqwest::Url;

pub fn text(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn required(name: &str) -> Result<String, String> {
    text(name).ok_or_else(|| format!("{name} must be set"))
}

pub fn parsed<T: FromStr>(name: &str, expected: &str) -> Result<Option<T>, String> {
    text(name).map(|value| value.parse().map_err(|_| format!("{name} must be {expected}"))).transpose()
}

pub fn web_address(name: &str) -> Result<Option<Url>, String> {
    let parse = |value: String| {
        parse_web_address(&value)
            .ok_or_else(|| format!("{name} must be a URL that starts with https:// or http://"))
    };
    text(name).map(parse).transpose()
}

pub(crate) fn parse_web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()))
}

/// The value of the choice that the variable names, in any case.
pub fn choice<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<Option<T>, String> {
    let Some(value) = text(name) else { return Ok(None) };
    let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&value));
    let words = || Vec::from_iter(choices.iter().map(|(word, _)| *word)).join(", ");
    chosen.map(|&(_, value)| Some(value)).ok_or_else(|| format!("{name} must be one of {}", words()))
}

pub fn switch(name: &str) -> Result<bool, String> {
    let pairs = [["true", "false"], ["1", "0"], ["yes", "no"], ["on", "off"]];
    let choices = Vec::from_iter(pairs.into_iter().flat_map(|[on, off]| [(on, true), (off, false)]));
    Ok(choice(name, &choices)?.unwrap_or(false))
}
