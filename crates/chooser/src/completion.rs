//! Completing the filter that is being typed.

use std::collections::BTreeSet;

use cliplog_protocol::model::Summary;

use crate::filters::{Filter, words};
use crate::text::site_of;

const OFFER_LIMIT: usize = 6;
/// A single letter begins too many searches.
const SHORTEST_START: usize = 2;

#[derive(Debug, PartialEq)]
pub struct Completion {
    /// The whole word, such as `kind:image`.
    pub word: String,
    /// The query with that word in it.
    pub query: String,
}

/// The applications, sites and devices of the entries that have been listed.
#[derive(Default)]
pub(crate) struct Sources {
    apps: BTreeSet<String>,
    sites: BTreeSet<String>,
    devices: BTreeSet<String>,
}

impl Sources {
    pub fn learn(&mut self, entry: &Summary) {
        let can_be_typed = |name: &&str| !name.contains(|c: char| c == '"' || c.is_control());
        self.apps.extend(entry.app.as_deref().filter(can_be_typed).map(str::to_owned));
        self.devices.extend(entry.device.as_deref().filter(can_be_typed).map(str::to_owned));
        self.sites.extend(site_of(entry));
    }

    pub fn complete(&self, typed: &str) -> Vec<Completion> {
        let Some(last) = words(typed).pop().filter(|word| word.end == typed.len()) else { return Vec::new() };
        let (before, word) = typed.split_at(last.start);
        match Filter::of(word) {
            Some((filter, begun)) => self.complete_value(before, filter, begun),
            None => complete_prefix(before, word),
        }
    }

    /// Values that start with `begun` come before those that only hold it.
    fn complete_value(&self, before: &str, filter: Filter, begun: &str) -> Vec<Completion> {
        let values = match filter {
            Filter::App => self.apps.iter().map(String::as_str).collect(),
            Filter::Site => self.sites.iter().map(String::as_str).collect(),
            Filter::Device => self.devices.iter().map(String::as_str).collect(),
            _ => filter.usual_values(),
        };
        let matches_any_part = matches!(filter, Filter::App | Filter::Site | Filter::Device);
        let begun = begun.to_lowercase();
        let mut starting = Vec::new();
        let mut holding = Vec::new();
        for value in values {
            match value.to_lowercase().find(&begun) {
                Some(0) => starting.push(value),
                Some(_) if matches_any_part => holding.push(value),
                _ => {}
            }
        }
        let completion = |value: &str| {
            let quote = if value.contains(char::is_whitespace) { "\"" } else { "" };
            let word = [filter.prefix(), quote, value, quote].concat();
            Completion { query: format!("{before}{word} "), word }
        };
        starting.into_iter().chain(holding).take(OFFER_LIMIT).map(completion).collect()
    }
}

/// Such as `site:` and `since:` for `si`.
fn complete_prefix(before: &str, begun: &str) -> Vec<Completion> {
    let begun = begun.to_lowercase();
    if begun.len() < SHORTEST_START {
        return Vec::new();
    }
    let prefixes = Filter::ALL.map(Filter::prefix).into_iter().filter(|prefix| prefix.starts_with(&begun));
    prefixes.map(|prefix| Completion { word: prefix.into(), query: [before, prefix].concat() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_values_are_completed() {
        let sources =
            Sources { apps: ["Libre Calc", "calculator"].map(String::from).into(), ..Sources::default() };
        let queries = |typed| Vec::from_iter(sources.complete(typed).into_iter().map(|offer| offer.query));
        assert_eq!(queries("x si"), ["x site:", "x since:"]);
        assert_eq!(queries("kind:i"), ["kind:image "]);
        assert_eq!(queries("app:calc"), ["app:calculator ", "app:\"Libre Calc\" "]);
        for typed in ["", "s", "kind:image ", "apple"] {
            assert!(queries(typed).is_empty(), "{typed}");
        }
    }
}
