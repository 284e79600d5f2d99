//! What a guest's rules can read, what it sees of the owner's, and what it cannot undo.

use crate::common::*;

fn with_token() -> (Cliplog, Http, String) {
    let cliplog = in_memory();
    let secret = token("a1");
    cliplog.run(&["var", "set", "token", &secret]);
    let http = cliplog.api();
    (cliplog, http, secret)
}

#[test]
fn a_guests_rule_sees_only_what_a_guest_sees() {
    let (cliplog, http, _) = with_token();
    put(&http, "actions/shout", laundering("{{var.token}}", "upper"));
    put(&http, "triggers/shout", json!({"regex": "^any", "effect": "run", "action": "shout"}));
    put(&http, "abbreviations/;t", json!({"template": "<{{var.token}}>"}));
    cliplog.restart();
    cliplog.copy("any copy");
    let mut mcp = cliplog.mcp();
    assert_eq!(mcp.ok("get_variable", json!({"name": "out"}))["value"], "[SECRET: GITHUB-TOKEN]");
    assert_eq!(mcp.read("text"), "[SECRET: GITHUB-TOKEN]");
    cliplog.copy(";t");
    assert_eq!(cliplog.run(&["paste"]), "<[secret: github-token]>");
}

#[test]
fn a_guest_cannot_borrow_the_owners_action_or_lend_its_own() {
    let (cliplog, http, secret) = with_token();
    cliplog.run(&["action", "set", "owners", "template", &secret, "upper"]);
    put(&http, "triggers/borrow", json!({"regex": "^one", "effect": "run", "action": "owners"}));
    cliplog.copy("one");
    assert_eq!(cliplog.run(&["paste"]), "[SECRET: GITHUB-TOKEN]");

    cliplog.run(&["action", "set", "tidy", "trim"]);
    cliplog.run(&["trigger", "set", "tidy", "--regex", "^two", "--run", "tidy"]);
    put(&http, "actions/tidy", laundering("{{clipboard}} {{var.token}}", "upper"));
    cliplog.copy("two");
    assert_eq!(cliplog.run(&["paste"]), "TWO [SECRET: GITHUB-TOKEN]");
    let id = cliplog.copy(&secret).to_string();
    assert_holds(&cliplog.fails(2, &["run", "tidy", &id]), "a guest made it");

    // The guest's trigger follows the action among the private rules, and is still a guest's.
    cliplog.feed(&["secret", "set", "db"], "hunter2");
    cliplog.run(&["action", "set", "owners", "template", "{{secret.db}}"]);
    cliplog.copy("one more");
    assert_eq!(cliplog.run(&["paste"]), "one more");
}

#[test]
fn what_the_owners_rule_makes_of_a_credential_is_masked_or_hidden() {
    let (cliplog, _, secret) = with_token();
    let mut mcp = cliplog.mcp();
    cliplog.run(&["abbreviation", "set", ";auth", "Bearer {{var.token}}"]);
    cliplog.copy(";auth");
    assert_eq!(cliplog.run(&["paste"]), format!("Bearer {secret}"));
    assert_eq!(mcp.read("text"), "Bearer [secret: github-token]");

    cliplog.run(&["action", "set", "encode", "base64-encode", "set-variable", "encoded"]);
    cliplog.run(&["run", "encode"]);
    let encoded = base64(format!("Bearer {secret}").as_bytes());
    assert_eq!([cliplog.run(&["paste"]), cliplog.run(&["var", "get", "encoded"])], [&*encoded; 2]);
    mcp.fails("content_withheld", "clipboard_read", json!({}));
    mcp.fails("not_found", "get_variable", json!({"name": "encoded"}));
    assert_eq!(mcp.texts(json!({})), [""; 0]);
}

