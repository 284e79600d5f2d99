//! Having each entry embedded, newest first, and ending the model's processes when they are idle.

use std::time::{Duration, Instant};

use cliplog_protocol::Result;
use cliplog_store::{LOOSE_LIMIT, Position, VectorEditions};

use super::priority::yield_priority;
use crate::embedding::{Installed, Model, Priority};
use crate::history::{Embedded, History, Scan};
use crate::policy::View;
use crate::timing::earliest;

const RETRY_DELAY: Duration = Duration::from_secs(30);
/// One commit takes the vectors of this long. A new copy waits no longer for its turn.
const BATCH_TIME: Duration = Duration::from_millis(500);
/// A pass gives way to a new one no sooner than this, since each walks over all that is done.
const SHORTEST_PASS: Duration = Duration::from_secs(3);
/// While a backlog lasts, segments are built again less often.
const BACKLOG_LOOSE_LIMIT: u64 = 16 * LOOSE_LIMIT;

/// One walk from the newest entry to the oldest, which turns back for newer ones.
struct Pass<'a> {
    history: &'a History,
    model: &'a Model,
    edition: u64,
    /// All of a pass goes by one policy, so that the stored lens says what the vectors are of.
    view: View,
    /// Set where the masking has changed, so that every entry is checked. It is stored when that is done.
    check: Option<VectorEditions>,
    /// What is left to look at, newest last. Each is the two ends of a range.
    left: Vec<(Position, Position)>,
    /// All that is later came after the walk began.
    newest: Position,
    first_kept_at: Option<Instant>,
}

pub(crate) fn run(history: &History, model: &Model) {
    if !model.can_run() {
        return;
    }
    yield_priority();
    if history.has_had_a_model().unwrap_or(false) {
        history.ask_for_packing();
    }
    let signal = &history.signals.embedding;
    loop {
        let seen = signal.count();
        if history.is_closing() {
            model.end_idle(Installed::None);
            return;
        }
        let retry_in = work(history, model, || signal.count() != seen).unwrap_or_else(|error| {
            tracing::warn!("embedding is behind: {error}");
            history.sleep(RETRY_DELAY);
            Some(Duration::ZERO)
        });
        let idle_in = model.end_idle(model.installed());
        signal.wait(seen, earliest(retry_in, idle_in));
    }
}

/// Says when to go on, where that does not wait for a change.
fn work(history: &History, model: &Model, has_changed: impl Fn() -> bool) -> Result<Option<Duration>> {
    let edition = match model.installed() {
        Installed::None => {
            history.use_model(None)?;
            return Ok(None);
        }
        Installed::Unusable(retry_in) => {
            let has_work = history.unembedded_count(None)? > 0;
            return Ok(retry_in.filter(|_| has_work));
        }
        Installed::Usable(edition) => edition,
    };
    history.use_model(Some(edition))?;
    let view = View::owner(history.policy());
    let check = history.begin_vector_check(&view)?;
    let newest = Position::FIRST;
    let mut pass =
        Pass { history, model, edition, view, check, left: Vec::new(), newest, first_kept_at: None };
    while pass.step()? {
        history.pack_vectors_beyond(BACKLOG_LOOSE_LIMIT);
        model.end_idle(Installed::Usable(edition));
        // An edit, a recognised text or a new pattern may have left work among what is passed.
        if has_changed() && pass.may_give_way() {
            return Ok(Some(Duration::ZERO));
        }
    }
    history.pack_vectors_beyond(LOOSE_LIMIT);
    Ok(None)
}

impl Pass<'_> {
    /// A check keeps no note of how far it has come.
    fn may_give_way(&self) -> bool {
        self.check.is_none() && self.first_kept_at.is_some_and(|at| at.elapsed() >= SHORTEST_PASS)
    }

    /// Embeds one batch, and says whether there is more to do.
    fn step(&mut self) -> Result<bool> {
        if self.history.is_closing() || self.model.installed() != Installed::Usable(self.edition) {
            return Ok(false);
        }
        let is_done = self.check.is_none() && self.history.unembedded_count(Some(self.edition))? == 0;
        if is_done {
            return Ok(false);
        }
        if let Some(newest) = self.history.newest_position()?.filter(|newest| *newest > self.newest) {
            self.left.push((self.newest.after(), newest));
            self.newest = newest;
        }
        let mut batch = Vec::new();
        let has_model = self.fill(&mut batch)?;
        if !batch.is_empty() {
            self.history.keep_vectors(&batch)?;
            self.first_kept_at.get_or_insert_with(Instant::now);
        }
        if let Some(editions) = self.check.filter(|_| has_model && self.left.is_empty()) {
            self.history.set_vector_editions(editions)?;
        }
        Ok(has_model && !self.left.is_empty())
    }

    /// Says whether the model did its part.
    fn fill(&mut self, batch: &mut Vec<Embedded>) -> Result<bool> {
        let began = Instant::now();
        let is_closing = || self.history.is_closing();
        let mut wanted = match self.check {
            Some(_) => u64::MAX,
            None => self.history.unembedded_count(Some(self.edition))?,
        };
        while wanted > 0
            && began.elapsed() < BATCH_TIME
            && let Some((oldest, newest)) = self.left.pop()
        {
            let scan = self.history.next_unembedded(&self.view, oldest..=newest, self.check.is_some())?;
            let reached = match scan {
                Scan::End => continue,
                Scan::Reached(position) => position,
                Scan::Found(waiting) => {
                    let embed = |text: &String| {
                        self.model.embed(self.edition, text, Priority::Background, &is_closing)
                    };
                    let Some(vectors) = waiting.passages.iter().map(embed).collect() else {
                        return Ok(false);
                    };
                    let position = waiting.position();
                    batch.push(waiting.with(vectors));
                    wanted -= 1;
                    position
                }
            };
            if reached > oldest {
                self.left.push((oldest, reached.before()));
            }
        }
        Ok(true)
    }
}
