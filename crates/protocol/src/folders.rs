//! Where cliplog keeps its files.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

const REMEMBERED: &str = "folders.json";
/// On Windows it is a file that holds a pipe's name.
const SOCKET: &str = if cfg!(windows) { "pipe" } else { "socket" };

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Folders {
    pub config: PathBuf,
    pub data: PathBuf,
    /// Holds the sockets and the master key. It follows from the home folder alone, since assistants'
    /// clients start cliplog with almost no environment.
    pub state: PathBuf,
    /// Set by `CLIPLOG_HOME`: the daemon uses only the display that it is given.
    pub is_isolated: bool,
}

impl Folders {
    pub fn find() -> io::Result<Self> {
        if let Some(home) = env::var_os("CLIPLOG_HOME").filter(|home| !home.is_empty()) {
            let home = std::path::absolute(home)?;
            return Ok(Self {
                config: home.clone(),
                data: home.join("data"),
                state: home,
                is_isolated: true,
            });
        }
        let home =
            env::home_dir().ok_or_else(|| io::Error::other("there is no home folder; set CLIPLOG_HOME"))?;
        let [config, data, state] = match env::consts::OS {
            "windows" => {
                [r"AppData\Roaming\cliplog", r"AppData\Local\cliplog\data", r"AppData\Local\cliplog\state"]
            }
            "macos" => [".config/cliplog", "Library/Application Support/cliplog", ".local/state/cliplog"],
            _ => [".config/cliplog", ".local/share/cliplog", ".local/state/cliplog"],
        }
        .map(|folder| home.join(folder));
        let chosen =
            |name| Some(PathBuf::from(env::var_os(name)?).join("cliplog")).filter(|path| path.is_absolute());
        // A daemon that a client starts lacks the XDG variables, and must still open the same history.
        let last =
            fs::read(state.join(REMEMBERED)).ok().and_then(|json| serde_json::from_slice::<Self>(&json).ok());
        let (last_config, last_data) = last.map(|last| (last.config, last.data)).unzip();
        Ok(Self {
            config: chosen("XDG_CONFIG_HOME").or(last_config).unwrap_or(config),
            data: last_data.filter(|data| data.exists()).or(chosen("XDG_DATA_HOME")).unwrap_or(data),
            state,
            is_isolated: false,
        })
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn log_file(&self) -> PathBuf {
        self.state.join("daemon.log")
    }

    pub fn daemon_lock(&self) -> PathBuf {
        self.state.join("daemon.lock")
    }

    pub fn pid_file(&self) -> PathBuf {
        self.state.join("daemon.pid")
    }

    /// Holds the embedding model, where one is installed.
    pub fn model(&self) -> PathBuf {
        self.state.join("model")
    }

    /// Is there while the daemon starts, and answers nobody. It holds how far a migration is.
    pub fn migration_note(&self) -> PathBuf {
        self.state.join("migrating")
    }

    /// Takes every call, so only the owner may reach it.
    pub fn owner_socket(&self) -> PathBuf {
        self.state.join(SOCKET)
    }

    /// Takes guests' calls only. Nothing else is in its folder, which can be mounted in a container.
    pub fn guest_socket(&self) -> PathBuf {
        self.state.join("guest").join(SOCKET)
    }

    /// Notes the folders in use, for a start with another environment.
    pub fn remember(&self) -> io::Result<()> {
        let path = self.state.join(REMEMBERED);
        let json = serde_json::to_vec(self)?;
        let is_known = self.is_isolated || fs::read(&path).is_ok_and(|known| known == json);
        if is_known { Ok(()) } else { fs::write(path, json) }
    }

    /// Makes a folder that only the user can enter.
    pub fn make_private(folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        #[cfg(unix)]
        fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        Ok(())
    }

    /// Options for a file that only the user can read.
    pub fn private_file() -> fs::OpenOptions {
        let mut options = fs::OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.create(true).write(true);
        options
    }
}
