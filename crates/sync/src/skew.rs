//! Reading another device's times by this one's clock, which may be years apart from it.

use cliplog_protocol::time::Micros;

use crate::merge::{EntryBody, Payload};
use crate::replica::FRESH_FOR;

const SECOND: Micros = 1_000_000;
/// Clocks that are nearer than this count as agreeing, so that times mostly arrive as they are.
const TOLERANCE: Micros = 600 * SECOND;
/// By how much each card may raise an offset, so that it follows clocks that drift apart.
const DRIFT: Micros = 2000;
/// A file that seems younger than this has been written by a clock that is about right.
const USUAL_DELAY: Micros = 30 * 24 * 3600 * SECOND;

/// How far this clock is ahead, given one more card. The card that came quickest tells it best.
pub fn measure(known: Option<Micros>, sent_at: Micros, now: Micros) -> Micros {
    let measured = now.saturating_sub(sent_at);
    let is_still_true = |known: &Micros| measured.saturating_sub(*known) < SECOND;
    known.filter(is_still_true).map_or(measured, |known| measured.min(known.saturating_add(DRIFT)))
}

#[derive(Clone, Copy)]
pub struct Skew {
    /// How far this clock is ahead of the sender's.
    ahead: Micros,
    /// The same, as it was last measured. It is exact, and may be out of date.
    offset: Micros,
    now: Micros,
}

impl Skew {
    pub fn on_network(sent_at: Micros, now: Micros, offset: Micros) -> Self {
        Self { ahead: now.saturating_sub(sent_at), offset, now }
    }

    /// Either clock may have been set since `offset` was measured.
    pub fn in_mailbox(sent_at: Micros, now: Micros, offset: Micros) -> Self {
        let seeming_delay = now.saturating_sub(sent_at);
        let delay = seeming_delay.saturating_sub(offset);
        let is_usual = |delay| (-TOLERANCE..USUAL_DELAY).contains(&delay);
        let was_set_right = is_usual(seeming_delay) && !is_usual(delay);
        let ahead = if was_set_right { 0 } else { offset.min(seeming_delay) };
        Self { ahead, offset, now }
    }

    pub fn correct(self, payload: &mut Payload) {
        payload.entries().for_each(|entry| self.correct_entry(entry));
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
        let fresh_at = entry.fresh_at.map(|at| at.saturating_add(self.offset));
        let is_fresh = |at: &Micros| (-SECOND..FRESH_FOR).contains(&self.now.saturating_sub(*at));
        entry.fresh_at = fresh_at.filter(is_fresh).map(|at| at.min(self.now));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Micros = 3600 * SECOND;
    const NOW: Micros = 500_000 * HOUR;

    /// The time, the expiry and the age of a copy that was made as its letter was sent, and lasts an hour.
    fn read(
        skew: fn(Micros, Micros, Micros) -> Skew,
        sent_at: Micros,
        offset: Micros,
    ) -> [Option<Micros>; 3] {
        let expires_at = Some(sent_at + HOUR);
        let mut entry =
            EntryBody { copied_at: sent_at, expires_at, fresh_at: Some(sent_at), ..EntryBody::default() };
        skew(sent_at, NOW, offset).correct_entry(&mut entry);
        [Some(entry.copied_at - NOW), entry.expires_at.map(|at| at - NOW), entry.fresh_at.map(|at| NOW - at)]
    }

    #[test]
    fn a_wrong_clock_is_corrected_and_a_delay_is_not() {
        for behind in [0, 48 * HOUR, 30_000 * HOUR, -30_000 * HOUR] {
            assert_eq!(read(Skew::on_network, NOW - behind, behind), [Some(0), Some(HOUR), Some(0)]);
            assert_eq!(read(Skew::in_mailbox, NOW - behind - HOUR, behind), [Some(-HOUR), Some(0), None]);
            assert_eq!(read(Skew::on_network, NOW - behind - 8 * SECOND, behind)[2], Some(8 * SECOND));
            assert_eq!(read(Skew::on_network, NOW - behind - 11 * SECOND, behind)[2], None);
            // It has been set right since the two were connected.
            assert_eq!(read(Skew::in_mailbox, NOW - HOUR, behind)[0], Some(-HOUR));
        }
    }
}
