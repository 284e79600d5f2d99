//! How soon the terminal picker opens, beside fzf, and answers a key.

use std::io::{Read, Write};
use std::process::Stdio;

use cliplog_testbed::{Cliplog, Process};

use crate::corpus::Corpus;
use crate::measure::{Spread, time};

/// Each frame ends by showing the cursor.
const FRAME_END: &str = "\x1b[?25h";

/// A program in a pseudo-terminal, which `script` provides.
struct Terminal(Process);

impl Terminal {
    /// Also gives the time from the launch of `command` until it shows the text.
    fn open(cliplog: &Cliplog, command: &str, shows: &str) -> (Self, f64) {
        let mut script = cliplog.beside("script");
        script
            .args(["-qfc", &format!("stty rows 40 cols 120; echo set; read go; exec {command}"), "/dev/null"])
            .env("TERM", "xterm");
        let mut terminal =
            Self(Process::spawn(script.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null())));
        terminal.await_output("set");
        let took = terminal.time_key('\n', shows);
        (terminal, took)
    }

    /// Milliseconds from the key until the text shows.
    fn time_key(&mut self, key: char, shows: &str) -> f64 {
        time(|| {
            self.press(key);
            self.await_output(shows);
        })
    }

    fn await_output(&mut self, wanted: &str) {
        let mut seen = String::new();
        let mut chunk = [0; 1 << 16];
        while !seen.contains(wanted) {
            let length = self.0.0.stdout.as_mut().unwrap().read(&mut chunk).unwrap();
            assert!(length > 0, "it ended with {seen}");
            seen += &String::from_utf8_lossy(&chunk[..length]);
        }
    }

    fn press(&mut self, key: char) {
        self.0.0.stdin.as_mut().unwrap().write_all(key.to_string().as_bytes()).unwrap();
    }
}

pub fn run(cliplog: &Cliplog, corpus: &Corpus) {
    let picker = format!("'{}' pick", env!("CARGO_BIN_EXE_cliplog"));
    let opening = |command: &str, shows: &str| {
        Spread::from_iter((0..10).map(|_| {
            let (mut terminal, took) = Terminal::open(cliplog, command, shows);
            terminal.press('\x03');
            took
        }))
    };
    let ours = opening(&picker, "reveal");
    let theirs = opening("sh -c 'echo ready | fzf'", "ready");
    let (mut terminal, _) = Terminal::open(cliplog, &picker, FRAME_END);
    let typed = String::from_iter(corpus.words.chunks(2).step_by(1500).map(|words| words.join(" ") + "\x15"));
    let keys = Spread::from_iter(typed.chars().map(|key| terminal.time_key(key, FRAME_END)));
    terminal.press('\x03');
    println!("the picker opens in {ours} (fzf with one line: {theirs}); from a key to its frame {keys}");
}
