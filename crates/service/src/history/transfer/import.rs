//! Taking lines in. Each of their values passes `admit`, as a copy does.

use std::sync::Arc;

use cliplog_formats::Content;
use cliplog_protocol::Result;
use cliplog_protocol::model::Imported;
use cliplog_store::{
    Actor, Batch, Copies, EARLIER_LIMIT, Entry, Micros, Origin, Parts, Position, Provenance,
};
use jiff::Timestamp;

use super::import_definitions::LineOutcome;
use super::line::Line;
use super::twins::Twins;
use crate::history::admitting::StoredFacts;
use crate::history::keeping::{Kept, expire_by, hide, pin};
use crate::history::snippets::name_of;
use crate::history::state::History;
use crate::policy::{Arrival, Labels, Policy, Source, Verdict, admit};

const APP_LIMIT: usize = 256;
/// Past this, a repeated line no longer changes its entry's application, so that an import stays linear.
const PAST_APPS_LIMIT: usize = 100;

/// An entry's line, with a verdict on each of its values.
struct JudgedLine {
    line: Line,
    present: Verdict,
    /// Oldest first, each with the time at which it was replaced.
    earlier: Vec<(Verdict, Option<Timestamp>)>,
    recognised: Option<Verdict>,
    /// Its page is one that a copy would not be recorded from.
    has_withheld_source: bool,
}

impl History {
    /// Imports whole lines, the first of which has the number `first`. Bad ones are reported and passed over.
    pub fn import(&self, lines: &[u8], first: usize, is_last: bool) -> Result<Imported> {
        self.begin_import_part(is_last)?;
        let policy = self.policy();
        let mut report = Imported::default();
        let mut entries = Vec::new();
        let mut definitions = Vec::new();
        for (number, text) in (first..).zip(lines.split(|&byte| byte == b'\n')) {
            match Line::read(text) {
                Ok(None) => {}
                Ok(Some(line)) if line.is_definition() => definitions.push((number, line)),
                Ok(Some(line)) => match self.judge(&policy, line) {
                    Ok(judged) => entries.push(judged),
                    Err(problem) => report.refused.push((number, problem)),
                },
                Err(problem) => report.refused.push((number, problem)),
            }
        }
        self.change(Actor::Owner, |batch| {
            let mut twins = Twins::default();
            for judged in &entries {
                count(&mut report, judged.store(batch, &mut twins, self.now())?);
            }
            Ok(())
        })?;
        let has_definitions = !definitions.is_empty();
        for (number, line) in definitions {
            match self.define(line) {
                Ok(outcome) => count(&mut report, outcome),
                Err(error) => report.refused.push((number, error.message.trim_end_matches('.').to_owned())),
            }
        }
        if has_definitions {
            self.trace_variables()?;
        }
        report.refused.sort();
        if is_last {
            report.evicted = self.finish_import()?;
        }
        Ok(report)
    }

    fn judge(&self, policy: &Arc<Policy>, mut line: Line) -> std::result::Result<JudgedLine, String> {
        if line.earlier_values.len() > EARLIER_LIMIT {
            return Err(format!("it is over the limit of {EARLIER_LIMIT} earlier values"));
        }
        for name in [&mut line.app, &mut line.device].into_iter().flatten() {
            name.truncate(name.floor_char_boundary(APP_LIMIT));
        }
        let pin_name = line.pin_name.take().map(|name| name.trim().to_owned());
        line.pin_name = pin_name.filter(|name| !name.is_empty() && self.name_problem(name).is_none());
        let facts = StoredFacts::new(&self.store);
        let app = line.app.clone();
        let judge = |arrival| {
            let verdict = admit(policy, Arrival { app: app.clone(), ..arrival }, &facts);
            if verdict.holds_api_key {
                return Err("it holds the API key, which is never stored");
            }
            Ok(verdict)
        };
        let mut earlier = Vec::new();
        for value in &mut line.earlier_values {
            let verdict = judge(Arrival::new(value.take_content()?, Source::Imported))?;
            earlier.push((verdict, value.replaced_at));
        }
        let labels = Labels { address: line.source_url.take(), ..Labels::default() };
        let has_withheld_source = policy.reason_to_withhold(&labels).is_some();
        if !policy.config.keep_app_formats {
            line.app_formats.clear();
        }
        let present = judge(Arrival {
            address: labels.address,
            app_formats: line.take_app_formats()?,
            ..Arrival::new(line.take_content()?, Source::Imported)
        })?;
        let in_image = Source::Recognised(present.content().size() as u64);
        let recognised =
            line.recognised_text.take().map(|text| judge(Arrival::new(Content::from_text(text), in_image)));
        Ok(JudgedLine { recognised: recognised.transpose()?, line, present, earlier, has_withheld_source })
    }
}

fn count(report: &mut Imported, outcome: LineOutcome) {
    match outcome {
        LineOutcome::Added => report.added += 1,
        LineOutcome::AlreadyThere => report.already_there += 1,
        LineOutcome::Withheld => report.withheld += 1,
    }
}

/// A time to come would keep its entry above every later copy.
fn past(time: Option<Timestamp>, now: Micros) -> Option<Micros> {
    time.map(Timestamp::as_microsecond).filter(|&time| time <= now)
}

