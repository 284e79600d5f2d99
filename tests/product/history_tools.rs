//! The six tools over the history and the variables.

use crate::common::*;

#[test]
fn every_substring_is_found() {
    let cliplog = in_memory();
    let (mut mcp, sentence) = (cliplog.mcp(), "shopping is great");
    ["foo bar > std::mem", sentence, "東京都の天気", "Cafe\u{301} STRASSE"]
        .into_iter()
        .for_each(|text| _ = cliplog.copy(text));
    for _ in ["before the index", "from the index"] {
        for end in 1..=sentence.len() {
            assert!(ids(&mcp.search(json!({"query": sentence[..end]}))).contains(&2));
        }
        for (query, id) in [("foo b", 1), (">", 1), ("::", 1), ("京都", 3), ("caf\u{e9} straße", 4)] {
            assert_eq!(ids(&mcp.search(json!({"query": query}))), [id], "{query}");
        }
        assert_eq!(ids(&mcp.search(json!({"query": r"\w+::\w+$", "mode": "regex"}))), [1]);
        assert_eq!(ids(&mcp.search(json!({"query": "shopping great"}))), [0; 0]);
        cliplog.await_index();
    }
}

#[test]
fn a_copy_made_again_moves_to_the_top() {
    let cliplog = in_memory();
    assert_eq!(["a", "b", "a"].map(|text| cliplog.copy(text)), [1, 2, 1]);
    let mut mcp = cliplog.mcp();
    assert_eq!(ids(&mcp.search(json!({}))), [1, 2]);
    assert_has(&mcp.ok("get_clipboard_entry", json!({"id": 1})), json!({"copyCount": 2, "current": true}));
    cliplog.run(&["forget", "2"]);
    assert_eq!(mcp.ok("set_clipboard", json!({"text": "é"})), json!({"id": 3, "length": 1}));
}

#[test]
fn cursors_stay_right_while_copies_arrive() {
    let cliplog = in_memory();
    cliplog.feed(&["import", "-"], lines((1..=120).map(|number| json!({"text": format!("item {number}")}))));
    let mut mcp = cliplog.mcp();
    assert_eq!([json!({}), json!({"limit": 999})].map(|arguments| mcp.texts(arguments).len()), [20, 50]);
    let (mut seen, mut arguments) = (Vec::new(), json!({"query": "item", "limit": 50}));
    while seen.is_empty() || !arguments["cursor"].is_null() {
        let page = mcp.search(arguments.clone());
        seen.extend(ids(&page));
        cliplog.copy(&format!("new item {}", seen.len()));
        arguments["cursor"] = page["nextCursor"].clone();
    }
    assert_eq!(seen, Vec::from_iter((1..=120).rev()));
}

#[test]
fn filters_narrow_a_search() {
    let cliplog = in_memory();
    let history = [
        json!({"text": "old note", "copiedAt": "2020-01-05T12:00:00Z", "app": "Firefox", "pinned": true}),
        json!({"text": "https://example.com/note", "copiedAt": "2020-02-05T12:00:00Z", "app": "kitty"}),
        json!({"text": "new note"}),
    ];
    cliplog.feed(&["import", "-"], lines(history));
    let mut mcp = cliplog.mcp();
    let cases = [
        (json!({"app": "fire"}), 1),
        (json!({"pinned": true}), 1),
        (json!({"kind": "url"}), 2),
        (json!({"since": "2h"}), 3),
        (json!({"since": "2020-02-01", "until": "2020-02-06", "query": "note"}), 2),
    ];
    for (arguments, id) in cases {
        assert_eq!(ids(&mcp.search(arguments)), [id]);
    }
    let long = "x".repeat(1001);
    for arguments in [
        json!({"since": "soon"}),
        json!({"cursor": "x"}),
        json!({"query": "(", "mode": "regex"}),
        json!({"query": long}),
    ] {
        mcp.fails("invalid_arguments", "search_clipboard_history", arguments);
    }
    assert_eq!(mcp.texts(json!({"query": long[1..]})), [""; 0]);
}

#[test]
fn an_entry_has_its_newest_five_earlier_values() {
    let cliplog = in_memory();
    cliplog.copy("version 0");
    (1..=6).for_each(|version| _ = cliplog.run(&["edit", "1", "--text", &format!("version {version}")]));
    cliplog.run(&["edit", "1", "--text", &"é".repeat(20_001)]);
    let mut mcp = cliplog.mcp();
    let entry = mcp.ok("get_clipboard_entry", json!({"id": 1}));
    assert_has(&entry, json!({"length": 20_001, "truncated": true, "nextOffset": 20_000}));
    let earlier =
        entry["earlierValues"].as_array().unwrap().iter().map(|value| value["text"].as_str().unwrap());
    assert_eq!(Vec::from_iter(earlier), [6, 5, 4, 3, 2].map(|version| format!("version {version}")));
    assert_has(
        &mcp.ok("get_clipboard_entry", json!({"id": 1, "offset": 20_000})),
        json!({"text": "é", "nextOffset": null}),
    );
    mcp.fails("not_found", "get_clipboard_entry", json!({"id": 2}));
}

#[test]
fn variables_are_listed_and_read() {
    let cliplog = in_memory();
    cliplog.feed(&["var", "set", "long"], "x".repeat(1 << 20));
    assert_eq!(cliplog.output(&["var", "set", "long"], &vec![b'x'; (1 << 20) + 1]).status.code(), Some(2));
    ["a", "b"].into_iter().for_each(|item| _ = cliplog.run(&["var", "add", "links", item]));
    let mut mcp = cliplog.mcp();
    let listed = &mcp.ok("list_variables", json!({}))["variables"];
    assert_eq!(listed[0], json!({"name": "links", "kind": "list", "preview": "a\nb", "length": 2}));
    assert_eq!(mcp.ok("get_variable", json!({"name": "links"}))["items"], json!(["a", "b"]));
    assert_has(
        &mcp.ok("get_variable", json!({"name": "long"})),
        json!({"length": 1 << 20, "nextOffset": 20_000}),
    );
    assert_has(
        &mcp.ok("cliplog_status", json!({})),
        json!({"variables": 2, "recording": true, "backend": "memory"}),
    );
    cliplog.run(&["var", "rm", "long"]);
    mcp.fails("not_found", "get_variable", json!({"name": "long"}));
}
