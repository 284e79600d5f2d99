//! Ringboard, the fastest peer, with a folder and sockets of its own.

use std::process::{Command, Stdio};

use cliplog_testbed::{Cliplog, Process, Screen, eventually};
use serde_json::{Value, json};

use crate::measure::unstarted;

/// An id under this would make a favourite.
const MAIN_RING: u64 = 1 << 32;

pub struct Ringboard {
    server: Option<Process>,
    /// Only for its folder and environment.
    place: Cliplog,
}

impl Ringboard {
    pub fn start(screen: Option<&Screen>) -> Self {
        let place = screen.map_or_else(unstarted, |screen| unstarted().on(screen));
        let [server, paste] = ["server.sock", "paste.sock"].map(|name| place.folder().join(name));
        let mut ringboard =
            Self { server: None, place: place.with("RINGBOARD_SOCK", server).with("PASTE_SOCK", paste) };
        ringboard.restart();
        ringboard
    }

    pub fn restart(&mut self) {
        self.server = None;
        let socket = self.place.folder().join("server.sock");
        drop(std::fs::remove_file(&socket));
        self.server = Some(Process::spawn(self.place.beside("ringboard-server").stderr(Stdio::null())));
        eventually("Ringboard listens", || socket.exists());
    }

    pub fn watch(&self) -> Process {
        Process::spawn(self.place.beside("ringboard-x11").stderr(Stdio::null()))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.place.beside("ringboard");
        command.args(arguments);
        command
    }

    pub fn fill(&self, texts: &[String]) {
        let path = self.place.folder().join("corpus.json");
        let line = |text| format!("{}\n", json!({"id": MAIN_RING, "kind": "Human", "data": text}));
        std::fs::write(&path, String::from_iter(texts.iter().map(line))).unwrap();
        let imported = self.command(&["import", "json", path.to_str().unwrap()]).output().unwrap();
        assert!(imported.status.success(), "{imported:?}");
    }

    pub fn texts(&self) -> Vec<String> {
        let dump = self.command(&["debug", "dump"]).output().unwrap().stdout;
        let entries: Vec<Value> = serde_json::from_slice(&dump).unwrap();
        entries.iter().filter_map(|entry| Some(entry["data"].as_str()?.to_owned())).collect()
    }

    pub fn pid(&self) -> u32 {
        self.server.as_ref().unwrap().0.id()
    }
}
