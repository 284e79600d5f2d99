//! Reading another device's times by this one's clock, which may be years apart from it.

use cliplog_protocol::time::Micros;

use crate::merge::{EntryBody, Load};
use crate::replica::FRESH_FOR;

const SECOND: Micros = 1_000_000;
/// Clocks that are nearer than this count as agreeing, so that times mostly arrive as they are.
const TOLERANCE: Micros = 600 * SECOND;
/// A file that seems younger than this has been written by a clock that is about right.
const USUAL_DELAY: Micros = 30 * 24 * 3600 * SECOND;

#[derive(Clone, Copy)]
pub struct Skew {
    /// How far this clock is ahead of the sender's.
    ahead: Micros,
    /// How long the letter was on its way. `None` where that cannot be told.
    delay: Option<Micros>,
    now: Micros,
}

impl Skew {
    /// For a letter that has just been written.
    pub fn on_network(sent_at: Micros, now: Micros) -> Self {
        Self { ahead: now.saturating_sub(sent_at), delay: Some(0), now }
    }

    /// `offset` is how far this clock was ahead when the two were last connected.
    pub fn in_mailbox(sent_at: Micros, now: Micros, offset: Micros) -> Self {
        let seeming_delay = now.saturating_sub(sent_at);
        let agree = (-TOLERANCE..USUAL_DELAY).contains(&seeming_delay);
        let delay = Some(seeming_delay.saturating_sub(offset)).filter(|&delay| delay > -SECOND);
        Self { ahead: if agree { 0 } else { offset.min(seeming_delay) }, delay, now }
    }

    pub fn correct(self, load: &mut Load) {
        load.entries().for_each(|entry| self.correct_entry(entry));
    }

    fn correct_entry(self, entry: &mut EntryBody) {
        let ahead = if self.ahead.saturating_abs() > TOLERANCE { self.ahead } else { 0 };
        // An entry from before the sender's clock went wrong has the right time already.
        let shift = if ahead == 0 { 0 } else { ahead.saturating_add(entry.jumped) };
        let past = |time: Micros| time.saturating_add(shift).min(self.now);
        entry.copied_at = past(entry.copied_at);
        entry.first_copied_at = past(entry.first_copied_at);
        for (_, replaced_at) in &mut entry.earlier {
            *replaced_at = past(*replaced_at);
        }
        entry.expires_at = entry.expires_at.map(|at| at.saturating_add(ahead));
        let age = entry.age.zip(self.delay).map(|(age, delay)| age.saturating_add(delay).max(0));
        entry.age = age.filter(|&age| age < FRESH_FOR);
    }
}
