//! A desktop at which someone works: a window manager, a keyboard, a form, and cliplog's window.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, Command, Stdio};

use crate::common::*;

pub const HOTKEY: &str = "ctrl+alt+h";
pub const QUEUE_HOTKEY: &str = "ctrl+alt+n";

pub struct Desk {
    pub keys: Keyboard,
    pub cliplog: Cliplog,
    /// They end before the screen does.
    pub running: Vec<Process>,
    pub screen: Screen,
}

pub fn python(screen: &Screen, script: &str) -> Command {
    let mut command = screen.command("/usr/bin/python3");
    command.arg(in_project("tests/clients").join(script));
    command
}

impl Desk {
    /// The window is not started. On sway the keys are bound as the manual says.
    pub fn without_window(screen: Screen, layout: &str) -> Self {
        let mut desk =
            Self { keys: screen.keyboard(layout), cliplog: on(&screen), running: Vec::new(), screen };
        if desk.screen.is_x11() {
            desk.running.push(desk.screen.window_manager());
        } else {
            desk.bind_on_sway();
        }
        desk
    }

    pub fn with(screen: Screen, layout: &str, texts: &[&str]) -> Self {
        let mut desk = Self::without_window(screen, layout);
        for text in texts {
            desk.cliplog.copy(text);
        }
        desk.cliplog.run(&["window", "--hidden"]);
        desk.open_form();
        desk
    }

    pub fn on_x11(texts: &[&str]) -> Self {
        Self::with(Screen::x11(), "us", texts)
    }

