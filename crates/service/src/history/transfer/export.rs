//! Writing the history out.

use std::collections::BTreeSet;

use bytes::Bytes;
use cliplog_formats::{Content, Representation};
use cliplog_protocol::model::{Exported, ListedRule};
use cliplog_protocol::time::timestamp;
use cliplog_protocol::{Error, Result};
use cliplog_store::{BlobId, Entry, Part, Position, Shelf, Snapshot};
use jiff::Timestamp;

use super::line::{AppFormat, Line};
use super::twins::Twins;
use crate::history::cursors::{decode_cursor, encode_cursor};
use crate::history::definitions::{load_secret, load_variable, names_on};
use crate::history::loading::is_hidden_in;
use crate::history::state::History;
use crate::rules::{Item, RuleSet};

const CHUNK_BYTES: usize = 2 << 20;

impl History {
    /// The next run of lines: entries oldest first, and at the end variables and rules.
    pub fn export(&self, cursor: Option<&str>, with_secrets: bool) -> Result<(Exported, Vec<u8>)> {
        let from = cursor.map_or(Ok(Position::FIRST), decode_cursor)?;
        let snapshot = self.store.snapshot()?;
        let mut lines = Vec::new();
        let mut twins = Twins::default();
        let mut exported = Exported { entries: 0, damaged: 0, next_cursor: None };
        for position in snapshot.positions(from..=Position::LAST)? {
            let position = position?;
            if lines.len() >= CHUNK_BYTES {
                exported.next_cursor = Some(encode_cursor(&position));
                return Ok((exported, lines));
            }
            let line = snapshot.entry(position.id)?.map(|entry| {
                let rank = twins.of(&snapshot, &entry.parts)?.partition_point(|&twin| twin < position);
                entry_line(&entry, rank, &|blob| snapshot.blob(blob))
            });
            let Some(Ok(line)) = line else {
                exported.damaged += 1;
                continue;
            };
            append(&mut lines, line)?;
            exported.entries += 1;
        }
        exported.damaged += self.append_definitions(&mut lines, &snapshot, with_secrets)?;
        Ok((exported, lines))
    }

    /// Returns how many were damaged.
    fn append_definitions(
        &self,
        lines: &mut Vec<u8>,
        snapshot: &Snapshot,
        with_secrets: bool,
    ) -> Result<usize> {
        let variables = names_on(snapshot, Shelf::Variables)?.into_iter();
        let secrets = if with_secrets { names_on(snapshot, Shelf::Secrets)? } else { Vec::new() };
        let rules = self.policy().rules.clone();
        let assigned = rules.assigned_variables();
        let variable_lines = variables.map(|name| variable_line(snapshot, name, &assigned));
        let secret_lines = secrets.into_iter().map(|name| secret_line(snapshot, name));
        let mut damaged = 0;
        for line in variable_lines.chain(secret_lines) {
            match line {
                Some(line) => append(lines, line)?,
                None => damaged += 1,
            }
        }
        for line in rule_lines(&rules) {
            append(lines, line)?;
        }
        Ok(damaged)
    }
}

pub(super) fn append(lines: &mut Vec<u8>, mut line: Line) -> Result<()> {
    line.version = Some(line.lowest_version());
    serde_json::to_writer(&mut *lines, &line).map_err(Error::storage)?;
    lines.push(b'\n');
    Ok(())
}

