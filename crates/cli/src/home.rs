//! Where other programs keep the user's settings.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

pub struct Home(PathBuf);

impl Home {
    pub fn find() -> Result<Self> {
        env::home_dir().map(Self).context("there is no home folder")
    }

    pub fn join(&self, path: &str) -> PathBuf {
        self.0.join(path)
    }

    /// The folder that a variable names, or else the usual one.
    pub fn folder(&self, variable: &str, usual: &str) -> PathBuf {
        cliplog_api::environment::text(variable).map_or(self.join(usual), PathBuf::from)
    }

    pub fn settings(&self) -> PathBuf {
        match env::consts::OS {
            "windows" => self.folder("APPDATA", r"AppData\Roaming"),
            "macos" => self.join("Library/Application Support"),
            _ => self.folder("XDG_CONFIG_HOME", ".config"),
        }
    }
}
