//! Knowing a rule's output when another clipboard manager offers it again, so that no rule fires on it.

use std::time::{Duration, Instant};

use cliplog_formats::{Content, Format};

/// A manager takes a copy over within this time.
const TAKEOVER_WINDOW: Duration = Duration::from_millis(500);
/// So many outputs in a row that each came back changed are a loop.
const LOOP_LENGTH: u32 = 5;

/// The last text that a rule may have made.
pub(super) struct RuleOutput {
    content: Content,
    placed_at: Instant,
    /// How many outputs before it came back at once, within the next copy.
    returns: u32,
}

#[derive(PartialEq)]
pub(super) enum Likeness {
    /// The same text, in whatever types.
    Same,
    /// What a manager has made of it.
    Degraded,
    Unlike,
}

impl RuleOutput {
    /// `input` is what the rule was given.
    pub fn after(before: Option<&Self>, input: &Content, content: Content) -> Self {
        let returns = before.filter(|before| before.returns_in(input)).map_or(0, |before| before.returns + 1);
        Self { content, placed_at: Instant::now(), returns }
    }

    fn returns_in(&self, copy: &Content) -> bool {
        self.placed_at.elapsed() < TAKEOVER_WINDOW && copy.text().contains(self.content.text().trim())
    }

    pub fn likeness(&self, copy: &Content) -> Likeness {
        if adds_format(copy, &self.content) {
            return Likeness::Unlike;
        }
        let output = self.content.text();
        let text = copy.text();
        let is_loop = self.returns + 1 >= LOOP_LENGTH && self.returns_in(copy);
        if text.is_empty() {
            Likeness::Unlike
        } else if text.trim_end_matches('\0') == output {
            Likeness::Same
        } else if is_loop || is_in_latin1(&text, &output) {
            Likeness::Degraded
        } else {
            Likeness::Unlike
        }
    }
}

/// A manager adds no format but plain text, so a copy that has one more is a person's own.
pub(super) fn adds_format(copy: &Content, served: &Content) -> bool {
    copy.iter().any(|value| value.format() != Format::Text && served.get(value.format()).is_none())
}

/// Managers that keep Latin-1 drop, replace or garble the other characters.
fn is_in_latin1(text: &str, output: &str) -> bool {
    let survives = |c: &char| c.is_ascii() && *c != '?';
    !output.is_ascii()
        && text.chars().all(|c| c <= '\u{ff}')
        && text.chars().filter(survives).eq(output.chars().filter(survives))
}
