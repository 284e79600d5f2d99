//! A variable as it is kept: each text knows where it came from, so that it can go when that does.

use std::collections::BTreeSet;

use cliplog_formats::Format;
use cliplog_protocol::model::{EntryId, Holding};
use cliplog_protocol::{Error, Result};
use serde::{Deserialize, Serialize};

use super::limits::TEXT_LIMIT;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Body", into = "Body")]
pub(crate) struct StoredVariable {
    is_list: bool,
    /// Exactly one, unless it is a list.
    pub items: Vec<Item>,
    /// False where it comes from format 1 or an import, which do not name the entries behind it.
    pub is_traced: bool,
}

/// One text of a variable.
#[derive(Clone, PartialEq)]
pub(crate) struct Item {
    pub text: String,
    pub origin: Origin,
}

/// What a rule made a text from. It is empty for a text that was typed.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Origin {
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub entries: BTreeSet<EntryId>,
    /// It is made from the copy at hand, which has no entry yet.
    #[serde(skip)]
    pub is_from_copy: bool,
    /// It tells of something that guests may not see.
    #[serde(rename = "private", skip_serializing_if = "std::ops::Not::not")]
    pub is_private: bool,
}

impl Origin {
    /// Whether guests are kept from the text, for its own sake or for that of an entry.
    pub fn is_hidden_from_guests(&self, is_hidden: &dyn Fn(EntryId) -> bool) -> bool {
        self.is_private || self.entries.iter().any(|&id| is_hidden(id))
    }
}

/// A change to a variable that a rule asks for.
#[derive(Clone)]
pub(crate) struct Assignment {
    pub name: String,
    pub item: Item,
    pub appends: bool,
}

impl StoredVariable {
    /// One that was set by hand, and so comes from no entry.
    pub fn typed(holding: Holding) -> Self {
        Self::from(Body { holding, origins: Vec::new(), traced: true })
    }

    pub fn holding(&self) -> Holding {
        self.holding_of(self.items.iter().map(|item| item.text.clone()).collect())
    }

    /// These texts, in the shape of this variable.
    pub fn holding_of(&self, mut texts: Vec<String>) -> Holding {
        if self.is_list { Holding::Items(texts) } else { Holding::Value(texts.pop().unwrap_or_default()) }
    }

    /// The same variable with other items. `None` where it is a text, and that is gone.
    pub fn with_items(&self, items: Vec<Item>) -> Option<Self> {
        let remains = self.is_list || !items.is_empty();
        remains.then_some(Self { items, ..*self })
    }

    /// The places, from 0, of the texts that guests are kept from.
    pub fn private_places(&self, is_hidden: &dyn Fn(EntryId) -> bool) -> Vec<usize> {
        let places = 0..self.items.len();
        places.filter(|&place| self.items[place].origin.is_hidden_from_guests(is_hidden)).collect()
    }

    pub fn check_size(&self) -> Result<()> {
        let with_line_ends: usize = self.items.iter().map(|item| item.text.len() + 1).sum();
        let size = with_line_ends.saturating_sub(1);
        if size > TEXT_LIMIT {
            return Err(Error::too_large(Format::Text, size, TEXT_LIMIT, "Keep less in it."));
        }
        Ok(())
    }
}

impl Assignment {
    /// Appending to a text makes it the first item of a list.
    pub fn apply(&self, before: Option<StoredVariable>) -> StoredVariable {
        let empty = StoredVariable { is_list: false, items: Vec::new(), is_traced: true };
        let mut variable = before.filter(|_| self.appends).unwrap_or(empty);
        variable.is_list = self.appends;
        variable.items.push(self.item.clone());
        variable
    }

    /// The variable `name` after those of `assignments` that are to it.
    pub fn apply_all(
        assignments: &[Self],
        name: &str,
        before: Option<StoredVariable>,
    ) -> Option<StoredVariable> {
        let own = assignments.iter().filter(|assignment| assignment.name == name);
        own.fold(before, |variable, assignment| Some(assignment.apply(variable)))
    }
}

/// The stored JSON. Format 1 has the holding alone.
#[derive(Serialize, Deserialize)]
struct Body {
    #[serde(flatten)]
    holding: Holding,
    /// One for each text, or none at all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    origins: Vec<Origin>,
    #[serde(default)]
    traced: bool,
}

impl From<Body> for StoredVariable {
    fn from(body: Body) -> Self {
        let (is_list, texts) = match body.holding {
            Holding::Value(text) => (false, vec![text]),
            Holding::Items(texts) => (true, texts),
        };
        let mut origins = body.origins.into_iter();
        let items = texts.into_iter().map(|text| Item { text, origin: origins.next().unwrap_or_default() });
        Self { is_list, items: items.collect(), is_traced: body.traced }
    }
}

impl From<StoredVariable> for Body {
    fn from(variable: StoredVariable) -> Self {
        let holding = variable.holding();
        let mut origins = Vec::from_iter(variable.items.into_iter().map(|item| item.origin));
        if origins.iter().all(|origin| *origin == Origin::default()) {
            origins.clear();
        }
        Self { holding, origins, traced: variable.is_traced }
    }
}
