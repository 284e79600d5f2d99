//! Real display servers with no screen.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;

use tempfile::TempDir;

use crate::{Application, Keyboard, Offer, Process, eventually, output_of};

const NOBODY: u32 = 65534;
const X11_SOCKETS: &str = "/tmp/.X11-unix";

pub struct Screen {
    server: Option<Process>,
    variables: Vec<(&'static str, OsString)>,
    folder: TempDir,
    sway_config: &'static str,
}

/// A session bus of its own, which starts no service by itself.
pub struct Bus {
    pub address: String,
    _daemon: Process,
    _folder: TempDir,
}

impl Bus {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (config, socket) = (folder.path().join("bus.conf"), folder.path().join("bus"));
        fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let policy =
            r#"<allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>"#;
        let listen = format!("<type>session</type><listen>unix:path={}</listen>", socket.display());
        fs::write(
            &config,
            format!(r#"<busconfig>{listen}<policy context="default">{policy}</policy></busconfig>"#),
        )
        .unwrap();
        let mut command = Command::new("dbus-daemon");
        command.args(["--nofork", "--print-address", "--config-file"]).arg(config);
        let mut daemon = Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        Self { address: daemon.first_line(), _daemon: daemon, _folder: folder }
    }
}

/// Compositors refuse to run as root.
fn unprivileged(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    if rustix::process::getuid().is_root() {
        std::os::unix::fs::chown(folder, Some(NOBODY), Some(NOBODY)).unwrap();
        std::os::unix::process::CommandExt::uid(&mut command, NOBODY);
        std::os::unix::process::CommandExt::gid(&mut command, NOBODY);
    }
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let log = File::create(folder.join("log")).unwrap();
    command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", folder).env("XDG_RUNTIME_DIR", folder);
    command.current_dir(folder).stdout(log.try_clone().unwrap()).stderr(log);
    command
}

impl Screen {
    fn unstarted(variable: &'static str, value: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let variables = vec![("XDG_RUNTIME_DIR", folder.path().into()), (variable, value.into())];
        Self { server: None, variables, folder, sway_config: "xwayland disable" }
    }

    pub fn x11() -> Self {
        // Xvfb would take the lowest free number, which a test of a restart may have let go of.
        static COUNT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
        let next = || {
            1000 + (std::process::id() + 7919 * COUNT.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
                % 50_000
        };
        let is_free = |number: &u32| !Path::new(&format!("{X11_SOCKETS}/X{number}")).exists();
        let number = std::iter::repeat_with(next).find(is_free).unwrap();
        let mut screen = Self::unstarted("DISPLAY", &format!(":{number}"));
        screen.start();
        screen
    }

    pub fn sway() -> Self {
        let mut screen = Self::unstarted("WAYLAND_DISPLAY", "wayland-1");
        screen.start();
        screen
    }

    /// Its Xwayland runs, and admits the tests' user.
    pub fn sway_with_xwayland() -> Self {
        Self::sway_with("xwayland force\nexec xhost +local: && printenv DISPLAY >display")
    }

    /// Its Xwayland would start with the first X client.
    pub fn sway_with_waiting_xwayland() -> Self {
        Self::sway_with("xwayland enable\nexec printenv DISPLAY >display")
    }

    fn sway_with(sway_config: &'static str) -> Self {
        let mut screen = Self { sway_config, ..Self::unstarted("WAYLAND_DISPLAY", "wayland-1") };
        screen.start();
        let display = || fs::read_to_string(screen.folder.path().join("display")).unwrap_or_default();
        eventually("sway names its display", || display().ends_with('\n'));
        screen.variables.push(("DISPLAY", display().trim().into()));
        screen
    }

    /// An X client whose window has the focus, without which a compositor passes on no copy.
    pub fn x11_window(&self) -> Application {
        Application::on_x11(self.x11_display(), true)
    }

    pub fn x11_display(&self) -> &str {
        self.variables.iter().find(|(name, _)| *name == "DISPLAY").unwrap().1.to_str().unwrap()
    }

    /// GNOME's compositor, with XWayland.
    pub fn mutter(bus: &Bus) -> Self {
        let mut screen = Self::unstarted("WAYLAND_DISPLAY", "wayland-0");
        let folder = screen.folder.path();
        let mut command = unprivileged("mutter", folder);
        command.args(["--headless", "--wayland", "--virtual-monitor", "800x600", "--sm-disable"]);
        command.env("GSETTINGS_BACKEND", "memory").env("DBUS_SESSION_BUS_ADDRESS", &bus.address);
        screen.server = Some(Process::spawn(&mut command));
        let log = || fs::read_to_string(folder.join("log")).unwrap();
        eventually("mutter listens", || log().contains("Using Wayland display name"));
        let display = log().split("public X11 display ").nth(1).unwrap().split(',').next().unwrap().into();
        let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
        let cookie = files.into_iter().find(|path| path.to_string_lossy().contains("Xwaylandauth")).unwrap();
        let bus = ("DBUS_SESSION_BUS_ADDRESS", bus.address.clone().into());
        // Only the focused window may use Wayland's clipboard here, so the tools go through X11.
        screen.variables.splice(1..1, [("DISPLAY", display), ("XAUTHORITY", cookie.into()), bus]);
        screen
    }

    pub fn is_x11(&self) -> bool {
        self.variables[1].0 == "DISPLAY"
    }

    /// `DISPLAY` or `WAYLAND_DISPLAY`.
    pub fn display(&self) -> &str {
        self.variables[1].1.to_str().unwrap()
    }

    pub fn variables(&self) -> &[(&'static str, OsString)] {
        &self.variables
    }

    pub fn stop(&mut self) {
        self.server = None;
    }

    /// Starts Xvfb or sway, under the same name each time.
    pub fn start(&mut self) {
        let folder = self.folder.path();
        if self.is_x11() {
            // Of two servers that make the sockets' folder at once, one goes on without a socket.
            static MAKING: Mutex<()> = Mutex::new(());
            let _turn = (!Path::new(X11_SOCKETS).exists()).then(|| MAKING.lock());
            let mut command = Command::new("Xvfb");
            command.args([self.display(), "-displayfd", "1", "-noreset", "-nolisten", "tcp"]);
            let mut server = Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::null()));
            server.first_line();
            self.server = Some(server);
        } else {
            fs::write(folder.join("config"), format!("{}\n", self.sway_config)).unwrap();
            let headless =
                [("WLR_BACKENDS", "headless"), ("WLR_LIBINPUT_NO_DEVICES", "1"), ("WLR_RENDERER", "pixman")];
            self.server =
                Some(Process::spawn(unprivileged("sway", folder).args(["-c", "config"]).envs(headless)));
            eventually("sway listens", || {
                std::os::unix::net::UnixStream::connect(folder.join("wayland-1")).is_ok()
            });
        }
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.folder.path());
        command.env("LANG", "C.UTF-8").envs(self.variables.iter().cloned());
        command
    }

