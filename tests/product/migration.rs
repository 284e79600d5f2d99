//! Stores and exports that the release of format 1 made.

use std::fs;
use std::path::Path;

use crate::common::*;

fn started_on(fixture: &Path) -> Cliplog {
    let cliplog = unstarted().in_memory();
    fs::create_dir(cliplog.home().join("data")).unwrap();
    fs::copy(fixture.join("master.key"), cliplog.home().join("master.key")).unwrap();
    for file in fs::read_dir(fixture.join("data")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), cliplog.home().join("data").join(file.file_name())).unwrap();
    }
    cliplog.started()
}

fn objects_in(path: &Path) -> Vec<Value> {
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_store_and_an_export_of_format_1_open_whole() {
    for (name, text) in [("format-1", "Grüße"), ("format-1-full", "plain Grüße 世界")] {
        let fixture = in_project("tests/fixtures").join(name);
        let export = fs::read_to_string(fixture.join("export.jsonl")).unwrap();
        let cliplog = started_on(&fixture);
        assert_eq!(cliplog.run(&["export", "--secrets"]), export);
        assert_eq!(cliplog.search(&["grüße"]), [text]);
        assert_has(&cliplog.json(&["verify"]), json!({"sound": true, "damagedSegments": 0}));
        assert_holds(
            &fs::read_to_string(cliplog.home().join("daemon.log")).unwrap(),
            "upgrading the history",
        );

        let fresh = in_memory();
        fresh.feed(&["import", "-"], &export);
        assert_eq!(fresh.run(&["export", "--secrets"]), export);
    }
}

#[test]
fn ids_events_and_what_was_forgotten_stay_as_they_were() {
    let fixture = in_project("tests/fixtures/format-1-full");
    let cliplog = started_on(&fixture);
    for entry in objects_in(&fixture.join("entries.jsonl")) {
        assert_eq!(cliplog.json(&["show", &entry["id"].to_string()]), entry);
    }
    let log = cliplog.objects(&["log", "-n", "1000"]);
    // Noting the entries behind this variable defines it anew.
    let is_kept = |event: &&Value| event["detail"] != "variable papers";
    let released_log = objects_in(&fixture.join("log.jsonl"));
    assert!(log.iter().filter(is_kept).eq(released_log.iter().filter(is_kept)));
    assert!(!cliplog.keeps("zanzibar") && !cliplog.keeps("timbuktu"));
    assert_eq!(cliplog.copy("next"), 18);
    let bold = &cliplog.json(&["show", "4"])["formats"][1]["representationId"];
    let read = cliplog.mcp().ok("clipboard_read", json!({"representationId": bold, "fromHistory": true}));
    assert_eq!(read["content"], "<b>bold</b> words");
}

#[test]
fn the_rules_and_variables_of_format_1_leak_nothing() {
    let cliplog = started_on(&in_project("tests/fixtures/format-1-full"));
    let mut mcp = cliplog.mcp();
    // A guest made this rule, which format 1 did not note.
    cliplog.copy("shout");
    mcp.fails("not_found", "get_variable", json!({"name": "out"}));
    mcp.fails("content_withheld", "clipboard_read", json!({}));
    cliplog.run(&["forget", "15"]);
    assert_eq!(cliplog.json(&["var", "get", "papers"])["items"], json!(["https://papers.example/2"]));
}
