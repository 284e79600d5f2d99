//! Variables, and the secrets that stand apart from them.

use cliplog_formats::{Content, Format, excerpt};
use cliplog_store::{Batch, Mode, Reader, Shelf};

use crate::engine::Engine;
use crate::journal::Note;
use crate::model::{Holding, Variable, VariableKind, VariableSummary};
use crate::rules::Surroundings;
use crate::{Caller, Error, Owner, Result};

const SIZE_LIMIT: usize = 1 << 20;
const COUNT_LIMIT: usize = 1000;
const PREVIEW: usize = 80;

/// A change to a variable that a rule asks for.
#[derive(Clone)]
pub(crate) struct Assignment {
    pub name: String,
    pub text: String,
    pub appends: bool,
}

impl Assignment {
    pub fn apply(&self, before: Option<Holding>) -> Holding {
        if self.appends { appended(before, self.text.clone()) } else { Holding::Value(self.text.clone()) }
    }

    pub fn carry_out(&self, batch: &mut Batch) -> Result<()> {
        let holding = self.apply(load(batch, &self.name)?);
        save(batch, &self.name, &holding)
    }
}

/// A text becomes the first item of the list.
pub(crate) fn appended(before: Option<Holding>, item: String) -> Holding {
    Holding::Items(before.iter().flat_map(Holding::texts).cloned().chain([item]).collect())
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    if is_plain && (1..=64).contains(&name.chars().count()) && !name.starts_with('.') {
        return Ok(());
    }
    Err(Error::invalid("name", "a name is 1 to 64 letters, digits, `_`, `-` or `.`, and starts with no dot"))
}

pub(crate) fn check_size(holding: &Holding) -> Result<()> {
    let size = holding.texts().iter().map(|text| text.len() + 1).sum::<usize>().saturating_sub(1);
    if size > SIZE_LIMIT {
        Err(Error::too_large(Format::Text, size, SIZE_LIMIT, "Keep less in it."))
    } else {
        Ok(())
    }
}

pub(crate) fn load(reader: &Reader<impl Mode>, name: &str) -> Result<Option<Holding>> {
    let body = reader.definition(Shelf::Variables, name)?;
    body.map(|json| serde_json::from_slice(&json).or(Err(Error::storage("a variable is damaged"))))
        .transpose()
}

fn define(batch: &mut Batch, shelf: Shelf, name: &str, body: &[u8]) -> Result<()> {
    check_name(name)?;
    if !batch.undefine(shelf, name)? && batch.definition_count(shelf)? >= COUNT_LIMIT {
        return Err(Error::invalid(
            "name",
            format_args!("{COUNT_LIMIT} names are in use, which is the limit"),
        ));
    }
    Ok(batch.define(shelf, name, body)?)
}

pub(crate) fn save(batch: &mut Batch, name: &str, holding: &Holding) -> Result<()> {
    check_size(holding)?;
    define(batch, Shelf::Variables, name, &serde_json::to_vec(holding).map_err(Error::storage)?)
}

impl Surroundings for Engine {
    fn variable(&self, name: &str) -> Option<Holding> {
        load(&self.store.snapshot().ok()?, name).ok()?
    }

    fn secret(&self, name: &str) -> Option<String> {
        String::from_utf8(self.store.snapshot().ok()?.definition(Shelf::Secrets, name).ok()??.into()).ok()
    }
}

impl Caller {
    pub(crate) fn variable_names(&self) -> Result<Vec<String>> {
        self.names_on(Shelf::Variables)
    }

    fn names_on(&self, shelf: Shelf) -> Result<Vec<String>> {
        Ok(self.engine.store.snapshot()?.definitions(shelf)?.into_iter().map(|(name, _)| name).collect())
    }

    fn holding(&self, name: &str) -> Result<Holding> {
        let holding =
            load(&self.engine.store.snapshot()?, name)?.ok_or_else(|| Error::no_name("variable"))?;
        Ok(self.view().see_holding(holding))
    }

    pub fn variables(&self) -> Result<Vec<VariableSummary>> {
        let summarise = |name: String| {
            let holding = self.holding(&name).ok()?;
            let kind =
                if matches!(holding, Holding::Value(_)) { VariableKind::Text } else { VariableKind::List };
            let joined = holding.joined();
            let preview = excerpt(&joined, 0, PREVIEW);
            let (preview, truncated) = (preview.text.to_owned(), preview.is_cut());
            Some(VariableSummary { name, kind, preview, length: holding.length(), truncated })
        };
        self.note_read("the list of variables", Vec::new());
        Ok(self.variable_names()?.into_iter().filter_map(summarise).collect())
    }

    /// At most `characters` from `offset`. Both count through a list's items, so one can be split.
    pub fn variable(&self, name: &str, offset: usize, characters: usize) -> Result<Variable> {
        let whole = self.holding(name)?;
        let (length, end, mut start) = (whole.length(), offset.saturating_add(characters), 0);
        let mut pieces = whole.texts().iter().filter_map(|text| {
            let piece = excerpt(text, offset.saturating_sub(start), end.saturating_sub(start.max(offset)));
            let is_within = !piece.text.is_empty() || text.is_empty() && (offset..end).contains(&start);
            start += piece.length;
            is_within.then(|| piece.text.to_owned())
        });
        let holding = match whole {
            Holding::Value(_) => Holding::Value(pieces.next().unwrap_or_default()),
            Holding::Items(_) => Holding::Items(pieces.collect()),
        };
        self.note_read(&format!("the variable {name}"), Vec::new());
        let (truncated, next_offset) = (holding.length() < length, (end < length).then_some(end));
        Ok(Variable { name: name.to_owned(), holding, length, truncated, next_offset })
    }

    pub fn set_variable(&self, name: &str, holding: &Holding) -> Result<()> {
        self.engine.change(|batch| save(batch, name, holding))
    }

    pub fn remove_variable(&self, name: &str) -> Result<()> {
        self.remove_from(Shelf::Variables, "variable", name)
    }

    fn remove_from(&self, shelf: Shelf, what: &str, name: &str) -> Result<()> {
        self.engine.change(|batch| {
            if !batch.undefine(shelf, name)? {
                return Err(Error::no_name(what));
            }
            Note::Removed { what: format!("{what} {name}"), private: shelf == Shelf::Secrets }.log(batch)
        })
    }
}

impl Owner {
    pub fn append_to_variable(&self, name: &str, text: String) -> Result<()> {
        self.engine.change(|batch| Assignment { name: name.to_owned(), text, appends: true }.carry_out(batch))
    }

    pub fn secret_names(&self) -> Result<Vec<String>> {
        self.names_on(Shelf::Secrets)
    }

    pub fn set_secret(&self, name: &str, value: &str) -> Result<()> {
        if value.is_empty() {
            return Err(Error::invalid("value", "it is empty"));
        }
        check_size(&Holding::Value(value.to_owned()))?;
        self.engine.change(|batch| define(batch, Shelf::Secrets, name, value.as_bytes()))
    }

    pub fn remove_secret(&self, name: &str) -> Result<()> {
        self.remove_from(Shelf::Secrets, "secret", name)
    }

    pub fn copy_secret(&self, name: &str) -> Result<()> {
        self.copy_concealed(self.engine.secret(name).ok_or_else(|| Error::no_name("secret"))?)
    }

    /// Puts a text on the clipboard with a password marker, and does not record it.
    pub fn copy_concealed(&self, text: String) -> Result<()> {
        self.engine.write_concealed(Content::from_text(text))
    }
}
