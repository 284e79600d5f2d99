//! What the window asks of the program around it.

use anyhow::Result;
use cliplog_protocol::model::WindowConfig;

/// What the settings page shows of `config.toml`. A limit that is not set is empty.
#[derive(Clone, Default)]
pub struct Settings {
    pub window: WindowConfig,
    pub max_size: String,
    pub max_entries: String,
    pub max_age: String,
    pub ignored_apps: Vec<String>,
}

pub enum Value {
    Default,
    Flag(bool),
    Number(i64),
    Text(String),
    List(Vec<String>),
}

pub struct Assistant {
    pub name: &'static str,
    pub is_connected: bool,
}

pub trait Setup {
    fn settings(&self) -> Result<Settings>;

    /// `key` is such as `max_age` or `window.hotkey`. A value that the daemon would refuse is not saved.
    fn change(&self, key: &str, value: Value) -> Result<()>;

    fn starts_at_login(&self) -> bool;

    fn start_at_login(&self, starts: bool) -> Result<()>;

    fn assistants(&self) -> Vec<Assistant>;

    fn connect(&self, assistant: &str) -> Result<()>;

    /// Returns at once, and says later how it went.
    fn start_daemon(&self, report: Box<dyn FnOnce(Result<(), String>) + Send>);

    /// Gives the memory that has been freed back to the system.
    fn release_memory(&self);
}
