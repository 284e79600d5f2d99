//! The owner's triggers hold however a text comes in.

use crate::common::*;

type Way = fn(&Cliplog);

/// Each brings in a text that holds "diagnosis", which the trigger's maker never copied.
const WAYS: [(&str, Way); 9] = [
    ("an edit", |cliplog| _ = cliplog.run(&["edit", "1", "--text", "a diagnosis"])),
    ("a guest's edit", |cliplog| {
        _ = cliplog.api().send("PATCH", "/v1/history/1", json!({"text": "diagnosis"}))
    }),
    ("an import", |cliplog| import(cliplog, json!({"text": "a diagnosis"}))),
    ("an imported earlier value", |cliplog| {
        import(cliplog, json!({"text": "harmless", "earlierValues": [{"text": "a diagnosis"}]}));
    }),
    ("imported markup", |cliplog| {
        let html = json!({"encoding": "html", "base64": base64(b"<a href='/diagnosis'>link</a>")});
        import(cliplog, json!({"representations": [html]}));
    }),
    ("imported recognised text", |cliplog| import(cliplog, image_line(4, "a diagnosis"))),
    ("an action's result", |cliplog| {
        cliplog.run(&["action", "set", "spell", "replace", "first", "diag${0}", "replace", "first", "nosis"]);
        cliplog.run(&["run", "spell", "1"]);
    }),
    ("a trigger's result and variable", |cliplog| {
        cliplog.run(&["action", "set", "lower", "lower", "append-variable", "seen"]);
        cliplog.run(&["trigger", "set", "lower", "--run", "lower"]);
        cliplog.run(&["copy", "DIAGNOSIS"]);
    }),
    ("an abbreviation", |cliplog| {
        cliplog.run(&["var", "set", "end", "nosis"]);
        cliplog.run(&["abbreviation", "set", ";d", "diag{{var.end}}"]);
        cliplog.run(&["copy", ";d"]);
    }),
];

fn import(cliplog: &Cliplog, line: Value) {
    cliplog.feed(&["import", "-"], lines([line]));
}

fn all_that_a_guest_reads(cliplog: &Cliplog) -> String {
    let http = cliplog.api();
    let mut seen =
        ["clipboard", "history", "variables"].map(|path| http.get(&format!("/v1/{path}")).text()).concat();
    for id in 1..=2 {
        let entry = http.get(&format!("/v1/history/{id}"));
        seen += &entry.text();
        for format in entry.json()["formats"].as_array().into_iter().flatten() {
            seen += &http
                .get(&format!("/v1/representations/{}", format["representationId"].as_str().unwrap()))
                .text();
        }
    }
    seen
}

#[test]
fn hide_and_forget_triggers_hold_on_every_way_in() {
    for (way, bring_in) in WAYS {
        for effect in ["--hide", "--forget"] {
            let cliplog = in_memory();
            cliplog.copy("first");
            cliplog.run(&["trigger", "set", "private", "--regex", "diagnosi[s]", effect]);
            bring_in(&cliplog);
            assert!(!all_that_a_guest_reads(&cliplog).contains("diagnosis"), "{way}, {effect}");
            if effect == "--hide" {
                assert_eq!(cliplog.status()["hidden"], 1, "{way}");
            } else {
                assert!(!cliplog.keeps("diagnosis"), "{way}");
                assert!(cliplog.texts().contains(&"first".into()), "{way}: nothing else is lost");
            }
        }
    }
}

#[test]
fn an_import_says_what_it_left_out() {
    let cliplog = in_memory();
    cliplog.run(&["trigger", "set", "private", "--regex", "diagnosis", "--forget"]);
    let file = lines([
        json!({"text": "diagnosis"}),
        json!({"text": "pw", "app": "KeePassXC"}),
        json!({"text": "kept"}),
    ]);
    let output = cliplog.output(&["import", "--json", "-"], file.as_bytes());
    assert_has(&serde_json::from_slice(&output.stdout).unwrap(), json!({"added": 1, "withheld": 2}));
    assert_holds(&String::from_utf8_lossy(&output.stderr), "2 lines were left out");
    assert_eq!(cliplog.texts(), ["kept"]);
}

#[test]
fn a_hidden_text_stays_hidden_when_it_comes_again_another_way() {
    let cliplog = in_memory();
    cliplog.run(&["copy", "--format", "html", "<b>private</b>"]);
    cliplog.run(&["hide", "1"]);
    import(&cliplog, json!({"text": "private"}));
    let edited = cliplog.copy("draft").to_string();
    cliplog.run(&["edit", &edited, "--text", "private"]);
    assert_eq!(cliplog.mcp().texts(json!({})), [""; 0]);
}

#[test]
fn an_expire_trigger_holds_for_credentials_edits_and_imports() {
    let cliplog = in_memory();
    let edited = cliplog.copy("draft").to_string();
    cliplog.run(&["trigger", "set", "brief", "--regex", "^brief", "--expire", "1s"]);
    cliplog.run(&["edit", &edited, "--text", "brief edit"]);
    import(&cliplog, json!({"text": "brief import", "expiresAt": "2999-01-01T00:00:00Z"}));
    import(&cliplog, image_line(4, "brief picture"));
    let lasting = cliplog.copy("lasting");
    cliplog.api().send("PATCH", &format!("/v1/history/{lasting}"), json!({"text": "brief, says a guest"}));
    cliplog.copy(&format!("brief {}", token("a1")));
    eventually("they expire", || cliplog.texts() == ["brief, says a guest"]);
    eventually("the clipboard is cleared", || cliplog.output(&["paste"], b"").stdout.is_empty());
}

#[test]
fn using_an_old_entry_gives_it_no_expiry() {
    let cliplog = in_memory();
    let id = cliplog.copy("an old note").to_string();
    cliplog.run(&["trigger", "set", "brief", "--regex", "(?i)note", "--expire", "1h"]);
    cliplog.run(&["action", "set", "shout", "upper"]);
    cliplog.run(&["run", "shout", &id]);
    cliplog.run(&["run", "shout"]);
    assert!(!cliplog.run(&["export"]).contains("expiresAt"));
}
