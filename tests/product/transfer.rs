//! `import` and `export`.

use crate::common::*;

#[test]
fn an_export_imports_to_the_same_history() {
    let source = in_memory();
    ["one", "two", "one", "three"].into_iter().for_each(|text| _ = source.copy(text));
    source.feed(&["copy"], b"not \xFF UTF-8");
    source.feed(&["copy", "--format", "image"], png());
    let commands = [
        "copy --format html <b>x</b>",
        "copy --format files /tmp/a",
        "edit 2 --text one",
        "pin 1",
        "hide 3",
        "var add list a",
        "action set up upper",
        "trigger set t --regex x --run up",
        "abbreviation set ;s {{secret.s}}",
    ];
    commands.iter().for_each(|command| _ = source.run(&Vec::from_iter(command.split(' '))));
    source.feed(&["secret", "set", "s"], "hunter2");
    assert!(!source.run(&["export"]).contains("hunter2"));

    let (export, target) = (source.run(&["export", "--secrets"]), in_memory());
    for expected in ["Added 12; 0 there", "Added 0; 12 there"] {
        assert_holds(&String::from_utf8(target.feed(&["import", "-"], &export)).unwrap(), expected);
        assert_eq!(target.run(&["export", "--secrets"]), export);
    }
    target.run(&["verify"]);
}

#[test]
fn bad_lines_are_named_and_good_ones_kept() {
    let cliplog = in_memory();
    let file = "\u{feff}{\"text\": \"a\"}\r\n\r\nprivate words\r\n{\"text\": 5}\n{\"version\": 3, \"text\": \"n\"}\n{\"text\": \"b\"}";
    let output = cliplog.output(&["import", "-"], file.as_bytes());
    let message = String::from_utf8(output.stderr).unwrap();
    ["line 3:", "line 4:", "line 5: it has format version 3"]
        .iter()
        .for_each(|part| assert_holds(&message, part));
    assert!(output.status.code() == Some(2) && !message.contains("private"));
    assert_eq!(cliplog.texts(), ["b", "a"]);
}

#[test]
fn earlier_values_have_a_limit() {
    let cliplog = in_memory();
    let line = |count| lines([json!({"text": "now", "earlierValues": vec![json!({"text": "then"}); count]})]);
    let refusal = cliplog.output(&["import", "-"], line(1001).as_bytes()).stderr;
    assert_holds(&String::from_utf8(refusal).unwrap(), "limit of 1000 earlier values");
    cliplog.feed(&["import", "-"], line(1000));
    assert_holds(&cliplog.fails(2, &["edit", "1", "--text", "next"]), "1000 earlier values");
}

#[test]
fn repeated_lines_all_count_and_name_a_limited_number_of_applications() {
    let cliplog = in_memory();
    let line = |number: usize| {
        let copied_at = format!("2024-01-01T00:{:02}:{:02}Z", number / 60, number % 60);
        json!({"text": "same", "copiedAt": copied_at, "app": format!("app {number}")})
    };
    cliplog.feed(&["import", "-"], lines((0..300).map(line)));
    let entry: Value = serde_json::from_str(&cliplog.run(&["export"])).unwrap();
    assert_eq!(entry["copyCount"], 300);
    assert_eq!(entry["copiedAt"], "2024-01-01T00:04:59Z");
    assert_eq!(entry["app"], "app 100");
    cliplog.run(&["verify"]);
}

#[test]
fn a_guests_rule_does_not_push_the_owners_out_of_a_backup() {
    let (source, target) = (in_memory(), in_memory());
    source.run(&["trigger", "set", "cards", "--regex", "4111", "--forget"]);
    assert_eq!(source.api().send("PUT", "/v1/triggers/cards", json!({"effect": "pin"})).status, 200);
    target.feed(&["import", "-"], source.run(&["export"]));
    assert_has(&target.json(&["try", "4111"]), json!({"stored": false}));
}

#[test]
fn output_writes_exact_bytes_to_a_file() {
    let cliplog = in_memory();
    let path = cliplog.folder().join("saved");
    let saved = |arguments: &[&str]| {
        let mut command = cliplog.command(&[arguments, &["--output", "saved"]].concat());
        let output = output_of(command.current_dir(cliplog.folder()), b"");
        assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
        std::fs::read(&path).unwrap()
    };
    cliplog.copy("Мир\r\n");
    cliplog.feed(&["copy", "--format", "image"], png());
    assert_eq!(saved(&["export"]), cliplog.feed(&["export"], ""));
    assert_eq!(saved(&["paste"]), png());
    assert_eq!(saved(&["show", "1", "--format", "text"]), "Мир\r\n".as_bytes());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);

    cliplog.fails(1, &["show", "9", "--format", "text", "--output", path.to_str().unwrap()]);
    assert_eq!(std::fs::read(&path).unwrap(), "Мир\r\n".as_bytes());
    assert_holds(&cliplog.fails(2, &["show", "1", "--output", path.to_str().unwrap()]), "--format");
    for wrong in [cliplog.folder(), &path.join("below a file")] {
        assert_holds(&cliplog.fails(2, &["export", "--output", wrong.to_str().unwrap()]), "cannot write");
    }
}

#[test]
fn an_export_in_utf16_imports() {
    let source = in_memory();
    source.copy("plain");
    let ascii = source.run(&["export"]);
    source.copy("Мир 🌍");
    for (export, is_warned) in [(ascii, false), (source.run(&["export"]), true)] {
        let text = format!("\u{feff}{}", export.replace('\n', "\r\n"));
        let little = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        let big = Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes));
        let path = source.folder().join("export.jsonl");
        std::fs::write(&path, little).unwrap();
        for (argument, input) in [(path.to_str().unwrap(), &[][..]), ("-", &big)] {
            let target = in_memory();
            let output = target.output(&["import", argument], input);
            let message = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.success(), "{message}");
            assert_eq!(message.contains("export --output"), is_warned, "{message}");
            assert_eq!(target.run(&["export"]), export);
        }
    }
}

#[test]
fn bytes_that_are_not_utf8_are_refused_and_never_replaced() {
    let cliplog = in_memory();
    let without_mark = Vec::from_iter(r#"{"text": "a"}"#.encode_utf16().flat_map(u16::to_le_bytes));
    for input in [&b"{\"text\": \"caf\xE9\"}"[..], b"\xEF\xBB\xBF{\"text\": \"caf\xE9\"}", &without_mark] {
        let message = cliplog.output(&["import", "-"], input).stderr;
        assert_holds(&String::from_utf8(message).unwrap(), "line 1: it is not UTF-8");
    }
    assert!(cliplog.texts().is_empty());
}

#[test]
fn a_managers_name_in_place_of_a_file_gets_a_hint() {
    assert_holds(&in_memory().fails(2, &["import", "CopyQ"]), "cliplog import --from copyq");
}
