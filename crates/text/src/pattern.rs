//! What a query looks for in a text.

use std::ops::Range;

use memchr::memmem::Finder;
use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::fold::{fold, trace_back};
use crate::meaning::Meaning;
use crate::pieces::pieces;
use crate::vector::Vector;
use crate::words::Words;

const REGEX_SIZE_LIMIT: usize = 4 << 20;

pub struct Pattern(Kind);

/// What an index can look up to find every text that may match a pattern.
#[derive(Clone, Copy)]
pub enum Lookup<'a> {
    Everything,
    /// The texts that hold these bytes once they are folded.
    Containing(&'a [u8]),
    Words(&'a Words),
    Meaning(&'a Meaning),
    Key(u32),
}

enum Kind {
    Any,
    Substring(Box<Finder<'static>>),
    /// With a folded text that every match holds, which may be empty.
    Regex(Regex, String),
    Words(Words),
    Meaning(Meaning),
    Key(u32),
}

impl Pattern {
    pub const ANY: Self = Self(Kind::Any);

    pub fn substring(text: &str) -> Self {
        if text.is_empty() {
            Self::ANY
        } else {
            Self(Kind::Substring(Box::new(Finder::new(&fold(text)).into_owned())))
        }
    }

    /// A query with no word in it, such as `::`, is taken as a substring.
    pub fn words(text: &str) -> Self {
        Words::new(text).map_or_else(|| Self::substring(text.trim()), |words| Self(Kind::Words(words)))
    }

    /// A query with no word in it is taken as a substring.
    pub fn meaning(text: &str) -> Self {
        Meaning::new(text)
            .map_or_else(|| Self::substring(text.trim()), |meaning| Self(Kind::Meaning(meaning)))
    }

    pub fn is_by_meaning(&self) -> bool {
        matches!(self.0, Kind::Meaning(_))
    }

    /// Gives a query by meaning its vector, from the model of that edition.
    pub fn set_vector(&mut self, model: u64, vector: &Vector) {
        if let Kind::Meaning(meaning) = &mut self.0 {
            meaning.vector = Some((model, vector.probe()));
        }
    }

    pub fn regex(source: &str) -> Result<Self, regex::Error> {
        let regex = RegexBuilder::new(source).size_limit(REGEX_SIZE_LIMIT).build()?;
        let required = regex_syntax::parse(source).map(|tree| required_text(&tree)).unwrap_or_default();
        Ok(Self(Kind::Regex(regex, required)))
    }

    /// Finds at least the entries whose documents have `key`; the caller checks them.
    pub fn key(key: u32) -> Self {
        Self(Kind::Key(key))
    }

    pub fn matches_anything(&self) -> bool {
        matches!(self.0, Kind::Any)
    }

    pub fn lookup(&self) -> Lookup<'_> {
        match &self.0 {
            Kind::Substring(finder) => Lookup::Containing(finder.needle()),
            Kind::Regex(_, required) if !required.is_empty() => Lookup::Containing(required.as_bytes()),
            Kind::Words(words) => Lookup::Words(words),
            Kind::Meaning(meaning) => Lookup::Meaning(meaning),
            Kind::Key(key) => Lookup::Key(*key),
            Kind::Any | Kind::Regex(..) => Lookup::Everything,
        }
    }

    /// The bytes of the first match. For words that is any one of them, and a vector needs none.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        match &self.0 {
            Kind::Any | Kind::Key(_) => Some(0..0),
            Kind::Regex(regex, _) => regex.find(text).map(|found| found.range()),
            Kind::Words(words) => words.find(text),
            Kind::Meaning(meaning) => meaning.find(text).or(meaning.vector.as_ref().map(|_| 0..0)),
            Kind::Substring(finder) => pieces(text).find_map(|piece| {
                let found = find_folded(finder, piece.with_overlap)?;
                Some(piece.start + found.start..piece.start + found.end)
            }),
        }
    }

    /// Whether a short text matches. It has all of the words with no typo, or by meaning any of them.
    pub fn matches(&self, text: &str) -> bool {
        match &self.0 {
            Kind::Words(words) => words.score(text, false).is_some(),
            Kind::Meaning(meaning) => meaning.find(text).is_some(),
            _ => self.find(text).is_some(),
        }
    }

    /// Every match in a short text, for highlighting.
    pub fn find_all(&self, text: &str) -> Vec<Range<usize>> {
        if let Kind::Regex(regex, _) = &self.0 {
            return regex
                .find_iter(text)
                .map(|found| found.range())
                .filter(|found| !found.is_empty())
                .collect();
        }
        let mut all: Vec<Range<usize>> = Vec::new();
        let mut at = 0;
        while let Some(found) = self.find(&text[at..]).filter(|found| !found.is_empty()) {
            all.push(at + found.start..at + found.end);
            at += found.end;
        }
        all
    }
}

/// The gist of a regex error, whose full text draws the pattern over several lines.
pub fn regex_problem(error: &regex::Error) -> String {
    let text = error.to_string();
    let last_line = text.lines().last().unwrap_or_default();
    last_line.trim_start_matches("error: ").trim_end_matches('.').to_owned()
}

/// Folds the text in growing steps, so that an early match in a long text costs little.
fn find_folded(finder: &Finder, text: &str) -> Option<Range<usize>> {
    let mut folded = String::new();
    let mut done = 0;
    let mut step = 1024;
    while done < text.len() {
        // Folding never reaches back across an ASCII character.
        let least = (done + step).min(text.len());
        let end = least + text.as_bytes()[least..].iter().take_while(|byte| !byte.is_ascii()).count();
        let searched = folded.len().saturating_sub(finder.needle().len());
        folded.push_str(&fold(&text[done..end]));
        if let Some(start) = finder.find(&folded.as_bytes()[searched..]).map(|at| searched + at) {
            let back = |at| trace_back(&text[..end], at, fold);
            return Some(back(start)..back(start + finder.needle().len()));
        }
        done = end;
        step *= 2;
    }
    None
}

/// The longest ASCII run that every match of a regex holds, in lower case.
fn required_text(tree: &Hir) -> String {
    let parts = match tree.kind() {
        HirKind::Concat(parts) => &parts[..],
        HirKind::Capture(group) => return required_text(&group.sub),
        _ => std::slice::from_ref(tree),
    };
    // A byte that is not ASCII stands for anything else, and so ends a run.
    let mut spelled = Vec::new();
    for part in parts {
        match part.kind() {
            HirKind::Literal(literal) => spelled.extend(literal.0.iter().map(u8::to_ascii_lowercase)),
            // `(?i)` turns each letter into the class of its cases.
            HirKind::Class(Class::Unicode(class)) => {
                let chars = class.iter().flat_map(|range| range.start()..=range.end());
                let cases: Vec<_> = chars.take(4).map(|c| fold(c.encode_utf8(&mut [0; 4]))).collect();
                let is_letter = (1..4).contains(&cases.len()) && cases.iter().all(|case| *case == cases[0]);
                spelled.extend(if is_letter { cases[0].as_bytes() } else { b"\xFF" });
            }
            _ => spelled.push(0xFF),
        }
    }
    let longest = spelled.split(|byte| !byte.is_ascii()).max_by_key(|run| run.len()).unwrap_or_default();
    // The last letter may be followed by an accent, with which folding would join it.
    String::from_utf8_lossy(&longest[..longest.len().saturating_sub(1)]).into_owned()
}
