use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The `[window]` table of `config.toml`. The window checks its hotkeys, so that a slip stops no recording.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WindowConfig {
    /// Opens the window, such as "ctrl+alt+h". An empty one is off.
    pub hotkey: String,
    /// Pastes the next entry of the paste queue.
    pub queue_hotkey: String,
    /// Whether a choice is pasted, or only copied.
    pub paste: bool,
    pub theme: Theme,
    /// Further applications that paste on Ctrl+Shift+V, by window class or app id.
    pub terminals: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

impl Default for WindowConfig {
    fn default() -> Self {
        Self {
            hotkey: if cfg!(target_os = "macos") { "shift+cmd+c" } else { "ctrl+alt+h" }.into(),
            queue_hotkey: "ctrl+alt+n".into(),
            paste: true,
            theme: Theme::System,
            terminals: Vec::new(),
        }
    }
}
