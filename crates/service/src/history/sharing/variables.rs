//! Storing and removing the variables of another device. Each text passes `admit`, as a copy does.

use cliplog_formats::Content;
use cliplog_protocol::model::Holding;
use cliplog_protocol::{Reason, Result};
use cliplog_store::{Actor, Shelf};
use cliplog_sync::merge::{self, Details, Key, Source as _, VariableBody, VariableText};

use super::storing::Merging;
use crate::history::definitions::save_variable;
use crate::history::log_notes::Note;
use crate::policy::Privacy;
use crate::rules::{Origin, StoredVariable};

impl Merging<'_, '_> {
    /// `None` where it is not stored.
    pub fn add_variable(&mut self, body: VariableBody) -> Result<Option<Key>> {
        let Some(variable) = self.admit_variable(body.texts, body.is_list)? else { return Ok(None) };
        self.batch.act_as(Actor::Owner);
        match save_variable(self.batch, &body.name, &variable) {
            Ok(()) => {}
            Err(error) if error.reason == Reason::StorageFailed => return Err(error),
            // A bad name, or a limit, must not stop the rest of the merge.
            Err(_) => return Ok(None),
        }
        let key = self.context.history.devices.key_of_name(&body.name);
        if let Some(names) = self.context.names.get_mut() {
            names.insert(key, body.name);
        }
        Ok(Some(Key::Variable(key)))
    }

    /// Leaves out the texts whose entries were forgotten. One that is withheld costs the whole variable.
    fn admit_variable(&self, given: Vec<VariableText>, is_list: bool) -> Result<Option<StoredVariable>> {
        let mut texts = Vec::new();
        let mut origins = Vec::new();
        for VariableText { text, made_from } in given {
            let mut origin = Origin::default();
            let mut is_forgotten = false;
            for id in made_from {
                is_forgotten |= merge::is_forgotten(&self.reading(), id)?;
                if let Some(Key::Entry(entry)) = merge::key_of(&self.reading(), id)? {
                    origin.entries.insert(entry);
                }
            }
            let verdict =
                self.judge(Content::from_text(text.clone()), Actor::Owner, None, Details::default());
            if verdict.privacy == Privacy::Withheld {
                return Ok(None);
            }
            origin.is_private = verdict.privacy == Privacy::Hidden;
            if !is_forgotten {
                texts.push(text);
                origins.push(origin);
            }
        }
        let holding = if is_list {
            Holding::Items(texts)
        } else if texts.len() == 1 {
            Holding::Value(texts.remove(0))
        } else {
            return Ok(None);
        };
        let mut variable = StoredVariable::typed(holding);
        for (item, origin) in variable.items.iter_mut().zip(origins) {
            item.origin = origin;
        }
        Ok(Some(variable))
    }

    pub fn remove_variable(&mut self, key: u64) -> Result<()> {
        let Some(name) = self.reading().names()?.get(&key).cloned() else { return Ok(()) };
        let private = self.reading().outgoing(Key::Variable(key))?.is_none();
        if self.batch.undefine(Shelf::Variables, &name)? {
            Note::Removed { what: format!("variable {name}"), private }.log(self.batch)?;
        }
        Ok(())
    }
}