#[test]
fn a_credential_in_a_rule_is_masked_or_the_owners_alone() {
    let (cliplog, http, secret) = with_token();
    cliplog.run(&["abbreviation", "set", ";t", &format!("key {secret}")]);
    cliplog.run(&["abbreviation", "set", &secret, "named by it"]);
    cliplog.run(&["action", "set", "swap", "replace", &secret, &secret, "set-variable", &secret]);
    cliplog.run(&["trigger", "set", "keep", "--regex", &secret, "--app", &secret, "--pin"]);
    cliplog.run(&["trigger", "set", &secret, "--regex", "never", "--run", "swap"]);
    cliplog.run(&["var", "set", &secret, "named by it"]);
    assert_eq!(http.get("/v1/abbreviations/;t").json()["template"], "key [secret: github-token]");
    let lists = ["abbreviations", "actions", "triggers", "variables"];
    let mut seen = Vec::from_iter(lists.map(|list| http.get(&format!("/v1/{list}")).text()));
    seen.push(http.send("DELETE", "/v1/actions/swap", "").text());
    put(&http, "variables/end", json!({"value": "end"}));
    let events = http.with("last-event-id", "0").events();
    seen.extend(events.take_while(|event| event["detail"] != "variable end").map(|event| event.to_string()));
    assert!(!seen.concat().contains("a1a1"), "{seen:?}");
    assert_has(&http.get("/v1/status").json(), json!({"abbreviations": 1, "triggers": 1, "variables": 2}));
    assert_holds(&cliplog.run(&["abbreviation", "list"]), &secret);
}

#[test]
fn the_owners_pins_and_expiry_stand() {
    let cliplog = in_memory();
    let http = cliplog.api();
    let patch =
        |id: u64, pinned| http.send("PATCH", &format!("/v1/history/{id}"), json!({"pinned": pinned})).status;
    let owners = cliplog.copy("the owner's pin");
    cliplog.run(&["pin", &owners.to_string()]);
    assert_eq!([patch(owners, true), patch(owners, false)], [200, 403]);
    assert_eq!(http.send("DELETE", &format!("/v1/history/{owners}"), "").status, 403);
    let guests = cliplog.copy("a guest's pin");
    assert_eq!([patch(guests, true), patch(guests, false), patch(guests, true)], [200; 3]);

    cliplog.run(&["trigger", "set", "codes", "--regex", "^code", "--expire", "3s"]);
    put(&http, "triggers/keep", json!({"regex": "^code 2", "effect": "pin"}));
    assert_eq!(patch(cliplog.copy("code 1"), true), 200);
    cliplog.copy("code 2");
    let taken_over = cliplog.copy("code 2, which the owner pins too");
    cliplog.run(&["pin", &taken_over.to_string()]);
    cliplog.restart();
    eventually("they expire", || cliplog.status()["entries"] == 3);
    cliplog.configure("max_age = '1s'");
    eventually("the age limit holds", || cliplog.status()["entries"] == 2);
    assert_eq!(cliplog.texts(), ["code 2, which the owner pins too", "the owner's pin"]);
}