    pub fn with_bus(mut self, bus: &Bus) -> Self {
        self.variables.push(("DBUS_SESSION_BUS_ADDRESS", bus.address.clone().into()));
        self
    }

    /// Its runtime folder, in which the server may write.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// `layout` is XKB's name of one, such as `ru`.
    pub fn keyboard(&self, layout: &str) -> Keyboard {
        if !self.is_x11() {
            return Keyboard::on_wayland(&self.folder().join(self.display()), layout);
        }
        assert!(self.command("setxkbmap").arg(layout).status().unwrap().success());
        Keyboard::on_x11(self.display())
    }

    /// For X11.
    pub fn window_manager(&self) -> Process {
        let ready = self.folder().join("managed");
        let mut openbox = self.command("openbox");
        openbox.arg("--startup").arg(format!("touch {}", ready.display()));
        let manager = Process::spawn(openbox.stdout(Stdio::null()).stderr(Stdio::null()));
        eventually("the window manager runs", || ready.exists());
        manager
    }

    /// Gives `swaymsg` these words, and returns its answer.
    pub fn tell_sway(&self, words: &str) -> String {
        let mut files = fs::read_dir(self.folder()).unwrap().map(|file| file.unwrap().path());
        let socket = files.find(|path| path.to_string_lossy().contains("sway-ipc")).unwrap();
        let mut command = self.command("swaymsg");
        command.env("SWAYSOCK", socket).env("POSIXLY_CORRECT", "1").args(words.split(' '));
        let output = output_of(&mut command, b"");
        assert!(output.status.success(), "{words}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Its app id, or the first part of its class. Empty where there is none.
    pub fn focused_application(&self) -> String {
        fn find(node: &serde_json::Value) -> Option<&str> {
            let children = ["nodes", "floating_nodes"].into_iter().filter_map(|name| node[name].as_array());
            if node["focused"] == true { node["app_id"].as_str() } else { children.flatten().find_map(find) }
        }
        if !self.is_x11() {
            return find(&serde_json::from_str(&self.tell_sway("-t get_tree")).unwrap())
                .unwrap_or_default()
                .into();
        }
        let script = r#"xprop -id "$(xdotool getwindowfocus)" WM_CLASS"#;
        let class = output_of(self.command("sh").args(["-c", script]), b"").stdout;
        String::from_utf8_lossy(&class).split('"').nth(1).unwrap_or_default().into()
    }

    /// A scriptable application that has copied nothing yet.
    pub fn application(&self) -> Application {
        if self.is_x11() {
            Application::on_x11(self.display(), false)
        } else {
            Application::on_wayland(&self.folder.path().join(self.display()))
        }
    }

    /// A new application copies, and owns the clipboard on return.
    pub fn offer(&self, offers: impl Into<Vec<Offer>>) -> Application {
        let application = self.application();
        application.copy(offers);
        application
    }

    pub fn copy(&self, text: &str) -> Application {
        self.offer([crate::offer("UTF8_STRING", text)])
    }

    /// xclip or wl-copy begins a copy.
    pub fn copy_by_tool(&self, name: &str, bytes: impl AsRef<[u8]>) -> Process {
        let words = if self.is_x11() {
            &["xclip", "-selection", "clipboard", "-quiet"][..]
        } else {
            &["wl-copy", "--foreground"]
        };
        let mut command = self.command(words[0]);
        command
            .args(&words[1..])
            .args(["-t", name])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut tool = Process::spawn(&mut command);
        tool.0.stdin.take().unwrap().write_all(bytes.as_ref()).unwrap();
        tool
    }

    /// What xclip or wl-paste gets.
    pub fn paste(&self, name: &str) -> Option<Vec<u8>> {
        let words =
            if self.is_x11() { &["xclip", "-selection", "clipboard", "-o"][..] } else { &["wl-paste", "-n"] };
        let output = output_of(self.command("timeout").arg("20").args(words).args(["-t", name]), b"");
        output.status.success().then_some(output.stdout)
    }

    pub fn paste_text(&self) -> Option<String> {
        self.paste("UTF8_STRING").map(|bytes| String::from_utf8(bytes).unwrap())
    }

    pub fn types(&self) -> Vec<String> {
        let listing = match self.is_x11() {
            true => self.paste("TARGETS").unwrap_or_default(),
            false => output_of(self.command("wl-paste").arg("--list-types"), b"").stdout,
        };
        String::from_utf8_lossy(&listing).lines().map(String::from).collect()
    }
}
