//! What a rule has put in a variable goes where its entry goes.

use crate::common::*;

const LINKS: [&str; 3] =
    ["https://papers.example/one", "https://papers.example/two", "https://papers.example/three"];

fn collecting() -> Cliplog {
    let cliplog = in_memory();
    cliplog.run(&["var", "add", "papers", "typed"]);
    cliplog.run(&["action", "set", "collect", "append-variable", "papers"]);
    cliplog.run(&["trigger", "set", "papers", "--kind", "url", "--run", "collect"]);
    for link in LINKS {
        cliplog.copy(link);
    }
    cliplog
}

fn items_for_guests(cliplog: &Cliplog) -> Value {
    cliplog.mcp().ok("get_variable", json!({"name": "papers"}))["items"].clone()
}

#[test]
fn forgetting_an_entry_erases_what_rules_made_of_it() {
    let cliplog = collecting();
    cliplog.run(&[
        "action",
        "set",
        "digest",
        "template",
        "{{var.papers}}",
        "upper",
        "set-variable",
        "digest",
    ]);
    cliplog.run(&["action", "set", "stamp", "template", "{{date}}", "set-variable", "day"]);
    cliplog.run(&["var", "set", "typed", LINKS[0]]);
    cliplog.run(&["run", "stamp", "3"]);
    cliplog.copy("another");
    cliplog.run(&["run", "digest"]);
    cliplog.restart();
    cliplog.run(&["forget", "1", "--yes"]);
    assert_eq!(cliplog.api().send("DELETE", "/v1/history/3", "").status, 204);
    assert_eq!(cliplog.json(&["var", "get", "papers"])["items"], json!(["typed", LINKS[1]]));
    let names = Vec::from_iter(
        cliplog.objects(&["var", "list"]).into_iter().map(|variable| variable["name"].clone()),
    );
    assert_eq!(names, ["day", "papers", "typed"]);
    assert!(!cliplog.keeps(LINKS[2]));
}

#[test]
fn an_expiry_erases_it_and_a_limit_does_not() {
    let cliplog = collecting();
    cliplog.run(&["trigger", "set", "brief", "--regex", "brief", "--expire", "1s"]);
    cliplog.copy("https://papers.example/brief");
    eventually("it expires", || !cliplog.keeps("example/brief"));
    cliplog.run(&["hide", "1"]);
    cliplog.configure("max_entries = 1");
    eventually("they are evicted", || cliplog.status()["entries"] == 1);
    assert_eq!(
        cliplog.json(&["var", "get", "papers"])["items"],
        json!(["typed", LINKS[0], LINKS[1], LINKS[2]])
    );
    assert_eq!(items_for_guests(&cliplog), json!(["typed", LINKS[1], LINKS[2]]));
}

#[test]
fn hiding_an_entry_hides_it_there_too_and_an_import_keeps_the_link() {
    let cliplog = collecting();
    cliplog.run(&["hide", "2"]);
    assert_eq!(items_for_guests(&cliplog), json!(["typed", LINKS[0], LINKS[2]]));
    let other = in_memory();
    other.feed(&["import", "-"], cliplog.run(&["export"]));
    other.run(&["forget", "--match", LINKS[0]]);
    assert_eq!(items_for_guests(&other), json!(["typed", LINKS[2]]));
    cliplog.run(&["unhide", "2"]);
    assert_eq!(items_for_guests(&cliplog), json!(["typed", LINKS[0], LINKS[1], LINKS[2]]));
}

#[test]
fn copying_a_variable_shows_guests_no_more_than_reading_it() {
    let cliplog = collecting();
    cliplog.run(&["trigger", "rm", "papers"]);
    let whole = format!("typed\n{}", LINKS.join("\n"));
    let mut mcp = cliplog.mcp();
    cliplog.run(&["hide", "2"]);
    cliplog.run(&["var", "copy", "papers"]);
    assert_eq!(cliplog.run(&["paste"]), whole);
    mcp.fails("content_withheld", "clipboard_read", json!({}));
    assert_eq!(mcp.texts(json!({"query": LINKS[1]})), [""; 0]);
    cliplog.run(&["var", "set", "town", "Lund"]);
    cliplog.run(&["var", "copy", "town"]);
    assert_eq!(mcp.read("text"), "Lund");
}

#[test]
fn an_export_keeps_the_link_to_a_text_that_a_rule_changed() {
    let cliplog = collecting();
    cliplog.run(&[
        "action",
        "set",
        "collect",
        "template",
        "- {{clipboard}}",
        "append-variable",
        "papers",
        "replace",
        "^- ",
        "",
    ]);
    cliplog.copy("https://papers.example/four");
    cliplog.run(&["trigger", "rm", "papers"]);
    cliplog.run(&["action", "rm", "collect"]);
    let other = in_memory();
    other.feed(&["import", "-"], cliplog.run(&["export"]));
    other.run(&["forget", "--all", "--yes"]);
    assert_eq!(items_for_guests(&other), json!(["typed"]));
}

#[test]
fn an_imported_variable_passes_the_triggers() {
    let cliplog = in_memory();
    cliplog.run(&["trigger", "set", "health", "--regex", "diagnosis", "--hide"]);
    cliplog.run(&["trigger", "set", "cards", "--regex", r"^\d{16}$", "--forget"]);
    let card = "4111111111111111";
    let list = json!({"name": "papers", "variable": {"items": ["a diagnosis", card, "open"]}});
    cliplog.feed(&["import", "-"], lines([list, json!({"name": "card", "variable": {"value": card}})]));
    assert_eq!(items_for_guests(&cliplog), json!(["open"]));
    assert_eq!(cliplog.json(&["var", "get", "papers"])["items"], json!(["a diagnosis", "open"]));
    assert!(!cliplog.keeps(card));
}
