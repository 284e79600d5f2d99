//! A wall clock that jumps, while the daemon runs and between its runs.

use std::fs;
use std::process::Command;

use crate::common::*;

/// libfaketime reads the clock's offset from a file, at each call.
pub fn on_a_false_clock(config: &str) -> Cliplog {
    let library =
        Command::new("faketime").args(["-m", "now", "printenv", "LD_PRELOAD"]).output().unwrap().stdout;
    let cliplog = unstarted().in_memory().configured(config);
    set_clock(&cliplog, "+0");
    let file = cliplog.folder().join("clock");
    cliplog
        .with("LD_PRELOAD", String::from_utf8(library).unwrap().trim())
        .with("FAKETIME_TIMESTAMP_FILE", file)
        .with("FAKETIME_NO_CACHE", "1")
        .with("DONT_FAKE_MONOTONIC", "1")
        .started()
}

pub fn set_clock(cliplog: &Cliplog, offset: &str) {
    let draft = cliplog.folder().join("draft");
    fs::write(&draft, offset).unwrap();
    fs::rename(draft, cliplog.folder().join("clock")).unwrap();
}

fn jump(cliplog: &Cliplog, offset: &str, while_stopped: bool) {
    if while_stopped {
        cliplog.run(&["stop"]);
    }
    set_clock(cliplog, offset);
    cliplog.run(&["start"]);
}

#[test]
#[ignore = "needs faketime"]
fn a_jump_erases_nothing_and_leaves_the_order_and_later_times_right() {
    for (offset, while_stopped) in [("+5y", false), ("+5y", true), ("-5y", false), ("-5y", true)] {
        let cliplog = on_a_false_clock("max_age = '30d'");
        cliplog.run(&["trigger", "set", "codes", "--regex", "^code", "--expire", "1h"]);
        cliplog.feed(&["import", "-"], old_notes(50));
        cliplog.copy("code 1");
        jump(&cliplog, offset, while_stopped);
        cliplog.copy("during");
        assert_holds(&cliplog.run(&["status"]), "The clock went");
        cliplog.restart();
        assert_has(&cliplog.json(&["prune"]), json!({"entries": 52, "overTheLimits": 0}));
        assert!(cliplog.objects(&["forget", "--until", "30d", "--dry-run"]).is_empty());
        let last_minute = cliplog.json(&["forget", "--last", "1m", "--dry-run"]);
        assert_eq!(last_minute["ids"], json!([52]));

        jump(&cliplog, "+0", while_stopped);
        let mark = cliplog.mcp().search(json!({}))["latest"].clone();
        let id = cliplog.copy("after");
        let entry = cliplog.json(&["show", &id.to_string()]);
        let copied_at: jiff::Timestamp = entry["copiedAt"].as_str().unwrap().parse().unwrap();
        assert!(jiff::Timestamp::now().duration_since(copied_at).as_secs().abs() < 600, "{copied_at}");
        assert_eq!(cliplog.texts()[..4], ["after", "during", "code 1", "note 50"]);
        assert_eq!(cliplog.mcp().texts(json!({"after": mark})), ["after"]);
        let tomorrow = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24)).to_string();
        assert_eq!(cliplog.search(&["--since", "1h", "--until", &tomorrow]), ["after", "code 1"]);
        assert_has(&cliplog.json(&["verify"]), json!({"sound": true, "entries": 53}));
    }
}

#[test]
#[ignore = "needs faketime"]
fn entries_age_through_a_night_and_go_on_ageing_after_a_jump() {
    let cliplog = on_a_false_clock("max_age = '1h'");
    cliplog.copy("before");
    jump(&cliplog, "+5y", false);
    cliplog.copy("during");
    jump(&cliplog, "+0", false);
    cliplog.copy("after");
    assert_eq!(cliplog.status()["entries"], 3);
    jump(&cliplog, "+10h", true);
    eventually("all have aged", || cliplog.status()["entries"] == 0);
}

#[test]
#[ignore = "needs faketime"]
fn an_expiry_does_not_wait_through_a_holiday() {
    let cliplog = on_a_false_clock("max_age = '10d'");
    cliplog.run(&["trigger", "set", "codes", "--regex", "^code", "--expire", "1d"]);
    cliplog.copy("code 1");
    cliplog.copy("kept");
    jump(&cliplog, "+20d", true);
    eventually("the code goes", || cliplog.texts() == ["kept"]);
}