    /// sway may be another user's, so a shell of the test's own runs the commands.
    fn bind_on_sway(&mut self) {
        let pipe = self.screen.folder().join("commands");
        assert!(Command::new("mkfifo").args(["-m", "666"]).arg(&pipe).status().unwrap().success());
        let mut relay = self.cliplog.beside("sh");
        relay.args(["-c", r#"while read -r words; do "$0" $words; done <>"$1""#, PROGRAM]).arg(&pipe);
        self.running.push(Process::spawn(relay.stderr(Stdio::null())));
        // By the keys' places, which hold under any layout.
        for (keys, command) in [("Ctrl+Mod1+43", "window"), ("Ctrl+Mod1+57", "queue next --paste")] {
            self.screen
                .tell_sway(&format!("bindcode --no-repeat {keys} exec echo {command} >{}", pipe.display()));
        }
    }

    fn form_file(&self) -> PathBuf {
        self.cliplog.folder().join("form.json")
    }

    pub fn open_form(&mut self) {
        let mut form = python(&self.screen, "form.py");
        self.running
            .push(Process::spawn(form.arg(self.form_file()).env("NO_AT_BRIDGE", "1").stderr(Stdio::null())));
        eventually("the form has the focus", || self.form_file().exists());
    }

    pub fn form(&self) -> Value {
        serde_json::from_slice(&fs::read(self.form_file()).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn await_form(&self, texts: [&str; 3]) {
        eventually(&format!("the form holds {texts:?}"), || self.form() == json!(texts));
    }

    #[track_caller]
    pub fn await_focus(&self, application: &str) {
        eventually(&format!("{application} has the focus"), || {
            self.screen.focused_application() == application
        });
    }

    pub fn open(&mut self) {
        self.keys.press(HOTKEY);
        self.await_focus("cliplog");
    }

    pub fn choose(&mut self, query: &str, keys: &str) {
        self.open();
        self.keys.write(query);
        self.keys.press(keys);
    }

    /// On X11 it does not wait for the window, since no key may be lost there.
    pub fn choose_at_once(&mut self, query: &str, keys: &str) {
        self.keys.press(HOTKEY);
        if !self.screen.is_x11() {
            self.await_focus("cliplog");
        }
        self.keys.write(query);
        self.keys.press(keys);
    }

    /// Returns the file that gets what is typed in it.
    pub fn open_terminal(&mut self, program: &str, class: &str) -> PathBuf {
        let typed = self.cliplog.folder().join(program);
        let mut terminal = self.screen.command(program);
        terminal.args(["-e", "sh", "-c", r#"stty -icanon; cat >"$0""#]).arg(&typed);
        self.running.push(Process::spawn(terminal.stderr(Stdio::null())));
        eventually("its shell runs", || typed.exists());
        self.await_focus(class);
        typed
    }

    pub fn mouse(&self, words: &str) {
        assert!(self.screen.command("xdotool").args(words.split(' ')).status().unwrap().success());
    }
}

pub fn window_pid(cliplog: &Cliplog) -> u32 {
    let findings = String::from_utf8(cliplog.output(&["doctor"], b"").stdout).unwrap();
    let line = findings.lines().find(|line| line.contains(" window ")).unwrap();
    line.split_once("pid ").expect(line).1.split('.').next().unwrap().parse().unwrap()
}

impl Drop for Desk {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let read = |path| fs::read_to_string(path).unwrap_or_default();
            eprintln!("{}\n{}", read(self.form_file()), read(self.cliplog.home().join("window.log")));
        }
        drop(self.cliplog.command(&["window", "--quit"]).output());
    }
}

/// The stand-in for a desktop's tray, notifications and portals.
pub struct Shell {
    process: Process,
    log: PathBuf,
}

impl Shell {
    pub fn start(screen: &Screen) -> Self {
        let log = screen.folder().join("shell.log");
        let mut command = python(screen, "shell.py");
        let process = Process::spawn(command.stdin(Stdio::piped()).stdout(File::create(&log).unwrap()));
        let shell = Self { process, log };
        shell.await_line("ready");
        shell
    }

    pub fn lines(&self, start: &str) -> Vec<String> {
        let lines = BufReader::new(File::open(&self.log).unwrap()).lines().map(Result::unwrap);
        lines.filter(|line| line.starts_with(start)).collect()
    }

    #[track_caller]
    pub fn await_line(&self, start: &str) -> String {
        eventually(start, || !self.lines(start).is_empty());
        self.lines(start).remove(0)
    }

    fn input(&self) -> &ChildStdin {
        self.process.0.stdin.as_ref().unwrap()
    }

    pub fn activate(&self, shortcut: &str) {
        self.input().write_all(format!("shortcut {shortcut}\n").as_bytes()).unwrap();
    }

    pub fn mutter_keyboard(&self) -> Keyboard {
        let mut input = File::from(std::os::fd::AsFd::as_fd(self.input()).try_clone_to_owned().unwrap());
        Keyboard(Box::new(move |code, is_down| {
            input.write_all(format!("key {code} {}\n", u8::from(is_down)).as_bytes()).unwrap();
        }))
    }
}

/// Sees the window as a screen reader does.
pub struct ScreenReader<'s> {
    screen: &'s Screen,
}

impl<'s> ScreenReader<'s> {
    /// The service must run before the window does.
    pub fn start_service(screen: &Screen) -> Process {
        let mut launcher = screen.command("/usr/libexec/at-spi-bus-launcher");
        launcher
            .args(["--launch-immediately", "--a11y=1", "--screen-reader=1"])
            .env("GSETTINGS_BACKEND", "memory");
        let launcher = Process::spawn(launcher.stdout(Stdio::null()).stderr(Stdio::null()));
        let wait = ["wait", "--session", "--timeout", "30", "org.a11y.Bus"];
        assert!(screen.command("gdbus").args(wait).status().unwrap().success());
        launcher
    }

    pub fn on(screen: &'s Screen) -> Self {
        Self { screen }
    }

    /// Returns all that it reads, once that holds the text.
    #[track_caller]
    pub fn reads(&self, text: &str) -> String {
        let mut read = String::new();
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(30);
        while !read.contains(text) {
            assert!(std::time::Instant::now() < deadline, "{text:?} is not in:\n{read}");
            read = String::from_utf8(output_of(&mut python(self.screen, "screen_reader.py"), b"").stdout)
                .unwrap();
        }
        read
    }
}
