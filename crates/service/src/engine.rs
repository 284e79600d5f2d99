//! What the threads and the callers share.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use cliplog_formats::Content;
use cliplog_store::search::Audience;
use cliplog_store::{Batch, Store};
use parking_lot::{Mutex, RwLock};
use ring::hmac;

use crate::Result;
use crate::capture::Board;
use crate::config::{ConfigFile, Settings};
use crate::journal::Reads;
use crate::model::Skipped;
use crate::notifier::Notifier;
use crate::preferences::Preferences;
use crate::privacy::{Fingerprints, View};
use crate::pulse::Pulse;
use crate::recorder::Recorder;
use crate::rules::{Book, Effects, Scope, Surroundings};

pub(crate) struct Engine {
    pub store: Store,
    pub data_folder: Option<PathBuf>,
    pub id_key: hmac::Key,
    pub config: ConfigFile,
    pub preferences: RwLock<Preferences>,
    pub book: RwLock<Arc<Book>>,
    pub board: Board,
    pub recorder: Recorder,
    pub notifier: Notifier,
    pub fingerprints: Fingerprints,
    pub reads: Reads,
    pub skipped: Mutex<Option<Skipped>>,
    /// Raised after each change to the history.
    pub changes: Pulse,
    /// Raised whenever upkeep may have work.
    pub chores: Pulse,
    pub waiting_calls: AtomicUsize,
    pub stopping: AtomicBool,
}

impl Engine {
    pub fn settings(&self) -> Arc<Settings> {
        let (settings, have_changed) = self.config.current();
        if have_changed {
            self.announce();
        }
        settings
    }

    pub fn view(&self, audience: Audience) -> View<'_> {
        View { audience, settings: self.settings(), id_key: &self.id_key }
    }

    pub fn guest_view(&self) -> View<'_> {
        self.view(Audience::Guest)
    }

    pub fn book(&self) -> Arc<Book> {
        self.book.read().clone()
    }

    /// Runs `work` in one durable transaction.
    pub fn change<T>(&self, work: impl FnOnce(&mut Batch) -> Result<T>) -> Result<T> {
        let value = self.store.write(work)?;
        self.announce();
        Ok(value)
    }

    pub fn announce(&self) {
        self.changes.raise();
        self.chores.raise();
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::Relaxed)
    }

    /// What is to become of a copy.
    pub fn judge(&self, content: &Content, app: Option<&str>, scope: Scope) -> Effects {
        self.judge_with(content, app, scope, self)
    }

    pub fn judge_with(
        &self,
        content: &Content,
        app: Option<&str>,
        scope: Scope,
        around: &dyn Surroundings,
    ) -> Effects {
        if self.holds_api_key(content) {
            return Effects {
                forget: true,
                fired: vec!["it holds the API key".into()],
                ..Effects::default()
            };
        }
        let book = self.book();
        // Other rules could carry what guests must not see into a variable.
        let is_private =
            || self.guest_view().has_credential(content) || self.is_hidden(content).unwrap_or(true);
        let is_spared = scope == Scope::All && !book.rules.is_empty() && is_private();
        book.fire(content, app, if is_spared { Scope::Privacy } else { scope }, around)
    }

    /// Whether a hidden entry holds any of these bytes.
    pub fn is_hidden(&self, content: &Content) -> Result<bool> {
        Ok(self.store.snapshot()?.hides(content)?)
    }

    pub fn note_skipped(&self, reason: impl ToString) {
        let last_reason = reason.to_string();
        tracing::warn!("a copy was skipped: {last_reason}");
        let mut skipped = self.skipped.lock();
        let count = skipped.as_ref().map_or(0, |skipped| skipped.count) + 1;
        *skipped = Some(Skipped { count, last_reason, last_at: jiff::Timestamp::now() });
    }
}
