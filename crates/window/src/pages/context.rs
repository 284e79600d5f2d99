//! What all pages share, and what they can ask for.

use cliplog_chooser::Chooser;
use cliplog_protocol::model::EntryId;

use crate::loading::Loader;
use crate::setup::{Settings, Setup};
use crate::signal::State;
use crate::system::Bound;

/// It outlasts each opening of the window.
pub struct Context {
    pub chooser: Chooser,
    pub loader: Loader,
    pub setup: Box<dyn Setup>,
    pub settings: Settings,
    /// Why `config.toml` cannot be read.
    pub settings_problem: Option<String>,
    pub state: State,
    pub hotkeys: Bound,
    /// The desktop wants the user's consent before anything is pasted.
    pub needs_permission: bool,
}

impl Context {
    pub fn problems(&self) -> Vec<String> {
        self.settings_problem.iter().chain(&self.hotkeys.problems).cloned().collect()
    }
}

pub enum Effect {
    None,
    /// To the page before; from the list, it closes the window.
    Back,
    Open(Destination),
    /// The choice is on the clipboard.
    Chosen {
        pastes: bool,
    },
    /// `config.toml` has changed.
    Reconfigure,
    /// The daemon's state may have changed with no event.
    AskState,
    AskToPaste,
    StartDaemon,
}

pub enum Destination {
    Entry(EntryId),
    IgnoredApps,
    Settings,
    Reads,
    Devices,
}
