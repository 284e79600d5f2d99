//! Who is asking. A caller's audience is fixed when it is made, and no method changes it.

use std::ops::Deref;
use std::sync::Arc;

use cliplog_store::search::Audience;

use crate::engine::Engine;
use crate::model::Toolset;
use crate::privacy::View;

/// What both the owner and guests can do, each through their own view.
#[derive(Clone)]
pub struct Caller {
    pub(crate) engine: Arc<Engine>,
    /// The client's name, for a guest.
    pub(crate) guest: Option<String>,
}

/// The person, through the command line.
#[derive(Clone)]
pub struct Owner(pub(crate) Caller);

/// An MCP or TCP caller.
#[derive(Clone)]
pub struct Guest(Caller);

/// All that a door for guests is handed.
#[derive(Clone)]
pub struct Guests(pub(crate) Arc<Engine>);

impl Guests {
    /// A client names itself, so the name is cut down to what is safe to show.
    pub fn named(&self, client: &str) -> Guest {
        let name = String::from_iter(
            client.chars().filter(|&c| c.is_alphanumeric() || " -_./".contains(c)).take(40),
        );
        let name = if name.trim().is_empty() { "an unnamed client".to_owned() } else { name };
        Guest(Caller { engine: self.0.clone(), guest: Some(name) })
    }

    /// The tools that the keyed listener serves.
    pub fn toolset(&self) -> Toolset {
        self.0.settings().config.api.tools
    }
}

impl Caller {
    pub(crate) fn is_guest(&self) -> bool {
        self.guest.is_some()
    }

    pub(crate) fn view(&self) -> View<'_> {
        self.engine.view(if self.is_guest() { Audience::Guest } else { Audience::Owner })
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
