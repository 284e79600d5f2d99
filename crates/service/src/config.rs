//! `config.toml`, which is read again whenever it has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use bytesize::ByteSize;
use cliplog_store::Retention;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::Toolset;
use crate::privacy::{Credentials, UserPattern};
use crate::time::Span;

const PASSWORD_MANAGERS: [&str; 12] = [
    "1password",
    "bitwarden",
    "dashlane",
    "enpass",
    "keepass",
    "keeweb",
    "keychain access",
    "lastpass",
    "nordpass",
    "proton pass",
    "qtpass",
    "seahorse",
];

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The most disk space for the history, such as "4GiB".
    #[schemars(with = "Size")]
    pub(crate) max_size: ByteSize,
    /// The most entries to keep.
    pub(crate) max_entries: Option<std::num::NonZeroU64>,
    /// How long entries are kept, such as "90d".
    pub(crate) max_age: Option<Span>,
    /// Whether guests get recognised credentials masked.
    pub(crate) mask_credentials: bool,
    /// Further credentials to mask: a name, and a regular expression.
    #[schemars(with = "BTreeMap<String, String>")]
    pub(crate) patterns: BTreeMap<String, UserPattern>,
    /// Copies from an application whose name holds one of these are never recorded.
    pub(crate) ignored_apps: Vec<String>,
    /// Whether to put a copy back when a Wayland clipboard turns empty.
    pub(crate) keep_on_wayland: bool,
    /// Whether a guest's write shows a notification.
    pub(crate) notifications: bool,
    /// Whether text in images is recognised, where tesseract is installed.
    pub(crate) recognise_text: bool,
    /// How long the recognition of one image may take.
    pub(crate) recognition_timeout: Span,
    pub(crate) api: ApiConfig,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes `ByteSize` for the schema")]
enum Size {
    Bytes(u64),
    WithUnit(String),
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ApiConfig {
    /// The tools that the keyed listener serves.
    pub tools: Toolset,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_size: ByteSize::gib(4),
            max_entries: None,
            max_age: None,
            mask_credentials: true,
            patterns: BTreeMap::new(),
            ignored_apps: PASSWORD_MANAGERS.map(String::from).into(),
            keep_on_wayland: false,
            notifications: true,
            recognise_text: true,
            recognition_timeout: "30s".parse().expect("the default is a span"),
            api: ApiConfig::default(),
        }
    }
}

impl Config {
    /// A missing file gives the defaults. An error names the file and the line.
    pub fn load(path: &Path) -> Result<Self, String> {
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(format!("{} is not UTF-8; save it in that encoding", path.display()));
            }
            read => read.map_err(|error| format!("{}: {error}", path.display()))?,
        };
        toml::from_str(&text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = 1 + memchr::memchr_iter(b'\n', before).count();
            format!("{}, line {line}: {}", path.display(), error.message())
        })
    }

    pub(crate) fn retention(&self) -> Retention {
        Retention {
            max_size: self.max_size.0,
            max_entries: self.max_entries.map(u64::from),
            max_age: self.max_age.as_ref().map(Span::micros),
        }
    }

    pub(crate) fn ignores(&self, app: Option<&str>) -> bool {
        app.is_some_and(|app| self.ignored_apps.iter().any(|ignored| names_app(ignored, app)))
    }
}

/// Platforms spell one application in many ways: `KeePassXC.exe`, `proton-pass`.
pub(crate) fn names_app(name: &str, app: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
    !plain(name).is_empty() && plain(app).contains(&plain(name))
}

/// The config, and what is compiled from it.
pub(crate) struct Settings {
    pub config: Config,
    pub credentials: Credentials,
}

impl From<Config> for Settings {
    fn from(config: Config) -> Self {
        Self { credentials: Credentials::new(config.mask_credentials, &config.patterns), config }
    }
}

const LONGEST_SAVE: Duration = Duration::from_secs(5);

/// When a file was last changed, and its size.
type Stamp = (SystemTime, u64);

pub(crate) struct ConfigFile {
    path: PathBuf,
    loaded: Mutex<Loaded>,
}

struct Loaded {
    stamp: Option<Stamp>,
    settings: Arc<Settings>,
    problem: Option<String>,
}

impl ConfigFile {
    pub fn open(path: PathBuf) -> Result<Self, String> {
        let (stamp, settings) = (stamp(&path), Arc::new(Config::load(&path)?.into()));
        Ok(Self { path, loaded: Mutex::new(Loaded { stamp, settings, problem: None }) })
    }

    /// The settings, and whether they have just changed. A file gone bad leaves them as they were.
    pub fn current(&self) -> (Arc<Settings>, bool) {
        let mut loaded = self.loaded.lock();
        let seen = stamp(&self.path);
        if seen != loaded.stamp && !self.is_being_saved(seen) {
            let config = Config::load(&self.path);
            if stamp(&self.path) == seen {
                loaded.stamp = seen;
                loaded.problem = config.map(|config| loaded.settings = Arc::new(config.into())).err();
                return (loaded.settings.clone(), true);
            }
        }
        (loaded.settings.clone(), false)
    }

    /// An editor empties or removes the file before it writes it. Taking the defaults in that moment
    /// would drop the user's patterns, and erase a history that may be larger than the default size.
    fn is_being_saved(&self, seen: Option<Stamp>) -> bool {
        let emptied = match seen {
            Some((_, 1..)) => None,
            Some(empty) => Some(empty),
            None => self.path.parent().and_then(stamp),
        };
        emptied.is_some_and(|(time, _)| time.elapsed().is_ok_and(|age| age < LONGEST_SAVE))
    }

    pub fn problem(&self) -> Option<String> {
        self.loaded.lock().problem.clone()
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
