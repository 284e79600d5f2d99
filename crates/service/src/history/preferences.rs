//! Changing the preferences: the pause, and access to the keyed listener.

use cliplog_protocol::Result;
use cliplog_protocol::model::Access;
use cliplog_protocol::time::Micros;
use cliplog_store::Actor;

use super::definitions::save_preferences;
use super::log_notes::Note;
use super::state::History;
use crate::settings::Preferences;

impl History {
    pub fn paused_until(&self) -> Option<Micros> {
        self.policy().preferences.pause_at(self.now())
    }

    /// `Micros::MAX` pauses with no end, and `None` resumes.
    pub fn pause_until(&self, until: Option<Micros>) -> Result<()> {
        let note = if until.is_some() { Note::Paused } else { Note::Resumed };
        self.change_preferences(note, |preferences| preferences.paused_until = until)
    }

    pub fn set_access(&self, access: Access) -> Result<()> {
        self.change_preferences(Note::AccessChanged, |preferences| preferences.access = Some(access))
    }

    fn change_preferences(&self, note: Note, change: impl FnOnce(&mut Preferences)) -> Result<()> {
        let guard = self.policies.begin_change();
        let mut preferences = self.policy().preferences.clone();
        change(&mut preferences);
        self.change(Actor::Owner, |batch| {
            note.log(batch)?;
            save_preferences(batch, &preferences)
        })?;
        self.policies.finish_change(guard, |policy| policy.with_preferences(preferences));
        Ok(())
    }
}
