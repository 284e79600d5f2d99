//! What the user has set: `config.toml`, the preferences, and where the master key is.

mod config;

mod config_file;

pub mod keys;

mod preferences;

pub use config::Config;
pub(crate) use config::{AppName, UserPattern};
pub(crate) use config_file::ConfigFile;
pub(crate) use preferences::Preferences;
