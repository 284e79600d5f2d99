//! The lines of an export, of either format.

#![no_main]

use cliplog_fuzz::{Parser, fixture, target, texts};
use cliplog_service::fuzzing::Daemon;
use cliplog_service::model::Selection;

target!(&[Parser { check: import, seeds }]);

const NOW: i64 = 1_780_000_000_000_000;

/// What was imported makes a sound history, whose export is imported with no line refused.
fn import(lines: &[u8]) {
    let daemon = Daemon::new(NOW);
    let owner = daemon.owner();
    if owner.import(lines, 1).unwrap().added == 0 {
        return;
    }
    let export = daemon.check();
    assert_eq!(owner.import(&export, 1).unwrap().refused, []);
    drop(owner.forget(owner.select(Selection::All).unwrap().into_iter().collect()));
    daemon.check();
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = texts(&[
        r#"{"version":2,"text":"a","pinned":true,"pinnedByGuest":true,"pinName":"n","pinPosition":1,"twin":1}"#,
        r#"{"text":"a","sourceUrl":"https://a.example/?token=1","device":"d","allowed":true,"copyCount":2}"#,
        r#"{"text":"a","appFormats":[{"type":"application/x-own","base64":"YQ=="}],"recognisedText":"b"}"#,
        r#"{"text":"a","earlierValues":[{"text":"b","replacedAt":"2026-03-01T09:30:00Z"}],"hidden":true}"#,
        r#"{"text":"a","copiedAt":"2026-03-01T09:30:00Z"}
{"version":2,"name":"v","variable":{"items":["a","b"]},"privateItems":[1],"madeFrom":[["2026-03-01T09:30:00Z"],[]]}"#,
        r#"{"version":2,"name":"r","rule":{"trigger":{"credential":true,"effect":"hide"}},"madeByGuest":"g"}
{"text":"password = hunter2hunter2"}"#,
    ]);
    let export = fixture("format-1-full/export.jsonl");
    let lines = export.split_inclusive(|&byte| byte == b'\n').filter(|line| line.len() < 1000);
    seeds.extend(Vec::from_iter(lines).windows(2).map(<[_]>::concat));
    seeds
}
