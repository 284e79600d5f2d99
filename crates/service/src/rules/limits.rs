//! Bounds on what one rule may cost.

use cliplog_text::regex_problem;
use regex::{Regex, RegexBuilder};

/// The most bytes that a step takes or makes, and that a variable holds.
pub(super) const TEXT_LIMIT: usize = 1 << 20;
pub(super) const TOO_LONG: &str = "the text is over the limit of 1 MiB for rules";
pub(super) const STEP_LIMIT: usize = 64;
pub(super) const RULE_SIZE_LIMIT: usize = 64 << 10;
/// Each can hold 1 MiB until the copy is recorded.
pub(super) const ASSIGNMENT_LIMIT: usize = 32;
const REGEX_SIZE_LIMIT: usize = 2 << 20;

pub(super) fn compile(source: &str) -> Result<Regex, String> {
    let built = RegexBuilder::new(source).size_limit(REGEX_SIZE_LIMIT).build();
    built.map_err(|error| regex_problem(&error))
}