/// `rank_among_twins` is how many older entries hold the same value.
pub(super) fn entry_line(
    entry: &Entry,
    rank_among_twins: usize,
    read: &dyn Fn(BlobId) -> cliplog_store::Result<Bytes>,
) -> Result<Line> {
    let content = |parts: &[Part]| -> Result<Content> {
        parts.iter().map(|part| Ok(Representation::new(part.encoding, read(part.blob)?))).collect()
    };
    let label = |blob| String::from_utf8(read(blob).ok()?.into()).ok();
    let earlier = entry.earlier.iter().filter_map(|value| {
        let line = Line::of(&content(&value.parts).ok()?);
        Some(Line { replaced_at: Some(timestamp(value.replaced_at)), ..line })
    });
    let app_formats = entry
        .app_formats
        .iter()
        .filter_map(|format| Some(AppFormat::of(label(format.name)?, &read(format.blob).ok()?)));
    Ok(Line {
        copied_at: Some(timestamp(entry.copied_at)),
        first_copied_at: (entry.first_copied_at != entry.copied_at).then(|| timestamp(entry.first_copied_at)),
        copy_count: Some(entry.copy_count).filter(|&count| count != 1),
        app: entry.app.and_then(label),
        source_url: entry.source_address.and_then(label),
        device: entry.device.and_then(label),
        app_formats: app_formats.collect(),
        pinned: entry.pinned.then_some(true),
        pinned_by_guest: (entry.pinned && !entry.is_pinned_by_owner()).then_some(true),
        pin_name: entry.pin_name.and_then(label),
        pin_position: entry.pin_position,
        hidden: entry.hidden.then_some(true),
        allowed: entry.allowed.then_some(true),
        expires_at: entry.expires_at.map(timestamp),
        recognised_text: entry.recognised.and_then(|part| label(part.blob)),
        earlier_values: earlier.collect(),
        twin: Some(rank_among_twins).filter(|&rank| rank > 0),
        ..Line::of(&content(&entry.parts)?)
    })
}

/// Ids do not survive an import, so a text from a hidden entry is itself marked.
fn variable_line(snapshot: &Snapshot, name: String, assigned: &BTreeSet<&str>) -> Option<Line> {
    let variable = load_variable(snapshot, &name).ok()??;
    let private_items = variable.private_places(&is_hidden_in(snapshot));
    // An import finds an entry by its text alone, where an action assigns the variable.
    let is_assigned = assigned.contains(name.as_str());
    let is_found_again = |entry: &Entry, item: &Item| {
        is_assigned && snapshot.holders_of(item.text.as_bytes()).is_ok_and(|holders| holders.contains(entry))
    };
    let needs_times = |item: &Item| sources(snapshot, item).any(|entry| !is_found_again(&entry, item));
    let mut made_from = Vec::new();
    if variable.items.iter().any(needs_times) {
        made_from.extend(variable.items.iter().map(|item| source_times(snapshot, item)));
    }
    let variable = Some(variable.holding());
    Some(Line { name: Some(name), variable, private_items, made_from, ..Line::default() })
}

fn sources(snapshot: &Snapshot, item: &Item) -> impl Iterator<Item = Entry> {
    item.origin.entries.iter().filter_map(|&id| snapshot.entry(id).ok()?)
}

fn source_times(snapshot: &Snapshot, item: &Item) -> Vec<Timestamp> {
    sources(snapshot, item).map(|entry| timestamp(entry.copied_at)).collect()
}

fn secret_line(snapshot: &Snapshot, name: String) -> Option<Line> {
    let secret = load_secret(snapshot, &name)?;
    Some(Line { name: Some(name), secret: Some(secret), ..Line::default() })
}

pub(super) fn rule_lines(rules: &RuleSet) -> impl Iterator<Item = Line> {
    // An import keeps one rule for each name, which must be the owner's.
    let is_first_of_its_name = |listed: &&ListedRule| {
        let first = rules.find(listed.named.rule.kind(), &listed.named.name, true);
        first.is_some_and(|first| first.named.private == listed.named.private)
    };
    let mut exported = Vec::from_iter(rules.iter().filter(is_first_of_its_name).cloned());
    // Actions come before the triggers that run them.
    exported.sort_by_key(|listed| (listed.named.rule.kind(), listed.named.private));
    exported.into_iter().map(|ListedRule { named, made_by_guest }| Line {
        name: Some(named.name),
        rule: Some(named.rule),
        made_by_guest,
        ..Line::default()
    })
}
