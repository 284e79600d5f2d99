//! Forgetting, retention, damage and keys.

use std::fs;

use crate::common::*;

fn numbered(count: usize) -> String {
    lines((1..=count).map(|number| json!({"text": format!("entry number {number}")})))
}

#[test]
fn forget_asks_and_names_other_holders() {
    let cliplog = in_memory();
    ["needle", "a needle too", "other", "more"].into_iter().for_each(|text| _ = cliplog.copy(text));
    assert_holds(&cliplog.run(&["forget", "1"]), "cliplog forget 2");
    assert_holds(&cliplog.fails(2, &["forget", "--last", "10m"]), "--yes");
    cliplog.run(&["forget", "--match", "NEEDLE"]);
    assert_eq!(cliplog.texts(), ["more", "other"]);
    cliplog.run(&["forget", "--all", "--yes"]);
    cliplog.fails(1, &["paste"]);
    cliplog.restart();
    assert_eq!(cliplog.copy("next"), 5);
}

#[test]
fn retention_spares_pins() {
    let cliplog = in_memory();
    let old = |text, pinned| json!({"text": text, "pinned": pinned, "copiedAt": "2020-01-01T00:00:00Z"});
    cliplog.feed(&["import", "-"], lines([old("pinned", true), old("old", false)]) + &numbered(4));
    cliplog.configure("max_age = '30d'");
    eventually("the old one goes", || cliplog.status()["entries"] == 5);
    cliplog.configure("max_entries = 3");
    cliplog.copy("newest");
    assert_eq!(cliplog.texts(), ["newest", "entry number 4", "pinned"]);
}

#[cfg(unix)]
#[test]
fn disk_use_stays_bounded() {
    let (cliplog, mut random) =
        (unstarted().in_memory().configured("max_size = '6MB'").started(), fastrand::Rng::with_seed(1));
    for _ in 0..400 {
        cliplog.copy(&String::from_iter((0..100_000).map(|_| random.alphanumeric())));
    }
    cliplog.await_index();
    assert!(cliplog.disk_use() < 20_000_000, "{} bytes after 40 MB of copies", cliplog.disk_use());
}

#[test]
fn files_hold_no_plain_text() {
    let cliplog = in_memory();
    cliplog.feed(&["import", "-"], r#"{"text": "zanzibar", "app": "zanzibar-app"}"#);
    cliplog.run(&["var", "set", "zanzibar", "zanzibar"]);
    cliplog.await_index();
    cliplog.run(&["stop"]);
    for path in cliplog.files() {
        let bytes = fs::read(&path).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        // What stands beside it tells a leak from chance in sealed bytes.
        let found = text.split_once("nziba").map(|(_, after)| String::from_iter(after.chars().take(40)));
        assert_eq!(found, None, "in {}, of {} bytes", path.display(), bytes.len());
    }
}

#[test]
fn a_lost_or_damaged_index_is_made_again() {
    let cliplog = in_memory();
    cliplog.feed(&["import", "-"], numbered(2000));
    let damages: [fn(&std::path::Path); 2] = [
        |path| fs::remove_file(path).unwrap(),
        |path| {
            let mut bytes = fs::read(path).unwrap();
            bytes[8192..].fill(0);
            fs::write(path, bytes).unwrap();
        },
    ];
    let index_files = || {
        Vec::from_iter(cliplog.files().into_iter().filter(|path| path.to_string_lossy().contains("index-")))
    };
    for damage in damages {
        cliplog.await_index();
        cliplog.run(&["stop"]);
        let before = index_files();
        before.iter().for_each(|path| damage(path));
        cliplog.run(&["start"]);
        assert_eq!(cliplog.search(&["number 1234"]), ["entry number 1234"]);
        eventually("it is made again", || index_files().iter().any(|path| !before.contains(path)));
    }
    assert_holds(&cliplog.run(&["reindex"]), "2000 entries");
    assert_holds(&cliplog.run(&["verify"]), "Sound: 2000 entries");
}

#[test]
fn one_damaged_blob_costs_one_entry() {
    let cliplog = in_memory();
    cliplog.feed(&["import", "-"], numbered(3));
    cliplog.run(&["stop"]);
    let path = cliplog.home().join("data/slots");
    let mut slots = fs::read(&path).unwrap();
    slots[64 + 32 + 20] ^= 1;
    fs::write(path, slots).unwrap();
    cliplog.run(&["start"]);
    assert_eq!(cliplog.texts(), ["entry number 3", "entry number 1"]);
    assert_holds(&cliplog.fails(2, &["verify"]), "cliplog forget 2");
    cliplog.run(&["forget", "2"]);
    cliplog.run(&["verify"]);
}

#[test]
fn a_missing_key_or_a_newer_format_changes_nothing() {
    let cliplog = in_memory();
    cliplog.copy("kept");
    cliplog.run(&["stop"]);
    let (key_file, slot_file) = (cliplog.home().join("master.key"), cliplog.home().join("data/slots"));
    let (key, slots) = (fs::read_to_string(&key_file).unwrap(), fs::read(&slot_file).unwrap());
    let refused = |cause| {
        let contents = || {
            [&slot_file, &cliplog.home().join("data/history.redb"), &key_file].map(|path| fs::read(path).ok())
        };
        let before = contents();
        assert_holds(&cliplog.fails(2, &["start"]), cause);
        assert!(contents() == before);
    };
    fs::remove_file(&key_file).unwrap();
    refused("master key cannot be read");
    fs::write(&key_file, "1".repeat(64)).unwrap();
    refused("not the one");
    fs::write(&key_file, format!("\u{feff}{}\r\n", key.trim())).unwrap();
    fs::write(&slot_file, [&slots[..8], &[3], &slots[9..]].concat()).unwrap();
    refused("format version 3");
    fs::write(&slot_file, slots).unwrap();
    assert_eq!(cliplog.started().texts(), ["kept"]);
}

/// A limit on file size fails writes as a full disk does, and needs no privilege.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_stops_only_the_recording() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let cliplog = in_memory();
    cliplog.copy("before");
    // Unlike a full disk, the limit also refuses the overwrite that reopens a store after a failed commit.
    cliplog.await_index();
    let limit = |current| {
        prlimit(Pid::from_raw(cliplog.pid() as i32), Resource::Fsize, Rlimit { current, maximum: None })
    };
    limit(Some(1)).unwrap();
    let mut mcp = cliplog.mcp();
    assert_holds(
        mcp.ok("clipboard_write", json!({"content": "during"}))["warning"].as_str().unwrap(),
        "disk is full",
    );
    assert_eq!(mcp.read("text"), "during");
    assert_has(&cliplog.status(), json!({"recording": false, "reason": "the disk is full"}));
    assert_eq!(cliplog.texts(), ["before"]);
    assert_holds(
        mcp.ok("clipboard_write", json!({"clear": true}))["warning"].as_str().unwrap(),
        "disk is full",
    );
    limit(None).unwrap();
    eventually("it resumes", || cliplog.status()["recording"] == true);
    assert_eq!(cliplog.texts(), ["during", "before"]);
    cliplog.run(&["verify"]);
}

#[test]
fn forgetting_by_match_reaches_what_was_edited_out() {
    let cliplog = in_memory();
    ["card 4111 1111", "other"].into_iter().for_each(|text| _ = cliplog.copy(text));
    cliplog.run(&["edit", "1", "--text", "card"]);
    cliplog.run(&["forget", "--match", "4111"]);
    assert_eq!(cliplog.texts(), ["other"]);
}