impl JudgedLine {
    fn store(&self, batch: &mut Batch, twins: &mut Twins, now: Micros) -> Result<LineOutcome> {
        let line = &self.line;
        let shows_what_is_withheld = self.recognised.as_ref().is_some_and(|verdict| !verdict.is_kept());
        let is_withheld = shows_what_is_withheld || self.has_withheld_source;
        if is_withheld {
            return Ok(LineOutcome::Withheld);
        }
        let Some(present) = Kept::of(&self.present) else { return Ok(LineOutcome::Withheld) };
        let from = Provenance {
            origin: Origin::Imported,
            app: line.app.as_deref(),
            copied_at: past(line.copied_at, now),
            first_copied_at: past(line.first_copied_at, now),
            copy_count: line.copy_count.unwrap_or(1).max(1),
        };
        let parts = present.put(batch)?;
        let twin = self.twin(twins.of(batch, &parts)?, from.copied_at);
        let existing = twin.map(|twin| batch.entry(twin.id)).transpose()?.flatten();
        let (mut entry, outcome) = match existing {
            Some(twin) if from.copied_at.is_some_and(|at| at > twin.copied_at) => {
                let app = from.app.filter(|_| twin.past_labels() < PAST_APPS_LIMIT);
                (batch.copy_again(twin.id, Provenance { app, ..from })?, LineOutcome::AlreadyThere)
            }
            Some(twin) => (twin, LineOutcome::AlreadyThere),
            None => (self.add(batch, present, parts, from, now)?, LineOutcome::Added),
        };
        twins.note(&entry, twin);
        // An entry that is there keeps what it has.
        if entry.source_address.is_none() {
            entry = present.put_address(batch, entry)?;
        }
        if entry.app_formats.is_empty() {
            entry = present.put_app_formats(batch, entry)?;
        }
        if line.hidden == Some(true) || self.present.is_hidden() {
            entry = hide(batch, entry)?;
        }
        if line.pinned == Some(true) {
            let actor = if line.pinned_by_guest == Some(true) { Actor::Guest } else { Actor::Owner };
            entry = pin(batch, entry, actor)?;
            batch.act_as(Actor::Owner);
            self.arrange(batch, &entry)?;
        }
        Ok(outcome)
    }

    /// A pin keeps the name and the place that it has. A name that another pin has is left off.
    fn arrange(&self, batch: &mut Batch, entry: &Entry) -> Result<()> {
        let own_name = name_of(batch, entry);
        let new_name = match &self.line.pin_name {
            Some(name) if own_name.is_none() && batch.pin_named(name)?.is_none() => Some(name),
            _ => None,
        };
        let position = entry.pin_position.or(self.line.pin_position);
        if new_name.is_some() || position != entry.pin_position {
            batch.arrange(entry.id, new_name.or(own_name.as_ref()).map(String::as_str), position)?;
        }
        Ok(())
    }

    /// The entry that this line stands for, where it is there already.
    fn twin(&self, twins: &[Position], copied_at: Option<Micros>) -> Option<Position> {
        let same_moment = copied_at.and_then(|at| twins.binary_search_by_key(&at, |twin| twin.at).ok());
        let rank = self.line.twin.or(same_moment).unwrap_or(0);
        twins.get(rank).copied()
    }

    /// An earlier value that is withheld is left out.
    fn add(
        &self,
        batch: &mut Batch,
        present: Kept,
        parts: Parts,
        from: Provenance,
        now: Micros,
    ) -> Result<Entry> {
        let repeats_hidden = present.repeats_hidden(batch)?;
        let mut all_kept = Vec::new();
        let mut values = Vec::new();
        let mut times = Vec::new();
        for (verdict, replaced_at) in &self.earlier {
            let Some(kept) = Kept::of(verdict) else { continue };
            values.push(kept.put(batch)?);
            times.push(*replaced_at);
            all_kept.push(kept);
        }
        values.push(parts);
        all_kept.push(present);
        // The oldest value makes the entry, and each later one is an edit of it.
        let mut entry = batch.add(values.remove(0), from)?;
        for (value, replaced_at) in values.into_iter().zip(times) {
            entry = batch.edit(entry.id, value, past(replaced_at, now))?;
        }
        if let Some(device) = self.line.device.as_deref() {
            let copies = Copies {
                device: Some(device),
                app: None,
                last_at: entry.copied_at,
                first_at: entry.first_copied_at,
                count: entry.copy_count,
                fresh_at: None,
            };
            entry = batch.merge_copies(entry.id, copies)?;
        }
        if let Some(recognised) = self.recognised.as_ref().and_then(Kept::of) {
            entry = recognised.put_as_recognised(batch, &entry)?;
            all_kept.push(recognised);
        }
        if self.line.allowed == Some(true) {
            entry = batch.allow(entry.id, true)?;
        }
        if let Some(at) = self.line.expires_at {
            entry = expire_by(batch, entry, at.as_microsecond())?;
        }
        for kept in all_kept {
            entry = kept.apply_to(batch, entry, false)?;
        }
        if repeats_hidden {
            entry = hide(batch, entry)?;
        }
        Ok(entry)
    }
}
