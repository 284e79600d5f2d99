//! The filters among the words of a query, such as `app:firefox`.

use std::ops::Range;

use cliplog_formats::Kind;
use cliplog_protocol::model::Search;
use cliplog_protocol::time;

const KINDS: [Kind; 5] = [Kind::Text, Kind::Url, Kind::Rich, Kind::Image, Kind::Files];
const TIMES: [&str; 5] = ["today", "yesterday", "1h", "7d", "30d"];
const STATES: [&str; 2] = ["pinned", "unpinned"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Filter {
    App,
    Site,
    Kind,
    Device,
    Since,
    Until,
    Is,
}

impl Filter {
    pub const ALL: [Self; 7] =
        [Self::App, Self::Site, Self::Kind, Self::Device, Self::Since, Self::Until, Self::Is];

    pub fn prefix(self) -> &'static str {
        match self {
            Self::App => "app:",
            Self::Site => "site:",
            Self::Kind => "kind:",
            Self::Device => "device:",
            Self::Since => "since:",
            Self::Until => "until:",
            Self::Is => "is:",
        }
    }

    /// None where the values come from the history.
    pub fn usual_values(self) -> Vec<&'static str> {
        match self {
            Self::App | Self::Site | Self::Device => Vec::new(),
            Self::Kind => KINDS.map(Kind::name).into(),
            Self::Since | Self::Until => TIMES.into(),
            Self::Is => STATES.into(),
        }
    }

    /// The filter that a word starts with, and its value.
    pub fn of(word: &str) -> Option<(Self, &str)> {
        let starts_it = |filter: Self| {
            let (prefix, value) = word.split_at_checked(filter.prefix().len())?;
            prefix.eq_ignore_ascii_case(filter.prefix()).then(|| (filter, value.trim_matches('"')))
        };
        Self::ALL.into_iter().find_map(starts_it)
    }

    /// Narrows the search. `None` where the value is not one that it takes.
    fn apply(self, value: &str, search: &mut Search) -> Option<()> {
        if value.trim().is_empty() {
            return None;
        }
        let lower = value.to_lowercase();
        let time = || time::period(&lower, &jiff::ZonedDateTime::now()).is_ok().then(|| lower.clone());
        match self {
            Self::App => search.app = Some(value.to_owned()),
            Self::Device => search.device = Some(value.to_owned()),
            Self::Site => search.site = Some(lower),
            Self::Kind => search.kind = Some(KINDS.into_iter().find(|kind| kind.name() == lower)?),
            Self::Since => search.since = Some(time()?),
            Self::Until => search.until = Some(time()?),
            Self::Is if STATES.contains(&lower.as_str()) => search.pinned = Some(lower == "pinned"),
            Self::Is => return None,
        }
        Some(())
    }

    /// Whether more letters could make it a value.
    fn may_grow_from(self, value: &str) -> bool {
        let is_time = matches!(self, Self::Since | Self::Until);
        let lower = value.to_lowercase();
        value.is_empty()
            || (is_time && value.starts_with(|c: char| c.is_ascii_digit()))
            || self.usual_values().iter().any(|usual| usual.starts_with(&lower))
    }
}

/// What was typed, taken apart.
#[derive(Clone, Default)]
pub struct Query {
    /// Its `query` is what is left beside the filters.
    pub search: Search,
    /// The bytes of the filters in what was typed.
    pub filters: Vec<Range<usize>>,
}

impl Query {
    /// A word that only looks like a filter, such as `kind:Deployment`, stays text. So does one in quotes.
    pub fn parse(typed: &str) -> Self {
        let mut query = Self::default();
        let mut text = String::new();
        let mut done = 0;
        for range in words(typed) {
            let word = &typed[range.clone()];
            let gap = &typed[done..range.start];
            done = range.end;
            let is_being_typed = range.end == typed.len();
            if let Some((filter, value)) = Filter::of(word) {
                let is_applied = filter.apply(value, &mut query.search).is_some();
                if is_applied || (is_being_typed && filter.may_grow_from(value)) {
                    query.filters.push(range);
                    continue;
                }
            }
            text.push_str(gap);
            text.push_str(without_escaping_quotes(word));
        }
        text.push_str(&typed[done..]);
        let text = if query.filters.is_empty() { &text } else { text.trim() };
        query.search.query = Some(text.to_owned());
        query
    }

    pub fn text(&self) -> &str {
        self.search.query.as_deref().unwrap_or_default()
    }
}

/// Quotes are dropped only around a word that would be a filter without them.
fn without_escaping_quotes(word: &str) -> &str {
    match word.strip_prefix('"') {
        Some(rest) if Filter::of(rest).is_some() => rest.strip_suffix('"').unwrap_or(rest),
        _ => word,
    }
}

/// The bytes of each word. A filter's value in quotes may hold spaces.
pub(crate) fn words(typed: &str) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    let mut at = 0;
    while let Some(gap) = typed[at..].find(|c: char| !c.is_whitespace()) {
        let start = at + gap;
        let rest = &typed[start..];
        let value_start = Filter::of(rest).map(|(filter, _)| filter.prefix().len());
        let inside_quotes = value_start.filter(|&at| rest[at..].starts_with('"')).map(|at| at + 1);
        let length = match inside_quotes {
            Some(inside) => rest[inside..].find('"').map(|end| inside + end + 1),
            None => rest.find(char::is_whitespace),
        };
        at = start + length.unwrap_or(rest.len());
        words.push(start..at);
    }
    words
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn filters_stand_anywhere_among_the_words() {
        let query =
            Query::parse(r#"big app:"Visual Studio" Kind:URL invoice since:2d is:pinned site:Example.org"#);
        let Search { app, kind, since, pinned, .. } = &query.search;
        assert_eq!(query.text(), "big invoice");
        assert_eq!((app.as_deref(), since.as_deref()), (Some("Visual Studio"), Some("2d")));
        assert_eq!(
            (*kind, *pinned, query.search.site.as_deref()),
            (Some(Kind::Url), Some(true), Some("example.org"))
        );
    }

    #[test]
    fn what_is_no_filter_stays_literal() {
        for typed in
            ["kind:Deployment", "kind: Pod", " a  b ", "is:open pr", "https://app:80", "\"a\"", "since:ever"]
        {
            let query = Query::parse(typed);
            assert_eq!((query.text(), query.filters.len()), (typed, 0));
        }
        assert_eq!(Query::parse("\"app:web\" x").text(), "app:web x");
    }

    #[test]
    fn a_filter_that_is_half_typed_narrows_nothing() {
        for typed in ["x kind:", "x kind:im", "x since:2026-0", "x app:\"", "x is:p"] {
            let Query { search, filters, .. } = Query::parse(typed);
            assert_eq!((search.query.as_deref(), filters.len()), (Some("x"), 1), "{typed}");
            assert!(search.kind.is_none() && search.since.is_none() && search.app.is_none());
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_query_is_taken_apart_within_its_bounds(typed in r#"(app:|is:|since:|kind:|"| |\u{3000}|é|İ|2d|url){0,12}"#) {
            let query = Query::parse(&typed);
            prop_assert!(query.text().len() <= typed.len());
            prop_assert!(query.filters.iter().all(|range| Filter::of(&typed[range.clone()]).is_some()));
        }
    }
}
