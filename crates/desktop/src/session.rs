use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
const BUS_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(2);

/// Where a Linux desktop session can be reached. Other systems need none of it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Session {
    pub display: Option<String>,
    pub xauthority: Option<String>,
    pub wayland_display: Option<String>,
    pub runtime_dir: Option<String>,
    pub bus_address: Option<String>,
}

impl Session {
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    /// This process's session, for a daemon to take up. Over SSH it has none, whatever is forwarded.
    pub fn to_offer() -> Self {
        if Self::is_remote_here() { Self::default() } else { Self::from_env() }
    }

    /// Whether this process's display may be on another machine.
    pub fn is_remote_here() -> bool {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        ["SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"].into_iter().any(is_set) || Self::from_env().is_forwarded()
    }

    /// sshd offers a forwarded display on the loopback network, where no desktop does.
    pub fn is_forwarded(&self) -> bool {
        let host = self.display.as_deref().and_then(|display| display.rsplit_once(':'));
        // X servers for Windows are reached there too, as display 0.
        host.is_some_and(|(host, number)| {
            ["localhost", "127.0.0.1"].contains(&host) && !number.starts_with('0')
        })
    }

    fn from_variables(get: impl Fn(&str) -> Option<String>) -> Self {
        let get = |name| get(name).filter(|value| !value.is_empty());
        Self {
            display: get("DISPLAY"),
            xauthority: get("XAUTHORITY"),
            wayland_display: get("WAYLAND_DISPLAY"),
            runtime_dir: get("XDG_RUNTIME_DIR"),
            bus_address: get("DBUS_SESSION_BUS_ADDRESS"),
        }
    }

    pub fn names_a_display(&self) -> bool {
        self.display.is_some() || self.wayland_display.is_some()
    }

    /// Other systems have no user manager to ask.
    #[cfg(not(target_os = "linux"))]
    pub fn of_user_manager(&self) -> Option<Self> {
        None
    }
}

#[cfg(target_os = "linux")]
impl Session {
    /// The session that the desktop announced to systemd's user manager.
    pub fn of_user_manager(&self) -> Option<Self> {
        let (manager, path) = ("org.freedesktop.systemd1", "/org/freedesktop/systemd1");
        let property = ("org.freedesktop.systemd1.Manager", "Environment");
        let interface = Some("org.freedesktop.DBus.Properties");
        let ask =
            async { self.bus().await?.call_method(Some(manager), path, interface, "Get", &property).await };
        let value: zbus::OwnedVariant = zbus::block_on(ask).ok()?.body().deserialize().ok()?;
        let variables = Vec::<String>::try_from(value).ok()?;
        let value_of = |name: &str| {
            variables.iter().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
        };
        Some(Self::from_variables(value_of))
    }

    pub(crate) fn runtime_dir(&self) -> std::path::PathBuf {
        let usual = || format!("/run/user/{}", rustix::process::getuid().as_raw());
        self.runtime_dir.clone().unwrap_or_else(usual).into()
    }

    pub(crate) async fn bus(&self) -> zbus::Result<zbus::Connection> {
        let usual = || format!("unix:path={}", self.runtime_dir().join("bus").display());
        let address = self.bus_address.clone().unwrap_or_else(usual);
        let connecting =
            zbus::connection::Builder::address(address.as_str()).method_timeout(BUS_TIMEOUT).build();
        let giving_up = async {
            async_io::Timer::after(BUS_TIMEOUT).await;
            Err(std::io::Error::from(std::io::ErrorKind::TimedOut).into())
        };
        futures_lite::future::or(connecting, giving_up).await
    }
}