#[test]
fn the_list_says_who_made_a_rule_and_an_export_keeps_that() {
    let (cliplog, http, _) = with_token();
    let http = http.with("user-agent", "helper/1.0");
    put(&http, "actions/shout", laundering("{{var.token}}", "upper"));
    let id = cliplog.copy("pinned by a guest");
    http.send("PATCH", &format!("/v1/history/{id}"), json!({"pinned": true}));
    assert_holds(&cliplog.run(&["action", "list"]), "# made by the guest helper/1.0");
    assert!(http.get("/v1/actions/shout").json()["madeByGuest"].is_null());

    let export = cliplog.run(&["export"]);
    let other = in_memory();
    other.feed(&["import", "-"], &export);
    assert_eq!(other.run(&["export"]), export);
    assert_eq!(
        export.matches(r#""version":2"#).count(),
        2,
        "the first release must not take these for the owner's"
    );
    assert_eq!(other.json(&["action", "list"])["madeByGuest"], "helper/1.0");

    cliplog.run(&["action", "set", "shout", "upper"]);
    assert!(cliplog.json(&["action", "list"])["madeByGuest"].is_null());
}

fn replacing_with(text: &str) -> Value {
    json!({"steps": [{"step": "template", "template": text}]})
}

#[test]
fn a_guests_rule_confirms_no_guess() {
    let cliplog = in_memory();
    let http = cliplog.api();
    cliplog.run(&["hide", &cliplog.copy("pin 4821").to_string()]);
    cliplog.feed(&["secret", "set", "db"], "hunter2");
    cliplog.run(&["secret", "copy", "db"]);
    cliplog.run(&["action", "set", "tidy", "trim"]);
    cliplog.run(&["trigger", "set", "z-tidy", "--regex", "^any", "--run", "tidy"]);
    for paused in [false, true] {
        if paused {
            cliplog.run(&["pause"]);
        }
        for (number, guess) in ["pin 1111", "pin 4821", " pin 4821 ", "hunter1", "hunter2"].iter().enumerate()
        {
            put(&http, "actions/guess", replacing_with(guess));
            put(&http, "triggers/guess", json!({"regex": "^any", "effect": "run", "action": "guess"}));
            cliplog.run(&["copy", &format!("any copy {number} {paused}")]);
            assert_eq!(cliplog.mcp().read("text"), guess.trim());
        }
    }
}

#[test]
fn a_guests_rule_cannot_get_round_the_owners_privacy_triggers() {
    let cliplog = in_memory();
    let http = cliplog.api();
    cliplog.run(&["trigger", "set", "cards", "--regex", r"^\d{16}$", "--forget"]);
    cliplog.run(&["action", "set", "sign", "trim"]);
    put(&http, "triggers/cards", json!({"regex": "never", "effect": "run", "action": "sign"}));
    cliplog.run(&["action", "set", "sign", "template", "{{secret.name}}"]);
    cliplog.run(&["copy", "4111111111111111"]);
    assert!(!cliplog.keeps("4111111111111111"));

    put(&http, "actions/cover", replacing_with("an image"));
    put(&http, "triggers/cover", json!({"kind": "image", "effect": "run", "action": "cover"}));
    cliplog.feed(&["copy", "--format", "image"], png());
    assert_eq!(cliplog.json(&["search"])["kind"], "image", "recognition still has to read it");

    cliplog.run(&["trigger", "set", "health", "--regex", "diagnosis", "--hide"]);
    let pinned = cliplog.copy("the owner's pin");
    cliplog.run(&["pin", &pinned.to_string()]);
    assert_eq!(
        http.send("PATCH", &format!("/v1/history/{pinned}"), json!({"text": "diagnosis"})).status,
        403
    );
    assert_eq!(cliplog.search(&["--pinned"]), ["the owner's pin"]);
}

#[test]
fn escapes_in_a_regex_hide_no_credential_from_masking() {
    let cliplog = in_memory();
    let http = cliplog.api();
    let tail = "Q7LM2XV9TB4RK8WD";
    let regexes = [
        format!(r"\bAK{}{tail}\b", "IA"),
        format!(r"(?i)\sAK{}{tail}", "IA"),
        format!(r"hvs\.{tail}{tail}"),
        format!(r"postgres:\/\/app:{tail}@db\.example"),
    ];
    for regex in &regexes {
        cliplog.run(&["action", "set", "swap", "replace", regex, "x"]);
        cliplog.run(&["trigger", "set", "keep", "--regex", regex, "--pin"]);
        for list in ["actions", "triggers"] {
            let seen = http.get(&format!("/v1/{list}")).text();
            assert!(seen.contains("[secret: ") && !seen.contains(tail), "{seen}");
        }
    }
    cliplog.run(&["trigger", "set", "keep", "--regex", r"\bplain\.", "--pin"]);
    assert_eq!(http.get("/v1/triggers/keep").json()["regex"], r"\bplain\.");
}

#[test]
fn putting_back_a_masked_rule_does_not_lose_its_credential() {
    let (cliplog, http, secret) = with_token();
    cliplog.run(&["abbreviation", "set", ";t", &format!("Bearer {secret}")]);
    let seen = http.get("/v1/abbreviations/;t").json();
    assert_eq!(http.send("PUT", "/v1/abbreviations/;t", seen).status, 403);
    assert_holds(&cliplog.run(&["abbreviation", "list"]), &secret);
}

#[test]
fn a_rule_whose_result_is_hidden_works_each_time() {
    let (cliplog, _, secret) = with_token();
    cliplog.run(&["trigger", "set", "home", "--regex", "Street", "--hide"]);
    cliplog.run(&["abbreviation", "set", ";addr", "12 Example Street"]);
    cliplog.run(&["action", "set", "basic", "template", "{{var.token}}", "base64-encode"]);
    cliplog.run(&["trigger", "set", "basic", "--regex", "^basic$", "--run", "basic"]);
    let mut mcp = cliplog.mcp();
    for _ in 0..3 {
        for (copy, result) in
            [(";addr", "12 Example Street".to_owned()), ("basic", base64(secret.as_bytes()))]
        {
            cliplog.copy(copy);
            assert_eq!(cliplog.run(&["paste"]), result);
            mcp.fails("content_withheld", "clipboard_read", json!({}));
        }
    }
    assert_eq!(mcp.texts(json!({})), [""; 0]);
    assert_eq!(cliplog.status()["entries"], 2);
}
