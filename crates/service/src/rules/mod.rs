//! Actions, triggers and abbreviations.

mod book;
mod editing;
mod firing;
mod steps;
mod template;
mod tracking;

pub(crate) use book::Book;
pub(crate) use firing::{Effects, Scope, Surroundings};

/// The most bytes that a step takes or makes.
const TEXT_LIMIT: usize = 1 << 20;
const TOO_LONG: &str = "the text is over the limit of 1 MiB for rules";

fn compile(source: &str) -> Result<regex::Regex, String> {
    let built = regex::RegexBuilder::new(source).size_limit(2 << 20).build();
    built.map_err(|error| crate::error::regex_problem(&error))
}
