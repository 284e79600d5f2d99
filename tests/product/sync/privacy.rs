//! What stays at home, and what each device's own rules do to what arrives.

use super::devices::*;
use crate::common::*;

#[test]
fn what_is_withheld_hidden_or_masked_stays_at_home() {
    let (desktop, laptop) = (device(), device());
    let key = token("a1B2");
    desktop.copy(&format!("before the pairing {key}"));
    desktop.pair("desktop", &laptop, "laptop");
    desktop.run(&["trigger", "set", "diary", "--regex", "diary", "--hide"]);
    desktop.run(&["trigger", "set", "never", "--regex", "never", "--forget"]);
    desktop.feed(&["secret", "set", "pin"], "a secret's value");
    desktop.copy("open");
    // A copy that is replaced before it is sent sets no other clipboard.
    eventually("it follows", || laptop.output(&["paste"], b"").stdout == b"open");
    desktop.copy("my diary");
    desktop.run(&["copy", "never kept"]);
    let allowed = desktop.copy(&format!("allowed {key}"));
    desktop.run(&["allow", &allowed.to_string()]);
    desktop.feed(&["copy", "--format", "html"], format!("<a href='https://example.org/?t={key}'>link</a>"));
    desktop.run(&["var", "set", "key", &key]);
    let own_format = json!({"type": "application/x-sheet", "base64": base64(key.as_bytes())});
    let cell = json!({"text": "a cell", "appFormats": [own_format], "earlierValues": [{"text": key}]});
    desktop.feed(&["import", "-"], lines([cell]));
    desktop.sync();

    assert_eq!(
        (sorted(&laptop), laptop.run(&["paste"])),
        (vec!["a cell".into(), "open".into()], "open".into())
    );
    for private in [&*key, &base64(key.as_bytes()), "diary", "never", "a secret's value"] {
        assert!(!laptop.keeps(private), "{private}");
    }
    // An edit that brings a credential in stays here, and costs the other device nothing.
    on_entry(&desktop, "edit", "open", &["--text", &format!("open {key}")]);
    on_entry(&desktop, "unhide", "my diary", &[]);
    desktop.sync();
    assert_eq!(sorted(&laptop), ["a cell", "my diary", "open"]);
}

#[test]
fn this_devices_triggers_and_masks_apply_and_no_action_runs_twice() {
    let (desktop, laptop) = (device(), device_with("[patterns]\nstaff = 'stf_[0-9]{6}'", ""));
    for cliplog in [&desktop, &laptop] {
        cliplog.run(&["action", "set", "quote", "template", "> {{clipboard}}"]);
        cliplog.run(&["trigger", "set", "quote", "--regex", "said", "--run", "quote"]);
    }
    laptop.run(&["trigger", "set", "work", "--regex", "work", "--forget"]);
    laptop.run(&["trigger", "set", "diary", "--regex", "diary", "--hide"]);
    laptop.run(&["trigger", "set", "brief", "--regex", "brief", "--expire", "1s"]);
    desktop.pair("desktop", &laptop, "laptop");
    for text in ["she said", "my diary", "badge stf_123456", "brief", "from work"] {
        desktop.copy(text);
    }
    desktop.sync();
    laptop.sync();

    assert_eq!(sorted(&laptop), ["> she said", "badge stf_123456", "brief", "my diary"]);
    let seen = laptop.mcp().search(json!({}))["entries"].to_string();
    assert!(seen.contains("[secret: staff]") && !seen.contains("diary"), "{seen}");
    assert!(!laptop.run(&["export"]).contains("expiresAt"));
    assert_eq!((desktop.texts().len(), &desktop.status()["hidden"]), (5, &json!(0)));
}

