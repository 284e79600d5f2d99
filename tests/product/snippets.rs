//! Snippets, the paste queue, and the lines for a launcher.

use crate::common::*;

fn with(texts: &[&str]) -> Cliplog {
    let cliplog = in_memory();
    for text in texts {
        cliplog.copy(text);
    }
    cliplog
}

fn menu(cliplog: &Cliplog) -> Vec<String> {
    cliplog.run(&["search", "--menu"]).lines().map(String::from).collect()
}

fn queued(cliplog: &Cliplog) -> Vec<Value> {
    cliplog.objects(&["queue", "list"]).iter().map(|entry| entry["text"].clone()).collect()
}

#[test]
fn pins_lead_the_menu_in_an_order_that_copies_restarts_and_exports_keep() {
    let cliplog = with(&["a", "b", "c", "d", "e"]);
    cliplog.run(&["pin", "3", "1"]);
    cliplog.run(&["pin", "2", "--name", "bee"]);
    assert_eq!(menu(&cliplog), ["3  c", "1  a", "2  bee: b", "5  e", "4  d"]);
    cliplog.run(&["pin", "2", "--position", "1"]);
    cliplog.run(&["pin", "3", "--position", "99"]);
    cliplog.run(&["pin", "4", "--position", "2"]);
    cliplog.copy("c");
    cliplog.restart();
    cliplog.run(&["reindex"]);
    assert_eq!(menu(&cliplog), ["2  bee: b", "4  d", "1  a", "3  c", "5  e"]);
    cliplog.run(&["verify"]);

    let other = in_memory();
    other.feed(&["import", "-"], cliplog.run(&["export"]));
    assert_eq!(other.search(&["--menu"]), ["b", "d", "a", "c", "e"]);
    assert_eq!(other.search(&["bee"]), ["b"]);
    cliplog.run(&["unpin", "2"]);
    cliplog.run(&["pin", "2"]);
    assert_eq!(menu(&cliplog)[3], "2  b");
}

#[test]
fn a_name_finds_and_copies_its_pin() {
    let cliplog = with(&["10 Main Street", "sent to the home address", "home office", "other"]);
    cliplog.run(&["pin", "1", "--name", "Home address"]);
    cliplog.run(&["pin", "3", "--name", "home"]);
    assert_eq!(cliplog.search(&["HOME"]), ["10 Main Street", "home office", "sent to the home address"]);
    assert_eq!(cliplog.search(&["--words", "address home"]), ["10 Main Street", "sent to the home address"]);
    assert!(cliplog.search(&["home", "--kind", "url"]).is_empty());
    let mut mcp = cliplog.mcp();
    let mut arguments = json!({"query": "home", "limit": 1});
    for id in [1, 3, 2] {
        let page = mcp.ok("search_clipboard_history", arguments.clone());
        assert_eq!(ids(&page), [id]);
        arguments["cursor"] = page["nextCursor"].clone();
    }
    cliplog.run(&["copy", "--name", "Home address"]);
    assert_eq!(cliplog.run(&["paste"]), "10 Main Street");

    assert_holds(&cliplog.fails(1, &["copy", "--name", "work"]), "No pin has this name");
    assert_holds(&cliplog.fails(2, &["pin", "4", "--name", "home"]), "entry 3 has it");
    assert_has(&cliplog.json(&["show", "4"]), json!({"pinned": null}));
    for name in ["a\nb", &"n".repeat(101)] {
        assert_holds(&cliplog.fails(2, &["pin", "4", "--name", name]), "Invalid `name`");
    }
    cliplog.fails(2, &["pin", "2", "4", "--name", "both"]);
    cliplog.run(&["pin", "1", "--name", ""]);
    assert_has(&cliplog.json(&["show", "1"]), json!({"pinned": true, "name": null}));
    cliplog.run(&["pin", "4", "--name", "zanzibar"]);
    cliplog.run(&["forget", "4"]);
    assert!(!cliplog.keeps("zanzibar"));
}

#[test]
fn a_name_tells_a_guest_nothing_private() {
    let cliplog = with(&["open", "private"]);
    cliplog.run(&["pin", "1", "--name", &format!("deploy {}", token("a1"))]);
    cliplog.run(&["pin", "2", "--name", "deploy too"]);
    cliplog.run(&["hide", "2"]);
    let mut mcp = cliplog.mcp();
    let page = mcp.ok("search_clipboard_history", json!({"query": "deploy"}));
    assert_eq!((ids(&page), &page["entries"][0]["name"]), (vec![1], &json!("deploy [secret: github-token]")));
    assert!(ids(&mcp.ok("search_clipboard_history", json!({"query": "a1a1"}))).is_empty());
}

#[test]
fn only_a_line_of_the_menu_is_taken_for_an_entry() {
    let long = format!("{} needle {}", "x ".repeat(4000), "y".repeat(5000));
    let texts = ["Downing Street", "  indented\tline\n", "   ", &token("b2"), &long, "last"];
    let cliplog = with(&texts);
    cliplog.run(&["pin", "5", "--name", "long"]);
    for typed in ["1 Downing Street", "1", "1  Downing", "2  Downing Street", "1  …", "5  long: …z", "street"]
    {
        let output = cliplog.output(&["copy", "--menu"], typed.as_bytes());
        assert_eq!(output.status.code(), Some(2), "{typed}");
        assert_eq!(cliplog.run(&["paste"]), "last", "{typed}");
    }
    for arguments in [&["--menu"][..], &["--menu", "--reveal"], &["--menu", "needle"]] {
        for line in cliplog.run(&[&["search"], arguments].concat()).lines() {
            cliplog.feed(&["copy", "--menu"], format!("{line}\r\n"));
            let id: usize = line.split(' ').next().unwrap().parse().unwrap();
            assert!(cliplog.run(&["paste"]) == texts[id - 1], "{line}");
        }
    }
}

#[test]
fn the_queue_gives_the_owners_copies_back_in_order() {
    let cliplog = with(&["before", "first"]);
    assert_holds(&cliplog.fails(1, &["queue", "next"]), "queue is empty");
    cliplog.run(&["queue", "start"]);
    for text in ["first", "second", "second", "forgotten", "first"] {
        cliplog.copy(text);
    }
    cliplog.mcp().ok("set_clipboard", json!({"text": "a guest's"}));
    cliplog.run(&["forget", "--match", "forgotten"]);
    cliplog.fails(1, &["queue", "add", "1", "99"]);
    cliplog.run(&["queue", "add", "1"]);
    let expected = ["first", "second", "first", "before"];
    assert_eq!(queued(&cliplog), expected);
    for text in expected {
        cliplog.run(&["queue", "next"]);
        assert_eq!(cliplog.run(&["paste"]), text);
    }
    cliplog.fails(1, &["queue", "next"]);
    cliplog.copy("joins");
    assert_eq!(queued(&cliplog), ["joins"]);
    cliplog.run(&["queue", "clear"]);
    cliplog.copy("does not");
    cliplog.fails(1, &["queue", "list"]);
}
