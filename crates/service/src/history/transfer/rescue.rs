//! Writing what is left of a damaged history as an export. It needs no daemon, and changes nothing.

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, TryLockError};
use std::io::Write;

use cliplog_protocol::model::Rescued;
use cliplog_protocol::{Error, Folders, Reason, Result};
use cliplog_store::{Entry, EntryId, Part, Salvage, Shelf};

use super::export::{append, entry_line, rule_lines};
use super::line::Line;
use crate::history::definitions::decode_rule;
use crate::rules::{RuleSet, StoredVariable};
use crate::settings::keys;

/// A damaged history, opened to save what can still be read.
pub struct Rescue {
    salvage: Salvage,
    /// Keeps a daemon from starting meanwhile.
    _lock: Option<File>,
}

struct Writer<'w> {
    salvage: &'w Salvage,
    output: &'w mut dyn Write,
    report: Rescued,
    /// Whether each entry that was written is hidden.
    is_hidden: HashMap<EntryId, bool>,
}

impl Rescue {
    pub fn begin(folders: &Folders) -> Result<Self> {
        if !folders.data.exists() {
            let message = format!("There is no history in {}.", folders.data.display());
            return Err(Error::new(Reason::StorageFailed, message, "Check CLIPLOG_HOME."));
        }
        let lock = File::open(folders.data.join("lock")).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock_shared) {
            return Err(Error::new(
                Reason::Busy,
                "The daemon has the history open.",
                "Run `cliplog stop` first.",
            ));
        }
        Ok(Self { salvage: Salvage::find(&folders.data, &keys::load(folders)?)?, _lock: lock })
    }

    pub fn write(&self, output: &mut dyn Write, with_secrets: bool) -> Result<Rescued> {
        let salvage = &self.salvage;
        let mut writer = Writer { salvage, output, report: Rescued::default(), is_hidden: HashMap::new() };
        writer.entries()?;
        if salvage.doubts_key && writer.report.entries == 0 {
            return Err(cliplog_store::Error::WrongKey.into());
        }
        writer.variables()?;
        writer.secrets(with_secrets)?;
        writer.rules()?;
        Ok(writer.report)
    }
}

impl Writer<'_> {
    fn write(&mut self, line: Line) -> Result<()> {
        let mut bytes = Vec::new();
        append(&mut bytes, line)?;
        let failed = |error| Error::storage(format_args!("cannot write the output: {error}"));
        self.output.write_all(&bytes).map_err(|error| failed(error).with_hint("Give a file on another disk."))
    }

    fn entries(&mut self) -> Result<()> {
        let salvage = self.salvage;
        let mut twins: HashMap<Vec<Part>, usize> = HashMap::new();
        for whole in salvage.entries() {
            let entry = self.readable_part_of(&whole);
            if entry.parts.is_empty() {
                continue;
            }
            let rank = twins.entry(entry.parts.clone()).or_default();
            self.write(entry_line(&entry, *rank, &|blob| salvage.blob(blob))?)?;
            *rank += 1;
            self.report.entries += 1;
            self.report.incomplete += u64::from(entry != whole);
            self.is_hidden.insert(entry.id, entry.hidden);
        }
        self.report.lost = salvage.entry_count.saturating_sub(self.report.entries);
        self.report.may_be_outdated = salvage.may_be_outdated;
        self.report.lost_is_estimate = salvage.count_is_estimate;
        Ok(())
    }

    fn readable_part_of(&self, entry: &Entry) -> Entry {
        let is_readable = |part: &Part| self.salvage.holds(part);
        let mut entry = entry.clone();
        entry.parts.retain(is_readable);
        entry.earlier.retain(|value| value.parts.iter().all(is_readable));
        entry.recognised = entry.recognised.filter(is_readable);
        entry
    }

    /// The last value of each name on a shelf.
    fn shelf<T>(&mut self, shelf: Shelf, decode: impl Fn(&str, &[u8]) -> Option<T>) -> BTreeMap<String, T> {
        let mut named = BTreeMap::new();
        for definition in self.salvage.definitions(shelf) {
            match definition.and_then(|(name, body)| Some((decode(&name, &body)?, name))) {
                Some((value, name)) => {
                    named.insert(name, value);
                }
                None => self.report.definitions_lost += 1,
            }
        }
        named
    }

    fn define(&mut self, line: Line) -> Result<()> {
        self.report.definitions += 1;
        self.write(line)
    }

    fn variables(&mut self) -> Result<()> {
        let decode = |_: &str, body: &[u8]| serde_json::from_slice::<StoredVariable>(body).ok();
        for (name, variable) in self.shelf(Shelf::Variables, decode) {
            // An entry that is lost may have been a hidden one.
            let has_lost = self.report.lost > 0 || self.report.lost_is_estimate;
            let is_hidden = |id| self.is_hidden.get(&id).copied().unwrap_or(has_lost);
            let private_items = variable.private_places(&is_hidden);
            self.define(Line {
                name: Some(name),
                variable: Some(variable.holding()),
                private_items,
                ..Line::default()
            })?;
        }
        Ok(())
    }

    fn secrets(&mut self, are_wanted: bool) -> Result<()> {
        let secrets = self.shelf(Shelf::Secrets, |_, body| String::from_utf8(body.to_vec()).ok());
        if !are_wanted {
            self.report.secrets_left_out = secrets.len() as u64;
            return Ok(());
        }
        for (name, secret) in secrets {
            self.define(Line { name: Some(name), secret: Some(secret), ..Line::default() })?;
        }
        Ok(())
    }

    fn rules(&mut self) -> Result<()> {
        let mut rules = Vec::new();
        for (shelf, private) in [(Shelf::OwnerRules, true), (Shelf::SharedRules, false)] {
            rules.extend(self.shelf(shelf, |label, body| decode_rule(label, body, private)).into_values());
        }
        for line in rule_lines(&RuleSet::new(rules, &RuleSet::default())) {
            self.define(line)?;
        }
        Ok(())
    }
}
