//! Secrets. They stand apart from variables, and nothing here takes a view: they are the owner's alone.

use cliplog_protocol::model::Holding;
use cliplog_protocol::{Error, Result};
use cliplog_store::{Actor, Shelf};

use super::definitions::{load_secret, names_on, save_secret};
use super::log_notes::Note;
use super::state::History;
use crate::rules::StoredVariable;

impl History {
    pub fn secret_names(&self) -> Result<Vec<String>> {
        names_on(&*self.store.snapshot()?, Shelf::Secrets)
    }

    pub fn secret_count(&self) -> Result<usize> {
        Ok(self.store.snapshot()?.definition_count(Shelf::Secrets)?)
    }

    pub fn secret(&self, name: &str) -> Result<String> {
        load_secret(&*self.store.snapshot()?, name).ok_or_else(|| Error::no_name("secret"))
    }

    pub fn set_secret(&self, name: &str, value: &str) -> Result<()> {
        if value.is_empty() {
            return Err(Error::invalid("value", "it is empty"));
        }
        StoredVariable::typed(Holding::Value(value.to_owned())).check_size()?;
        self.change(Actor::Owner, |batch| save_secret(batch, name, value))
    }

    pub fn remove_secret(&self, name: &str) -> Result<()> {
        self.change(Actor::Owner, |batch| {
            if !batch.undefine(Shelf::Secrets, name)? {
                return Err(Error::no_name("secret"));
            }
            Ok(Note::Removed { what: format!("secret {name}"), private: true }.log(batch)?)
        })
    }
}
