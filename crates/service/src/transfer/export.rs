use cliplog_store::{Entry, Position, Snapshot};

use super::line::{Line, VERSION};
use crate::model::Exported;
use crate::rules::Surroundings;
use crate::search::{decode_token, encode_token};
use crate::time::timestamp;
use crate::{Error, Owner, Result};

const CHUNK_BYTES: usize = 2 << 20;

fn append(lines: &mut Vec<u8>, line: Line) -> Result<()> {
    serde_json::to_writer(&mut *lines, &Line { version: Some(VERSION), ..line }).map_err(Error::storage)?;
    lines.push(b'\n');
    Ok(())
}

impl Owner {
    /// The next run of lines: entries oldest first, and at the end variables and rules.
    pub fn export(&self, cursor: Option<&str>, with_secrets: bool) -> Result<(Exported, Vec<u8>)> {
        self.engine.settle();
        let from = cursor.map_or(Ok(Position::FIRST), |token| decode_token("cursor", token))?;
        let (snapshot, mut lines) = (self.engine.store.snapshot()?, Vec::new());
        let mut exported = Exported { entries: 0, damaged: 0, next_cursor: None };
        for position in snapshot.positions(from..=Position::LAST)? {
            let position = position?;
            if lines.len() >= CHUNK_BYTES {
                exported.next_cursor = Some(encode_token(&position));
                return Ok((exported, lines));
            }
            match snapshot.entry(position.id)?.map(|entry| line_of(&snapshot, &entry)) {
                Some(Ok(line)) => append(&mut lines, line).map(|()| exported.entries += 1)?,
                _ => exported.damaged += 1,
            }
        }
        let named = |name: &String| Line { name: Some(name.clone()), ..Line::default() };
        let variable =
            |name: &String| Some(Line { variable: Some(self.engine.variable(name)?), ..named(name) });
        let secret = |name: &String| Some(Line { secret: Some(self.engine.secret(name)?), ..named(name) });
        let (variables, secrets) = (self.variable_names()?, self.secret_names()?);
        for line in variables.iter().map(variable).chain(secrets.iter().filter(|_| with_secrets).map(secret))
        {
            match line {
                Some(line) => append(&mut lines, line)?,
                None => exported.damaged += 1,
            }
        }
        // An import keeps one rule for each name, which must be the owner's.
        let book = self.engine.book();
        let mut rules = book.rules.clone();
        rules.retain(|named| {
            book.find(named.rule.kind(), &named.name, true)
                .is_some_and(|first| first.private == named.private)
        });
        // Actions come before the triggers that run them.
        rules.sort_by_key(|rule| (rule.rule.kind(), rule.private));
        rules
            .into_iter()
            .try_for_each(|rule| append(&mut lines, Line { rule: Some(rule.rule), ..named(&rule.name) }))?;
        Ok((exported, lines))
    }
}

fn line_of(snapshot: &Snapshot, entry: &Entry) -> Result<Line> {
    let earlier = entry.earlier.iter().filter_map(|value| {
        Some(Line {
            replaced_at: Some(timestamp(value.replaced_at)),
            ..Line::of(&snapshot.content(&value.parts).ok()?)
        })
    });
    let recognised = entry.recognised.and_then(|part| snapshot.blob(part.blob).ok());
    Ok(Line {
        copied_at: Some(timestamp(entry.copied_at)),
        first_copied_at: (entry.first_copied_at != entry.copied_at).then(|| timestamp(entry.first_copied_at)),
        copy_count: Some(entry.copy_count).filter(|&count| count != 1),
        app: entry.app.and_then(|app| snapshot.label(app)),
        pinned: entry.pinned.then_some(true),
        hidden: entry.hidden.then_some(true),
        expires_at: entry.expires_at.map(timestamp),
        recognised_text: recognised.map(|text| String::from_utf8_lossy(&text).into_owned()),
        earlier_values: earlier.collect(),
        twin: snapshot
            .twins(&entry.parts)?
            .iter()
            .position(|twin| twin.id == entry.id)
            .filter(|&rank| rank > 0),
        ..Line::of(&snapshot.content(&entry.parts)?)
    })
}
