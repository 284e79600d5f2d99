//! What all pages share, and what they can ask for.

use cliplog_chooser::Chooser;
use cliplog_protocol::model::EntryId;

use crate::loading::Loader;
use crate::setup::{Settings, Setup};
use crate::signal::State;
use crate::system::HotkeyStatus;

/// It outlasts each opening of the window.
pub struct Context {
    pub chooser: Chooser,
    pub loader: Loader,
    pub setup: Box<dyn Setup>,
    pub settings: Settings,
    /// Why `config.toml` cannot be read.
    pub settings_problem: Option<String>,
    pub state: State,
    pub hotkeys: HotkeyStatus,
    /// The desktop wants the user's consent before anything is pasted.
    pub needs_permission: bool,
}

impl Context {
    /// Or the command that does its work, where there is none.
    pub fn queue_hotkey_name(&self) -> String {
        let hotkey = &self.settings.window.queue_hotkey;
        if hotkey.is_empty() || self.hotkeys.advice.is_some() {
            return "`cliplog queue next --paste`".to_owned();
        }
        Vec::from_iter(hotkey.split('+').map(capitalised)).join("+")
    }

    pub fn problems(&self) -> Vec<String> {
        self.settings_problem.iter().chain(&self.hotkeys.problems).cloned().collect()
    }
}

/// What a key or a click leaves for the pop-up, or the process around it, to do.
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
    /// For the desktop's permission to press the paste key.
    AskToPaste,
    StartDaemon,
}

/// A page that can be opened over the list.
pub enum Destination {
    /// Its editor.
    Entry(EntryId),
    IgnoredApps,
    Settings,
    Reads,
    Devices,
}

fn capitalised(word: &str) -> String {
    word.split_at_checked(1).map_or(word.to_owned(), |(first, rest)| first.to_uppercase() + rest)
}
