//! What the tests of sync share.

use std::fs;
use std::path::Path;

use crate::common::*;

/// `general` stands before the table `[sync]`, and `sync` in it.
pub fn config(general: &str, sync: &str) -> String {
    format!("recognise_text = false\n{general}\n{ON_LOOPBACK}{sync}")
}

pub fn device_with(general: &str, sync: &str) -> Cliplog {
    unstarted().configured(&config(general, sync)).in_memory().started()
}

pub fn device() -> Cliplog {
    device_with("", "")
}

/// Named `desktop` and `laptop`.
pub fn paired() -> (Cliplog, Cliplog) {
    let (desktop, laptop) = (device(), device());
    desktop.pair("desktop", &laptop, "laptop");
    (desktop, laptop)
}

pub fn sorted(cliplog: &Cliplog) -> Vec<String> {
    let mut texts = cliplog.texts();
    texts.sort();
    texts
}

#[track_caller]
pub fn id_of(cliplog: &Cliplog, text: &str) -> String {
    let found = cliplog.objects(&["search", "--", text]).into_iter().find(|entry| entry["text"] == text);
    found.unwrap_or_else(|| panic!("there is no entry {text:?}"))["id"].to_string()
}

#[track_caller]
pub fn entry(cliplog: &Cliplog, text: &str) -> Value {
    cliplog.json(&["show", &id_of(cliplog, text)])
}

/// Runs a command whose first argument is the entry with this text.
#[track_caller]
pub fn on_entry(cliplog: &Cliplog, command: &str, text: &str, rest: &[&str]) {
    cliplog.run(&[&[command, &id_of(cliplog, text)], rest].concat());
}

/// Lets each of two devices do something while the other is off, and then has them meet.
pub fn apart((one, first): (&Cliplog, impl FnOnce()), (other, second): (&Cliplog, impl FnOnce())) {
    other.run(&["stop"]);
    first();
    one.run(&["stop"]);
    other.run(&["start"]);
    second();
    one.run(&["start"]);
    one.sync();
}

/// Starts a device that is otherwise off, for some work and an exchange.
pub fn in_turn<T>(cliplog: &Cliplog, work: impl FnOnce(&Cliplog) -> T) -> T {
    cliplog.run(&["start"]);
    cliplog.sync();
    let value = work(cliplog);
    cliplog.sync();
    cliplog.run(&["stop"]);
    value
}

/// Copies the history and its key, as a backup would.
pub fn copy_home(from: &Path, to: &Path) {
    drop(fs::remove_dir_all(to.join("data")));
    fs::create_dir_all(to.join("data")).unwrap();
    fs::copy(from.join("master.key"), to.join("master.key")).unwrap();
    for file in fs::read_dir(from.join("data")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), to.join("data").join(file.file_name())).unwrap();
    }
}