#[test]
fn an_entry_that_turns_out_to_hold_a_credential_is_withdrawn() {
    let (desktop, laptop) = paired();
    desktop.copy("badge stf_123456");
    desktop.run(&["var", "set", "badge", "stf_654321"]);
    laptop.copy("the laptop's own stf_000000");
    desktop.sync();
    assert_eq!((laptop.texts().len(), &laptop.status()["variables"]), (2, &json!(1)));
    desktop.configure(&config("[patterns]\nstaff = 'stf_[0-9]{6}'", ""));
    desktop.sync();
    assert_eq!(laptop.texts(), ["the laptop's own stf_000000"]);
    assert!(!laptop.keeps("stf_654321"));
    assert_eq!(desktop.texts().len(), 2);

    on_entry(&desktop, "edit", "badge stf_123456", &["--text", "badge"]);
    desktop.sync();
    assert_eq!(entry(&laptop, "badge")["earlierValues"], json!([]));

    // A pattern that was a slip costs nothing for good.
    desktop.configure(&config("[patterns]\nslip = 'stf_|badge'", ""));
    desktop.sync();
    assert_eq!(laptop.texts().len(), 1);
    desktop.configure(&config("", ""));
    desktop.sync();
    assert_eq!((laptop.texts().len(), &laptop.status()["variables"]), (2, &json!(1)));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs tesseract"]
fn an_image_of_a_credential_is_withdrawn_once_it_is_read() {
    let (desktop, laptop) = paired();
    let image = std::fs::read(in_project("tests/fixtures/screenshots/credential.png")).unwrap();
    desktop.feed(&["copy", "--format", "image"], image);
    desktop.sync();
    assert_eq!(laptop.status()["entries"], 1);
    desktop.configure(ON_LOOPBACK);
    eventually("it is hidden", || desktop.status()["hidden"] == 1);
    desktop.sync();
    assert_eq!((&laptop.status()["entries"], &desktop.status()["entries"]), (&json!(0), &json!(1)));
    assert!(!laptop.output(&["paste"], b"").status.success());
}

#[test]
fn what_a_rule_made_of_an_entry_goes_with_it_everywhere() {
    let (desktop, laptop) = (device(), device());
    desktop.run(&["action", "set", "collect", "append-variable", "links"]);
    desktop.run(&["trigger", "set", "collect", "--regex", "^link", "--run", "collect"]);
    desktop.copy("link one");
    desktop.copy("link two");
    desktop.copy("link three");
    // The links then come in a later parcel than the newest entries.
    desktop.feed(&["import", "-"], notes(2100));
    desktop.pair("desktop", &laptop, "laptop");
    on_entry(&laptop, "forget", "link three", &[]);
    assert!(!laptop.keeps("link three"));
    let append = || drop(laptop.run(&["var", "add", "links", "typed"]));
    apart((&desktop, || on_entry(&desktop, "forget", "link one", &[])), (&laptop, append));
    for cliplog in [&desktop, &laptop] {
        assert_eq!(cliplog.json(&["var", "get", "links"])["items"], json!(["link two", "typed"]));
    }
}

#[test]
fn an_assistant_cannot_test_a_guess_at_what_another_device_hides() {
    let (desktop, laptop) = (device(), device());
    for text in ["guessed", "guessed by an edit", "copied by the owner"] {
        laptop.copy(text);
        on_entry(&laptop, "hide", text, &[]);
    }
    desktop.pair("desktop", &laptop, "laptop");
    desktop.mcp().ok("set_clipboard", json!({"text": "guessed"}));
    desktop.copy("copied by the owner");
    let guess = json!({"text": "guessed by an edit"});
    let edit = || drop(desktop.api().send("PATCH", &format!("/v1/history/{}", desktop.copy("open")), guess));
    apart((&desktop, edit), (&laptop, || ()));
    for cliplog in [&desktop, &laptop] {
        let seen = cliplog.mcp().search(json!({"query": "guessed"}));
        assert_eq!(ids(&seen).len(), 2, "{seen}");
    }
    assert_eq!(entry(&desktop, "copied by the owner")["hidden"], true);
}

#[test]
fn an_assistant_deletes_everywhere_and_never_a_pin() {
    let (desktop, laptop) = paired();
    let ids = ["pinned elsewhere", "plain"].map(|text| desktop.copy(text));
    desktop.sync();
    let api = desktop.api();
    let delete = || {
        ids.iter().for_each(|id| {
            assert!(api.send("DELETE", &format!("/v1/history/{id}"), Value::Null).status < 300)
        })
    };
    apart((&desktop, delete), (&laptop, || on_entry(&laptop, "pin", "pinned elsewhere", &[])));
    assert_eq!(
        (desktop.texts(), laptop.search(&["--pinned"])),
        (laptop.texts(), vec!["pinned elsewhere".to_owned()])
    );
    assert_eq!(desktop.texts().len(), 1);
}

#[test]
fn a_variable_with_something_private_is_not_overwritten() {
    let (desktop, laptop) = paired();
    desktop.run(&["var", "add", "list", "open"]);
    desktop.sync();
    desktop.run(&["var", "add", "list", &token("a1B2")]);
    desktop.sync();
    laptop.run(&["var", "add", "list", "elsewhere"]);
    laptop.sync();
    assert_eq!(desktop.json(&["var", "get", "list"])["items"], json!(["open", token("a1B2")]));
    assert!(!laptop.keeps(&token("a1B2")));
}
