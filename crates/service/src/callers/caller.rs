//! Who is asking. A caller's audience is fixed when it is made, and no method changes it.

use std::ops::Deref;
use std::sync::Arc;

use cliplog_protocol::model::{EntryId, Toolset};
use cliplog_protocol::{Result, without_panic};
use cliplog_store::Actor;

use super::joined::Joined;
use crate::clipboard::Clipboard;
use crate::history::History;
use crate::policy::View;
use crate::retry::until_uninterrupted;

const CLIENT_NAME_LIMIT: usize = 40;

/// What both the owner and guests can do, each through their own view.
#[derive(Clone)]
pub struct Caller {
    pub(super) parts: Arc<Joined>,
    /// The client's name, for a guest.
    guest: Option<String>,
    is_on_screen: bool,
}

/// The person, through the command line.
#[derive(Clone)]
pub struct Owner(Caller);

/// An MCP or TCP caller. It has no method that gives the owner, a secret or an export:
///
/// ```compile_fail,E0599
/// fn leak(guest: cliplog_service::Guest) {
///     guest.export(None, true);
/// }
/// ```
#[derive(Clone)]
pub struct Guest(Caller);

/// All that a transport for guests is handed.
#[derive(Clone)]
pub struct Guests(Arc<Joined>);

impl Owner {
    pub(crate) fn of(parts: Arc<Joined>) -> Self {
        Self(Caller { parts, guest: None, is_on_screen: false })
    }

    /// The same owner, whose lists have their credentials masked, since others may see the screen.
    pub fn on_screen(&self) -> Self {
        Self(Caller { is_on_screen: true, ..self.0.clone() })
    }
}

impl Guests {
    pub(crate) fn of(parts: Arc<Joined>) -> Self {
        Self(parts)
    }

    /// A client names itself, so the name is cut down to what is safe to show.
    pub fn named(&self, client: &str) -> Guest {
        let harmless = client.chars().filter(|&c| c.is_alphanumeric() || " -_./".contains(c));
        let mut name = String::from_iter(harmless.take(CLIENT_NAME_LIMIT));
        if name.trim().is_empty() {
            name = "an unnamed client".to_owned();
        }
        Guest(Caller { parts: self.0.clone(), guest: Some(name), is_on_screen: false })
    }

    /// The tools that the keyed listener serves.
    pub fn toolset(&self) -> Toolset {
        self.0.history.policy().config.api.tools
    }

    /// Whether the daemon has no display, and would take that of one of the owner's commands.
    pub fn needs_session(&self) -> bool {
        self.0.clipboard.connection.needs_session()
    }
}

impl Caller {
    pub(super) fn history(&self) -> &History {
        &self.parts.history
    }

    pub(super) fn clipboard(&self) -> &Clipboard {
        &self.parts.clipboard
    }

    pub(super) fn client(&self) -> Option<&str> {
        self.guest.as_deref()
    }

    pub(super) fn actor(&self) -> Actor {
        if self.guest.is_some() { Actor::Guest } else { Actor::Owner }
    }

    pub(super) fn view(&self) -> View {
        let policy = self.history().policy();
        if self.is_on_screen { View::on_screen(policy) } else { View::of(self.actor(), policy) }
    }

    /// Does `work` with this caller's view, through which a failure goes as well.
    pub(super) fn with_view<T>(&self, work: impl FnOnce(&View) -> Result<T>) -> Result<T> {
        let view = self.view();
        let outcome = without_panic(|| work(&view));
        self.history().note_caches();
        outcome.map_err(|error| view.error(error))
    }

    /// As [`Self::with_view`], for work that only reads.
    pub(super) fn read_with_view<T>(&self, work: impl Fn(&View) -> Result<T>) -> Result<T> {
        until_uninterrupted(|| self.with_view(&work))
    }

    /// Logs what a guest was given.
    pub(super) fn note_read(&self, what: &str, entries: impl IntoIterator<Item = EntryId>) {
        if let Some(client) = self.client() {
            self.history().note_read(client, what, entries.into_iter().collect());
        }
    }
}

impl Deref for Owner {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.0
    }
}

impl Deref for Guest {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.0
    }
}
