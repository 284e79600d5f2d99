//! Choosing what `forget` erases.

use crate::common::*;

fn mixed() -> Cliplog {
    let cliplog = in_memory();
    let entries = [
        json!({"text": "old", "app": "Editor", "copiedAt": "2020-01-01T00:00:00Z"}),
        json!({"text": "old pin", "app": "Editor", "copiedAt": "2020-01-02T00:00:00Z", "pinned": true}),
        json!({"text": "https://example.com/", "app": "Browser"}),
        json!({"text": "new pin", "app": "Browser", "pinned": true}),
        json!({"text": "new", "app": "Editor"}),
    ];
    cliplog.feed(&["import", "-"], lines(entries));
    cliplog
}

#[test]
fn last_spares_pins_and_names_them() {
    let cliplog = mixed();
    assert_holds(&cliplog.fails(2, &["forget", "--last", "10m"]), "2 entries of the last 10 minutes");
    assert_holds(&cliplog.run(&["forget", "--last", "10m", "--yes"]), "1 pinned entry is spared: 4");
    assert_holds(&cliplog.fails(1, &["forget", "--last", "10m", "--yes"]), "--pinned-too");
    assert_eq!(cliplog.texts(), ["new pin", "old pin", "old"]);
    cliplog.run(&["forget", "--last", "10m", "--pinned-too"]);
    assert_eq!(cliplog.texts(), ["old pin", "old"]);
}

#[test]
fn each_filter_narrows_and_a_dry_run_erases_nothing() {
    let cliplog = mixed();
    let cases: [(&[&str], Value, Value); 9] = [
        (&["--kind", "url"], json!([3]), json!([])),
        (&["--app", "edit"], json!([1, 5]), json!([2])),
        (&["--until", "30d"], json!([1]), json!([2])),
        (&["--unpinned"], json!([1, 3, 5]), json!([2, 4])),
        (&["--app", "editor", "--last", "1h"], json!([5]), json!([])),
        (&["--app", "browser", "--pinned-too"], json!([3, 4]), json!([])),
        (&["--match", "new"], json!([4, 5]), json!([])),
        (&["--match", "new", "--kind", "text"], json!([5]), json!([4])),
        (&["--all", "--unpinned"], json!([1, 3, 5]), json!([2, 4])),
    ];
    for (filter, ids, spared) in cases {
        let chosen = cliplog.json(&[&["forget", "--dry-run", "--yes"], filter].concat());
        assert_has(&chosen, json!({"ids": ids, "spared": spared}));
    }
    assert_holds(&cliplog.run(&["forget", "--kind", "url", "--dry-run"]), "https://example.com/");
    assert_holds(&cliplog.fails(2, &["forget", "--all"]), "5 entries (2 pinned: 2 4)");
    for slip in
        [&["forget", "--yes"][..], &["forget", "--pinned-too", "--yes"], &["forget", "--app", "", "--yes"]]
    {
        cliplog.fails(2, slip);
    }
    assert_eq!(cliplog.status()["entries"], 5);
    assert_has(&cliplog.json(&["forget", "--app", "edit", "--yes"]), json!({"forgotten": 2, "spared": [2]}));
}

#[test]
fn a_short_text_names_no_entry_that_holds_it_by_chance() {
    let cliplog = in_memory();
    for text in ["simmer for 25 minutes", "the PIN is 4711", "5", "4711"] {
        cliplog.copy(text);
    }
    assert_eq!(cliplog.json(&["forget", "3"])["stillIn"], json!([]));
    let output = cliplog.output(&["forget", "4", "999"], b"");
    assert_holds(&String::from_utf8(output.stdout).unwrap(), "cliplog forget 2");
    assert_holds(&String::from_utf8(output.stderr).unwrap(), "no entry matches 999");
}
