use cliplog_formats::Content;
use cliplog_store::{Batch, EARLIER_LIMIT, Micros, Origin, Provenance, now};
use jiff::Timestamp;
use serde::Deserialize;

use super::line::{Line, VERSION};
use crate::model::Imported;
use crate::rules::Surroundings;
use crate::{Error, Owner, Result};

const APP_LIMIT: usize = 256;

/// An entry's line, with its values decoded, oldest first.
struct Parsed {
    line: Line,
    earlier: Vec<(Content, Option<Micros>)>,
    content: Content,
}

impl Owner {
    /// Imports whole lines, the first of which has the number `first`. Bad ones are reported and passed over.
    pub fn import(&self, lines: &[u8], first: usize) -> Result<Imported> {
        let (mut report, mut entries, mut definitions) = (Imported::default(), Vec::new(), Vec::new());
        for (number, text) in (first..).zip(lines.split(|&byte| byte == b'\n')) {
            let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii();
            let sorted = match read(text) {
                _ if text.is_empty() => Ok(()),
                Ok(line) if line.variable.is_some() || line.secret.is_some() || line.rule.is_some() => {
                    definitions.push((number, line));
                    Ok(())
                }
                line => line.and_then(|line| self.parse(line)).map(|parsed| entries.push(parsed)),
            };
            report.refused.extend(sorted.err().map(|problem| (number, problem)));
        }
        let added = self
            .engine
            .change(|batch| entries.iter().map(|entry| add(batch, entry)).collect::<Result<Vec<_>>>())?;
        let mut count =
            |is_new: bool| *if is_new { &mut report.added } else { &mut report.already_there } += 1;
        added.into_iter().for_each(&mut count);
        for (number, line) in definitions {
            match self.define(line) {
                Ok(is_new) => count(is_new),
                Err(error) => report.refused.push((number, error.message.trim_end_matches('.').to_owned())),
            }
        }
        report.refused.sort();
        self.engine.enforce_retention();
        Ok(report)
    }

    fn parse(&self, mut line: Line) -> std::result::Result<Parsed, String> {
        if line.earlier_values.len() > EARLIER_LIMIT {
            return Err(format!("it is over the limit of {EARLIER_LIMIT} earlier values"));
        }
        let earlier =
            line.earlier_values.iter_mut().map(|value| Ok((value.take_content()?, past(value.replaced_at))));
        let (earlier, content) =
            (earlier.collect::<std::result::Result<Vec<_>, String>>()?, line.take_content()?);
        if earlier
            .iter()
            .map(|(value, _)| value)
            .chain([&content])
            .any(|value| self.engine.holds_api_key(value))
        {
            return Err("it holds the API key, which is never stored".into());
        }
        line.app.iter_mut().for_each(|app| app.truncate(app.floor_char_boundary(APP_LIMIT)));
        Ok(Parsed { line, earlier, content })
    }

    /// What is defined already is left as it is.
    fn define(&self, line: Line) -> Result<bool> {
        let (name, engine) =
            (line.name.ok_or_else(|| Error::invalid("name", "it is missing"))?, &*self.engine);
        match (line.variable, line.secret, line.rule) {
            (Some(holding), ..) if engine.variable(&name).is_none() => self.set_variable(&name, &holding)?,
            (_, Some(secret), _) if engine.secret(&name).is_none() => self.set_secret(&name, &secret)?,
            (.., Some(rule)) if self.rule(rule.kind(), &name).is_err() => drop(self.set_rule(&name, rule)?),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// No message quotes the line, which is copied text.
fn read(text: &[u8]) -> std::result::Result<Line, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }
    let line = serde_json::from_slice::<Line>(text);
    let version = match &line {
        Ok(line) => line.version,
        Err(_) => serde_json::from_slice(text).ok().and_then(|line: Versioned| line.version),
    };
    match (line, version) {
        (_, Some(version)) if version > VERSION => {
            Err(format!("it has format version {version}; upgrade cliplog to read it"))
        }
        (Ok(line), _) if text.starts_with(b"{") => Ok(line),
        _ if str::from_utf8(text).is_err() || text.contains(&0) => {
            Err("it is not UTF-8; save the file in that encoding".into())
        }
        _ if text.contains(&b'\r') => Err("its lines end in CR alone; save the file with LF or CRLF".into()),
        (Err(error), _) if error.is_data() && text.starts_with(b"{") => {
            Err(format!("the field that ends at column {} has a wrong type or value", error.column()))
        }
        _ => Err(r#"it is not one JSON object, such as {"text": "..."}"#.into()),
    }
}

/// A time to come would keep its entry above every later copy.
fn past(time: Option<Timestamp>) -> Option<Micros> {
    time.map(Timestamp::as_microsecond).filter(|&time| time <= now())
}

/// Says whether it made a new entry.
fn add(batch: &mut Batch, Parsed { line, earlier, content }: &Parsed) -> Result<bool> {
    let from = Provenance {
        origin: Origin::Imported,
        app: line.app.as_deref(),
        copied_at: past(line.copied_at),
        first_copied_at: past(line.first_copied_at),
        copy_count: line.copy_count.unwrap_or(1).max(1),
    };
    let parts = batch.put(content)?;
    let mut twins = batch.twins(&parts)?;
    let same_moment = twins.iter().position(|twin| Some(twin.copied_at) == from.copied_at);
    let rank = same_moment.filter(|_| line.twin.is_none()).unwrap_or(line.twin.unwrap_or(0));
    let is_new = rank >= twins.len();
    let entry = match (!is_new).then(|| twins.swap_remove(rank)) {
        Some(twin) if from.copied_at.is_some_and(|at| at > twin.copied_at) => {
            batch.copy_again(twin.id, from)?
        }
        Some(twin) => twin,
        None => {
            let mut values = earlier
                .iter()
                .map(|(value, _)| batch.put(value))
                .collect::<std::result::Result<Vec<_>, _>>()?;
            values.push(parts);
            let mut entry = batch.add(values.remove(0), from)?;
            for (value, (_, replaced_at)) in values.into_iter().zip(earlier) {
                entry = batch.edit(entry.id, value, *replaced_at)?;
            }
            line.recognised_text.as_ref().map(|text| batch.recognise(entry.id, text)).transpose()?;
            line.expires_at.map(|at| batch.expire(entry.id, at.as_microsecond())).transpose()?;
            entry
        }
    };
    if line.pinned == Some(true) && !entry.pinned {
        batch.pin(entry.id, true)?;
    }
    if line.hidden == Some(true) && !entry.hidden {
        batch.hide(entry.id, true)?;
    }
    Ok(is_new)
}
