//! Settings that commands change. They are sealed in the store, as one of them is a key.

use cliplog_formats::Content;
use cliplog_store::{MasterKey, Micros, Shelf, Snapshot, now};
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::journal::Note;
use crate::model::Access;
use crate::time::Span;
use crate::{Error, Owner, Result};

const NAME: &str = "preferences";
const DEFAULT_PORT: u16 = 28787;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Preferences {
    pub paused_until: Option<Micros>,
    access: Option<Access>,
}

impl Preferences {
    pub fn load(snapshot: &Snapshot) -> Result<Self> {
        let body = snapshot.definition(Shelf::Settings, NAME)?;
        body.map_or(Ok(Self::default()), |json| serde_json::from_slice(&json).map_err(Error::storage))
    }
}

impl Engine {
    pub fn paused_until(&self) -> Option<Micros> {
        self.preferences.read().paused_until.filter(|&until| until > now())
    }

    pub fn holds_api_key(&self, content: &Content) -> bool {
        let Some(key) = self.preferences.read().access.as_ref().map(|access| access.key.clone()) else {
            return false;
        };
        content.iter().filter_map(|value| value.decode().ok()).any(|text| text.contains(&key))
    }

    fn prefer(&self, note: Note, change: impl FnOnce(&mut Preferences)) -> Result<()> {
        let preferences = self.preferences.upgradable_read();
        let mut changed = preferences.clone();
        change(&mut changed);
        let json = serde_json::to_vec(&changed).map_err(Error::storage)?;
        self.change(|batch| {
            note.log(batch).and_then(|()| Ok(batch.define(Shelf::Settings, NAME, &json)?))
        })?;
        *parking_lot::RwLockUpgradableReadGuard::upgrade(preferences) = changed;
        Ok(())
    }
}

impl Owner {
    pub fn pause(&self, span: Option<Span>) -> Result<()> {
        self.engine.settle();
        let until = span.map_or(Micros::MAX, |span| now().saturating_add(span.micros()));
        self.engine.prefer(Note::Paused, |preferences| preferences.paused_until = Some(until))
    }

    pub fn resume(&self) -> Result<()> {
        // A copy made during the pause must be passed over before it ends.
        self.engine.settle();
        self.engine.prefer(Note::Resumed, |preferences| preferences.paused_until = None)
    }

    /// The keyed listener's settings, where it has ever been enabled.
    pub fn access(&self) -> Option<Access> {
        self.engine.preferences.read().access.clone()
    }

    pub fn set_access(&self, access: Access) -> Result<()> {
        self.engine.prefer(Note::AccessChanged, |preferences| preferences.access = Some(access))
    }
}

impl Access {
    /// Disabled, with a new key.
    pub fn generate() -> Self {
        Self {
            enabled: false,
            port: DEFAULT_PORT,
            key: format!("cliplog_{}", &MasterKey::generate().to_hex()[..48]),
        }
    }
}
