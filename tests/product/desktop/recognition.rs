//! Text in images.

use std::fs;

use crate::common::*;

fn screenshot(name: &str) -> Vec<u8> {
    fs::read(in_project("tests/fixtures/screenshots").join(name)).unwrap()
}

#[test]
#[ignore = "needs tesseract"]
fn screenshots_are_caught_up_and_found_by_their_text() {
    let cliplog = in_memory();
    for name in ["terminal-light.png", "terminal-dark.png", "page-light.png", "page-dark.png"] {
        cliplog.feed(&["copy", "--format", "image"], screenshot(name));
    }
    cliplog.configure("recognise_text = true");
    let mut mcp = cliplog.mcp();
    eventually("all are read", || {
        ids(&mcp.search(json!({"query": "502 bad gateway", "kind": "image"}))) == [4, 3, 2, 1]
    });
    assert_holds(mcp.ok("get_clipboard_entry", json!({"id": 1}))["text"].as_str().unwrap(), "502");
    cliplog.run(&["forget", "--match", "502", "--yes"]);
    assert!(!cliplog.keeps("Gateway"));
}

#[test]
#[ignore = "needs tesseract"]
fn an_image_of_a_credential_is_withheld() {
    let cliplog = Cliplog::new(PROGRAM).in_memory().started();
    cliplog.feed(&["copy", "--format", "image"], screenshot("credential.png"));
    eventually("it is hidden", || cliplog.status()["hidden"] == 1);
    cliplog.mcp().fails("content_withheld", "clipboard_read", json!({}));
    cliplog.mcp().fails("not_found", "get_clipboard_entry", json!({"id": 1}));
}

#[test]
fn a_missing_or_hanging_recogniser_stops_nothing() {
    let cliplog = Cliplog::new(PROGRAM).in_memory().configured("recognition_timeout = '1s'");
    let folder = cliplog.folder().to_owned();
    let cliplog = cliplog.with("PATH", &folder).started();
    assert_holds(&cliplog.run(&["status"]), "install tesseract");
    let script = b"#!/bin/sh\necho $$ >~/pid\nexec /bin/sleep 600\n";
    output_of(
        std::process::Command::new("sh").args(["-c", "cat >$0; chmod +x $0"]).arg(folder.join("tesseract")),
        script,
    );
    cliplog.feed(&["copy", "--format", "image"], png());
    assert_eq!(cliplog.copy("goes on"), 2);
    eventually("it gives up", || cliplog.run(&["log"]).contains("recognised"));
    assert!(
        !std::path::Path::new("/proc").join(fs::read_to_string(folder.join("pid")).unwrap().trim()).exists()
    );
}

#[test]
fn a_later_pattern_withholds_an_image_that_was_read_before() {
    let (cliplog, image) = (in_memory(), json!([{"encoding": "png", "base64": base64(&png())}]));
    cliplog.feed(&["import", "-"], lines([json!({"representations": image, "recognisedText": "stf_1234"})]));
    cliplog.configure("[patterns]\nstaff = 'stf_\\d+'");
    let mut mcp = cliplog.mcp();
    mcp.ok("clipboard_write", json!({"entryId": 1}));
    mcp.fails("content_withheld", "clipboard_read", json!({"format": "image"}));
}

#[test]
#[ignore = "needs tesseract"]
fn triggers_hide_and_forget_an_image_by_the_text_in_it() {
    for (effect, pinned, entries) in [("--hide", false, 1), ("--forget", false, 0), ("--forget", true, 1)] {
        let cliplog = in_memory();
        cliplog.run(&["trigger", "set", "private", "--regex", "(?i)gateway", effect]);
        cliplog.feed(&["copy", "--format", "image"], screenshot("terminal-light.png"));
        if pinned {
            cliplog.run(&["pin", "1"]);
        }
        cliplog.configure("recognise_text = true");
        let mut mcp = cliplog.mcp();
        eventually("it is read", || mcp.ok("cliplog_status", json!({}))["entries"] == 0);
        assert_eq!(cliplog.status()["entries"], entries, "{effect}");
        assert_eq!(cliplog.keeps("Gateway"), effect == "--hide");
        mcp.fails("content_withheld", "clipboard_read", json!({}));
        assert!(!cliplog.feed(&["paste"], "").is_empty(), "the owner can still paste it");
    }
}
