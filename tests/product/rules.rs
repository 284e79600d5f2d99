//! Actions, triggers and abbreviations.

use crate::common::*;

#[test]
fn an_action_replaces_the_clipboard_or_leaves_it() {
    let cliplog = in_memory();
    cliplog.run(&[
        "action",
        "set",
        "slug",
        "trim",
        "lower",
        "replace",
        r"\W+",
        "-",
        "append-variable",
        "slugs",
    ]);
    cliplog.run(&["action", "set", "pretty", "upper", "format-json"]);
    cliplog.copy(" Hello, World ");
    assert_holds(&cliplog.fails(2, &["run", "pretty"]), "not JSON");
    assert_eq!(
        (cliplog.run(&["paste"]), &cliplog.json(&["log"])["type"]),
        (" Hello, World ".into(), &json!("rule-failed"))
    );
    cliplog.restart();
    cliplog.run(&["run", "slug", "1"]);
    assert_eq!(
        [cliplog.run(&["paste"]), cliplog.run(&["var", "get", "slugs"])],
        ["hello-world", "hello-world\n"]
    );
}

#[test]
fn a_bad_rule_is_refused_when_it_is_saved() {
    let cliplog = in_memory();
    let cases = [
        ("action set a shout", "no step `shout`"),
        ("action set a replace ( x", "unclosed group"),
        ("action set a template {{other}}", "a placeholder is"),
        ("action set a template {{secret.s}} set-variable v", "never enters a variable"),
        ("trigger set t --run missing", "no such action"),
        (r"trigger set t --pin --regex \w{900}{900}", "size limit"),
    ];
    for (command, cause) in cases {
        assert_holds(&cliplog.fails(2, &Vec::from_iter(command.split(' '))), cause);
    }
    let rules = (0..1001)
        .map(|number| json!({"name": format!(";{number}"), "rule": {"abbreviation": {"template": "x"}}}));
    let refusal =
        String::from_utf8(cliplog.output(&["import", "-"], lines(rules).as_bytes()).stderr).unwrap();
    assert_holds(&refusal, "line 1001: Invalid `name`: there are 1000 rules");
}

#[test]
fn triggers_pin_hide_and_expire() {
    let cliplog = in_memory();
    cliplog.run(&["trigger", "set", "a", "--regex", "keep", "--pin"]);
    cliplog.run(&["trigger", "set", "b", "--regex", "private", "--hide"]);
    cliplog.run(&["trigger", "set", "c", "--regex", r"^\d{6}$", "--expire", "1s"]);
    ["keep", "keep private", "123456"].into_iter().for_each(|text| _ = cliplog.copy(text));
    assert_eq!(cliplog.search(&["--pinned"]), ["keep"]);
    eventually("the code expires", || cliplog.texts() == ["keep private", "keep"]);
    cliplog.fails(1, &["paste"]);
    assert_eq!(cliplog.mcp().texts(json!({})), ["keep"]);
    assert_has(&cliplog.json(&["try", "private"]), json!({"fired": ["trigger b: hide"], "guestSees": null}));
}

#[test]
fn only_privacy_rules_fire_on_guests_and_credentials() {
    let cliplog = in_memory();
    cliplog.run(&["action", "set", "up", "upper"]);
    cliplog.run(&["trigger", "set", "all", "--run", "up"]);
    cliplog.run(&["trigger", "set", "pin-code", "--regex", "pin", "--forget"]);
    let mut mcp = cliplog.mcp();
    cliplog.copy("owner");
    cliplog.copy(&token("a1"));
    ["guest", "pin 1234"].into_iter().for_each(|text| _ = mcp.ok("set_clipboard", json!({"text": text})));
    assert_eq!(cliplog.texts(), ["guest", &token("a1"), "OWNER"]);
}

#[test]
fn a_result_with_a_secret_is_concealed_and_unrecorded() {
    let cliplog = in_memory();
    cliplog.feed(&["secret", "set", "db"], "hunter2");
    cliplog.run(&["abbreviation", "set", ";db", "psql -W {{secret.db}}"]);
    assert!(!cliplog.run(&["try", ";db"]).contains("hunter2"));
    cliplog.run(&["copy", ";db"]);
    assert_eq!(cliplog.run(&["paste"]), "psql -W hunter2");
    cliplog.mcp().fails("content_withheld", "clipboard_read", json!({}));
    assert_eq!(cliplog.texts(), [""; 0]);
}

#[test]
fn no_rule_carries_a_hidden_text_to_a_guest() {
    let cliplog = in_memory();
    cliplog.copy("private");
    cliplog.run(&["hide", "1"]);
    cliplog.run(&["action", "set", "keep", "set-variable", "last"]);
    cliplog.run(&["trigger", "set", "all", "--run", "keep"]);
    cliplog.copy("private");
    let mut mcp = cliplog.mcp();
    mcp.fails("not_found", "get_variable", json!({"name": "last"}));

    cliplog.run(&["action", "set", "up", "upper"]);
    cliplog.run(&["action", "set", "title", "title"]);
    cliplog.run(&["pause"]);
    for (command, result) in [(&["run", "up", "1"][..], "PRIVATE"), (&["run", "title"], "Private")] {
        cliplog.run(command);
        assert_eq!(cliplog.run(&["paste"]), result);
        mcp.fails("content_withheld", "clipboard_read", json!({}));
    }
}

#[test]
fn one_copy_changes_variables_a_bounded_number_of_times() {
    let cliplog = in_memory();
    cliplog.copy("text");
    let set =
        |steps| cliplog.run(&[vec!["action", "set", "a"], ["append-variable", "v"].repeat(steps)].concat());
    set(33);
    assert_holds(&cliplog.fails(2, &["run", "a"]), "at most 32 times");
    set(32);
    cliplog.run(&["run", "a"]);
    assert_eq!(cliplog.run(&["var", "get", "v"]), "text\n".repeat(32));
}
