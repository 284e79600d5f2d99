//! Who is looking, and how a text, a name and an error read to them.

use std::borrow::Cow;
use std::sync::Arc;

use cliplog_protocol::Error;
use cliplog_store::search::Audience;
use cliplog_store::{Actor, Entry};

use crate::policy::in_force::Policy;

#[derive(Clone)]
pub(crate) struct View {
    audience: Audience,
    pub(super) policy: Arc<Policy>,
}

impl View {
    pub fn owner(policy: Arc<Policy>) -> Self {
        Self { audience: Audience::Owner, policy }
    }

    pub fn guest(policy: Arc<Policy>) -> Self {
        Self { audience: Audience::Guest, policy }
    }

    pub fn of(actor: Actor, policy: Arc<Policy>) -> Self {
        if actor == Actor::Guest { Self::guest(policy) } else { Self::owner(policy) }
    }

    /// What guests see under the same policy.
    pub fn as_guest(&self) -> Self {
        Self::guest(self.policy.clone())
    }

    pub fn audience(&self) -> Audience {
        self.audience
    }

    pub fn is_guest(&self) -> bool {
        self.audience == Audience::Guest
    }

    pub fn actor(&self) -> Actor {
        if self.is_guest() { Actor::Guest } else { Actor::Owner }
    }

    /// Changes whenever an entry could read differently.
    pub fn edition(&self) -> u64 {
        self.policy.credentials.edition
    }

    pub fn shows(&self, entry: &Entry) -> bool {
        !(entry.hidden && self.is_guest())
    }

    /// A masked name could not be asked for, so what it names is left out.
    pub fn shows_name(&self, name: &str) -> bool {
        !(self.is_guest() && self.policy.credentials.are_in(name))
    }

    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.is_guest() { self.policy.credentials.mask(text) } else { text.into() }
    }

    /// No message quotes content, but one can name a rule.
    pub fn error(&self, error: Error) -> Error {
        Error { message: self.text(&error.message).into(), ..error }
    }
}
