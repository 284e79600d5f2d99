//! Who is looking, and how a text, a name and an error read to them.

use std::borrow::Cow;
use std::sync::Arc;

use cliplog_protocol::Error;
use cliplog_store::search::Audience;
use cliplog_store::{Actor, Entry};

use crate::policy::addresses;
use crate::policy::credentials::MASK_START;
use crate::policy::in_force::Policy;

/// One audience under one policy. All that a caller is given is made by its methods.
#[derive(Clone)]
pub(crate) struct View {
    audience: Audience,
    /// The owner's lists are on a screen that others may see.
    pub(super) is_on_screen: bool,
    pub(super) policy: Arc<Policy>,
}

impl View {
    pub fn owner(policy: Arc<Policy>) -> Self {
        Self { audience: Audience::Owner, is_on_screen: false, policy }
    }

    pub fn guest(policy: Arc<Policy>) -> Self {
        Self { audience: Audience::Guest, is_on_screen: false, policy }
    }

    pub fn of(actor: Actor, policy: Arc<Policy>) -> Self {
        if actor == Actor::Guest { Self::guest(policy) } else { Self::owner(policy) }
    }

    /// The owner's, with credentials masked in lists. A search still finds what is masked.
    pub fn on_screen(policy: Arc<Policy>) -> Self {
        Self { is_on_screen: true, ..Self::owner(policy) }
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
        self.policy.credentials.edition ^ cliplog_formats::EDITION.rotate_right(8)
    }

    /// A password is masked only while it stands alone, so joining it to another text would uncover it.
    pub fn joining_unmasks<'t>(&self, mut texts: impl ExactSizeIterator<Item = &'t str>) -> bool {
        texts.len() > 1 && texts.any(|text| self.policy.credentials.is_only_a_guess(text))
    }

    pub fn shows(&self, entry: &Entry) -> bool {
        !entry.hidden || self.shows_hidden()
    }

    pub fn shows_hidden(&self) -> bool {
        !self.is_guest()
    }

    /// A masked name could not be asked for, so what it names is left out.
    pub fn shows_name(&self, name: &str) -> bool {
        !(self.is_guest() && self.policy.credentials.are_in_name(name))
    }

    pub(super) fn masks(&self) -> bool {
        self.is_guest() || self.is_on_screen
    }

    /// A whole value, which may be nothing but a password.
    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.masks() { self.policy.credentials.mask(text) } else { text.into() }
    }

    /// A pin's name as a search takes it. The owner finds what a screen masks.
    pub fn searched_name<'t>(&self, name: &'t str) -> Cow<'t, str> {
        if self.is_guest() { self.text(name) } else { name.into() }
    }

    /// A name, a pattern or a message.
    pub fn name<'t>(&self, name: &'t str) -> Cow<'t, str> {
        if self.masks() { self.policy.credentials.mask_name(name) } else { name.into() }
    }

    /// The page that an entry came from. That of a masked one may spell what is masked, so only its site shows.
    pub fn address(&self, address: &str, is_masked: bool) -> Option<String> {
        match (self.masks(), is_masked) {
            (false, _) => Some(address.to_owned()),
            (true, false) => Some(addresses::without_credentials(address, &self.policy.credentials)),
            (true, true) => Some(self.name(&addresses::origin(address)?).into_owned()),
        }
    }

    /// Whether a text holds what a guest reads in place of a credential, be it only as typed.
    pub fn reads_as_masked(&self, text: &str) -> bool {
        self.is_guest() && text.contains(MASK_START)
    }

    /// No message quotes content, but one can name a rule.
    pub fn error(&self, error: Error) -> Error {
        Error { message: self.name(&error.message).into(), ..error }
    }
}
