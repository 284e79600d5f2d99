//! Reading `config.toml` again whenever it has changed.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;

use super::config::Config;

const LONGEST_SAVE: Duration = Duration::from_secs(5);

pub(crate) struct ConfigFile {
    path: PathBuf,
    loaded: Mutex<Loaded>,
}

struct Loaded {
    stamp: Option<Stamp>,
    config: Arc<Config>,
    problem: Option<String>,
}

/// Tells one version of a file from the next.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    modified: SystemTime,
    size: u64,
}

impl ConfigFile {
    pub fn open(path: PathBuf) -> Result<Self, String> {
        let stamp = stamp(&path);
        let config = Arc::new(Config::load(&path)?);
        Ok(Self { path, loaded: Mutex::new(Loaded { stamp, config, problem: None }) })
    }

    /// The same `Arc` until the file changes. A file gone bad leaves the settings as they were.
    pub fn current(&self) -> Arc<Config> {
        let mut loaded = self.loaded.lock();
        let seen = stamp(&self.path);
        if seen != loaded.stamp && !self.is_being_saved(seen) {
            self.reload(&mut loaded, seen);
        }
        loaded.config.clone()
    }

    /// What is wrong with the file as it is now.
    pub fn problem(&self) -> Option<String> {
        self.loaded.lock().problem.clone()
    }

    fn reload(&self, loaded: &mut Loaded, seen: Option<Stamp>) {
        let read = Config::load(&self.path);
        let changed_meanwhile = stamp(&self.path) != seen;
        if changed_meanwhile {
            return;
        }
        loaded.stamp = seen;
        match read {
            Ok(config) => {
                loaded.config = Arc::new(config);
                loaded.problem = None;
            }
            Err(problem) => loaded.problem = Some(problem),
        }
    }

    /// An editor empties or removes the file before it writes it. Taking the defaults in that moment
    /// would drop the user's patterns, and erase a history that may be larger than the default size.
    fn is_being_saved(&self, seen: Option<Stamp>) -> bool {
        let emptied = match seen {
            Some(file) if file.size == 0 => Some(file),
            Some(_) => None,
            // Removing a file changes its folder's time.
            None => self.path.parent().and_then(stamp),
        };
        emptied.is_some_and(|stamp| stamp.modified.elapsed().is_ok_and(|age| age < LONGEST_SAVE))
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = fs::metadata(path).ok()?;
    Some(Stamp { modified: metadata.modified().ok()?, size: metadata.len() })
}
