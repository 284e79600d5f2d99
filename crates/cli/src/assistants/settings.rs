//! Finding an assistant's settings, and changing them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cliplog_api::environment;
use cliplog_protocol::Folders;

use super::entry::Removal;
use super::{json, toml};
use crate::arguments::Assistant;
use crate::files::Saved;
use crate::home::Home;
use crate::program;

/// An assistant's settings, as they are and as they would be with cliplog.
pub struct Connection {
    pub path: PathBuf,
    pub before: Saved,
    pub after: String,
}

fn unusable(path: &Path) -> String {
    format!("{} cannot be used, and is left as it is", path.display())
}

impl Connection {
    pub fn plan(client: Assistant) -> Result<Self> {
        let path = settings_file(client)?;
        let before = Saved::read(&path).with_context(|| unusable(&path))?;
        let program = program::lasting_path(&Folders::find()?)?.to_string_lossy().into_owned();
        let after = match client {
            Assistant::Codex => toml::add(&before.text, &program),
            _ => json::add(&before.text, &program, client),
        };
        Ok(Self { after: after.with_context(|| unusable(&path))?, path, before })
    }

    pub fn is_made(&self) -> bool {
        self.after == self.before.text
    }

    /// Settings that are right already stay untouched, but the program that they name may be missing.
    pub fn make(&self) -> Result<()> {
        program::keep(&Folders::find()?)?;
        if self.is_made() {
            return Ok(());
        }
        self.before.replace(&self.path, &self.after).with_context(|| unusable(&self.path))
    }
}

/// Takes out the entry that `setup` has made. Also returns the file.
pub fn disconnect(client: Assistant) -> Result<(Removal<()>, PathBuf)> {
    let path = settings_file(client)?;
    let remove = || -> Result<Removal<()>> {
        let before = Saved::read(&path)?;
        if !before.text.contains("cliplog") {
            return Ok(Removal::NoEntry);
        }
        let removal = match client {
            Assistant::Codex => toml::remove(&before.text)?,
            _ => json::remove(&before.text, client)?,
        };
        Ok(match removal {
            Removal::NoEntry => Removal::NoEntry,
            Removal::Left => Removal::Left,
            Removal::Removed(after) => Removal::Removed(before.replace(&path, &after)?),
        })
    };
    Ok((remove().with_context(|| unusable(&path))?, path))
}

fn settings_file(client: Assistant) -> Result<PathBuf> {
    let home = Home::find()?;
    // Each of these is read in place of the usual file, where it is there.
    let or_usual = |other: PathBuf, usual| if other.exists() { other } else { usual };
    Ok(match client {
        Assistant::ClaudeCode => {
            let older = home.folder("CLAUDE_CONFIG_DIR", ".claude").join(".config.json");
            or_usual(older, home.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json"))
        }
        Assistant::ClaudeDesktop => claude_desktop_file(&home),
        Assistant::Codex => home.folder("CODEX_HOME", ".codex").join("config.toml"),
        Assistant::Cursor => home.join(".cursor/mcp.json"),
        Assistant::Vscode => {
            let under = |variable, folder| Some(Path::new(&environment::text(variable)?).join(folder));
            let moved = under("VSCODE_PORTABLE", "user-data").or_else(|| under("VSCODE_APPDATA", "Code"));
            moved.unwrap_or(home.settings().join("Code")).join("User/mcp.json")
        }
        Assistant::Gemini => home.folder("GEMINI_CLI_HOME", "").join(".gemini/settings.json"),
    })
}

/// Installed as MSIX, it reads the file in its package's folder, and the usual one only where that is missing.
fn claude_desktop_file(home: &Home) -> PathBuf {
    let file = "Claude/claude_desktop_config.json";
    let package = home.folder("LOCALAPPDATA", "AppData/Local").join("Packages/Claude_pzs8sxrjxfjjc");
    let packaged = package.join("LocalCache/Roaming").join(file);
    let usual = home.settings().join(file);
    let is_packaged_read = packaged.exists() || (package.exists() && !usual.exists());
    if is_packaged_read { packaged } else { usual }
}
