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
        let Some((filter, begun)) = Filter::of(word) else {
            let lower = word.to_lowercase();
            let prefixes = Filter::ALL.map(Filter::prefix).into_iter();
            let begun = prefixes.filter(|prefix| lower.len() >= SHORTEST_START && prefix.starts_with(&lower));
            return begun
                .map(|prefix| Completion { word: prefix.into(), query: [before, prefix].concat() })
                .collect();
        };
        let values = match filter {
            Filter::App => self.apps.iter().map(String::as_str).collect(),
            Filter::Site => self.sites.iter().map(String::as_str).collect(),
            Filter::Device => self.devices.iter().map(String::as_str).collect(),
            _ => filter.usual_values(),
        };
        let begun = begun.to_lowercase();
        let mut fitting = Vec::from_iter(values.into_iter().filter_map(|value| {
            let at = value.to_lowercase().find(&begun)?;
            let takes_any_part = matches!(filter, Filter::App | Filter::Site | Filter::Device);
            (at == 0 || takes_any_part).then_some((at > 0, value))
        }));
        fitting.sort_by_key(|&(is_inside, _)| is_inside);
        let completion = |(_, value): (bool, &str)| {
            let quote = if value.contains(char::is_whitespace) { "\"" } else { "" };
            let word = [filter.prefix(), quote, value, quote].concat();
            Completion { query: format!("{before}{word} "), word }
        };
        fitting.into_iter().take(OFFER_LIMIT).map(completion).collect()
    }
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
