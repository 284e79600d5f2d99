//! CopyQ and cliphist, with scripts that answer as they do.

use std::fs;

use super::checks::*;
use crate::common::*;

fn with_program(name: &str, script: &str) -> Cliplog {
    let cliplog = in_memory();
    // Another process writes it, so that no thread here forks while it is open.
    let mut writer = cliplog.beside("sh");
    writer.args(["-c", "cat >$0; chmod +x $0"]).arg(cliplog.folder().join(name));
    output_of(&mut writer, format!("#!/bin/sh\n{script}").as_bytes());
    let path = format!("{}:/usr/bin:/bin", cliplog.folder().display());
    cliplog.with("PATH", path)
}

#[test]
fn a_cliphist_history_is_read() {
    let script = r#"case "$*" in
        list*) printf '9\tbinary \377\n7\tGIF\n'; [ -e ~/gone ] || printf '5\tgone\n'; printf '4\t12\n';;
        *9) cat ~/image;;
        *7) printf 'GIF89a\0\377';;
        *5) touch ~/gone;;
        *4) printf 'two\nlines';;
    esac"#;
    let cliplog = with_program("cliphist", script);
    fs::write(cliplog.folder().join("image"), png()).unwrap();
    let said = import_twice(&cliplog, "cliphist", None);
    assert_holds(&said, "1 item was left out: no text, files or image");
    assert_holds(&said, "1 item was left out: moved or removed during the import");
    assert_eq!(cliplog.texts(), ["", "two\nlines"]);
    assert_eq!(shown(&cliplog, 2, "image"), png());
}

#[test]
fn a_newer_cliphist_gives_types_and_times() {
    let script = r#"case "$*" in
        'list -fields id,timestamp,mime') printf '2\t1700000001\ttext/html\n1\t1700000000\t\n';;
        *2) printf '<b>bold</b>';;
        *1) printf plain;;
    esac"#;
    let cliplog = with_program("cliphist", script);
    import_twice(&cliplog, "cliphist", None);
    assert_eq!(cliplog.texts(), ["bold", "plain"]);
    assert_eq!(entries(&cliplog)[0]["copiedAt"], "2023-11-14T22:13:20Z");
}

#[test]
fn a_copyq_history_is_read() {
    let cliplog = with_program("copyq", "cat ~/items");
    let item = |text: &str, more: &[(&str, &str)]| {
        let values = [("text/plain", text)].into_iter().chain(more.iter().copied());
        json!({"item": Vec::from_iter(values.map(|(name, value)| json!([name, base64(value.as_bytes())])))})
    };
    let pinned = ("application/x-copyq-item-pinned", "");
    let tags = ("application/x-copyq-tags", "work");
    let printed = [
        item("noted", &[pinned, tags, ("application/x-copyq-item-notes", "Note\nmore")]),
        item("tagged", &[pinned, tags]),
        item("bold", &[("text/html", "<b>bold</b>")]),
        item("secret", &[("application/x-copyq-secret", "1")]),
        item("hidden", &[("application/x-copyq-hidden", "1")]),
        item("hinted", &[("x-kde-passwordManagerHint", "secret")]),
        item("", &[("application/x-copyq-encrypted", "noise")]),
        json!({"item": [["image/png", null]]}),
        json!("emptyTab"),
    ];
    fs::write(cliplog.folder().join("items"), lines(printed)).unwrap();
    let said = import_twice(&cliplog, "copyq", None);
    for part in
        ["3 items were left out: marked", "left out: encrypted", "left out: over the limit", "1 tab gave no"]
    {
        assert_holds(&said, part);
    }
    assert_holds(&said, "notes and tags stay in CopyQ");
    assert_eq!(cliplog.texts(), ["bold", "tagged", "noted"]);
    assert_eq!(pins(&cliplog), json!([["noted", "Note"], ["tagged", "work"]]));
    assert_eq!(shown(&cliplog, 3, "html"), b"<b>bold</b>");
}

#[test]
fn a_program_that_fails_is_named() {
    for (name, advice) in [("copyq", "start CopyQ"), ("cliphist", "`cliphist list` failed")] {
        let cliplog = with_program(name, "echo private words >&2; exit 1");
        let message = cliplog.fails(2, &["import", "--from", name]);
        assert!(message.contains(advice) && !message.contains("private"), "{message}");
        assert_holds(&cliplog.fails(2, &["import", "--from", name, "file"]), "give no path");
    }
    let cliplog = in_memory().with("PATH", "/nowhere");
    assert_holds(&cliplog.fails(2, &["import", "--from", "cliphist"]), "must be on PATH");
}
