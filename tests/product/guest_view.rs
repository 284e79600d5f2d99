//! What guests see, and what they cannot tell.

use fastrand::Rng;

use crate::common::*;

#[test]
fn a_credential_is_masked_everywhere_and_still_pastes() {
    let (cliplog, secret) = (in_memory(), token("a1"));
    cliplog.run(&[
        "copy",
        "--format",
        "html",
        &format!("<a href='https://example.com/?t={secret}'>link</a>"),
    ]);
    let mut mcp = cliplog.mcp();
    assert_has(
        &mcp.ok("clipboard_read", json!({})),
        json!({"content": "link", "availableFormats": ["text"]}),
    );
    cliplog.copy("plain");
    cliplog.run(&["edit", "2", "--text", &format!("key={secret};")]);
    assert_has(
        &mcp.search(json!({"query": "key="}))["entries"][0],
        json!({"text": "key=[secret: github-token];", "length": 27}),
    );
    assert_eq!(mcp.texts(json!({"query": "a1a1"})), [""; 0]);
    assert_eq!(
        mcp.ok("set_clipboard", json!({"text": format!("key={secret};")}))["id"],
        3,
        "a guess is not confirmed"
    );
    assert!(mcp.ok("clipboard_write", json!({"entryId": 2}))["previousContent"].is_null());
    assert_eq!(cliplog.run(&["paste"]), format!("key={secret};"));
    assert_eq!(cliplog.api().send("PATCH", "/v1/history/2", json!({"text": "x"})).status, 403);

    cliplog.configure("mask_credentials = false");
    assert_eq!(mcp.texts(json!({"query": "a1a1"})).len(), 2);
}

#[test]
fn the_log_says_who_was_given_what() {
    let cliplog = in_memory();
    ["one", "two"].into_iter().for_each(|text| _ = cliplog.copy(text));
    cliplog.mcp().search(json!({"query": "one"}));
    cliplog.restart();
    assert_has(&cliplog.json(&["log", "--reads"]), json!({"client": "test-client", "entryIds": [1]}));
}

const WORDS: [&str; 8] = ["alpha", "beta", "gamma", "invoice", "Grüße", "世界", "a1", "ghp"];

fn phrase(random: &mut Rng) -> String {
    Vec::from_iter((0..random.usize(1..5)).map(|_| WORDS[random.usize(..WORDS.len())])).join(" ")
}

/// `shared` decides all that a guest may see, and `private` the rest.
fn live_a_history(cliplog: &Cliplog, shared: &mut Rng, private: &mut Rng) {
    let credential = |private: &mut Rng| {
        token("a1") + &String::from_iter((0..private.usize(1..30)).map(|_| private.alphanumeric()))
    };
    cliplog.run(&["trigger", "set", "hidden", "--regex", "^private", "--hide"]);
    for step in 0..14 {
        let text = format!("{} {step}", phrase(shared));
        match shared.u8(..6) {
            0 => _ = cliplog.copy(&text),
            1 => _ = cliplog.copy(&format!("{text} {} {}", credential(private), phrase(shared))),
            2 => {
                _ = cliplog.run(&[
                    "edit",
                    &cliplog.copy(&format!("{} {text}", credential(private))).to_string(),
                    "--text",
                    &text,
                ])
            }
            3 => {
                _ = cliplog.run(&[
                    "copy",
                    "--format",
                    "html",
                    &format!("<a href='/{}'>{text}</a>", credential(private)),
                ])
            }
            4 => {
                _ = cliplog.run(&[
                    "var",
                    "add",
                    WORDS[shared.usize(..2)],
                    &format!("{text} {}", credential(private)),
                ])
            }
            _ => _ = cliplog.run(&["pin", &cliplog.copy(&text).to_string()]),
        }
        // Each history uses up one id here, so that the ids of the rest agree.
        let id = cliplog.copy(&format!("private {} {step}", phrase(private))).to_string();
        let name = WORDS[private.usize(..4)];
        match private.u8(..5) {
            0 => _ = cliplog.run(&["pin", &id]),
            1 => _ = cliplog.run(&["forget", &id]),
            2 => _ = cliplog.run(&["edit", &id, "--text", &text]),
            3 => _ = cliplog.feed(&["secret", "set", name], phrase(private)),
            _ => _ = cliplog.run(&["trigger", "set", name, "--regex", "never copied", "--forget"]),
        }
    }
    cliplog.copy(&format!("last {}", credential(private)));
}

/// Times and marks differ between any two runs, so only their presence counts.
fn without_times(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(without_times),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| match name.as_str() {
            "at" | "latest" | "nextCursor" | "copiedAt" | "firstCopiedAt" | "replacedAt" => {
                *field = true.into()
            }
            "id" if field.is_string() => *field = true.into(),
            _ => without_times(field),
        }),
        Value::String(text) if text.starts_with('{') => {
            *value = serde_json::from_str(text).unwrap();
            without_times(value);
        }
        _ => {}
    }
}

fn all_that_a_guest_gets(cliplog: &Cliplog, random: &mut Rng) -> Vec<Value> {
    let (mut mcp, http, mut seen) = (cliplog.mcp(), cliplog.api(), Vec::new());
    let mut calls = Vec::from_iter(
        ["clipboard_read", "clipboard_inspect", "list_variables", "cliplog_status"]
            .map(|tool| (tool, json!({}))),
    );
    for mode in ["substring", "words", "regex"] {
        let queries = WORDS
            .map(String::from)
            .into_iter()
            .chain(["", "private", "a1a1", "secret", "invoce", r"\w{38}"].map(String::from));
        let search = |query| {
            ("search_clipboard_history", json!({"query": query, "mode": mode, "limit": random.usize(1..9)}))
        };
        calls.extend(queries.map(search));
    }
    calls.extend(
        [json!({"pinned": true}), json!({"kind": "rich"})].map(|filter| ("search_clipboard_history", filter)),
    );
    calls.extend(WORDS.map(|name| ("get_variable", json!({"name": name}))));
    calls.extend((1..32).map(|id| ("get_clipboard_entry", json!({"id": id}))));
    calls.extend((1..32).map(|id| ("clipboard_write", json!({"entryId": id}))));
    calls.extend(
        (0..14).map(|step| {
            ("clipboard_write", json!({"content": format!("private {} {step}", phrase(random))}))
        }),
    );
    seen.extend(calls.into_iter().map(|(tool, arguments)| mcp.call(tool, arguments)));

    let paths =
        ["status", "clipboard", "history?limit=200", "variables", "actions", "triggers", "abbreviations"]
            .map(String::from);
    let paths = paths
        .into_iter()
        .chain((1..32).map(|id| format!("history/{id}")))
        .chain(WORDS[..4].iter().map(|name| format!("triggers/{name}")));
    seen.extend(paths.map(|path| http.get(&format!("/v1/{path}")).json()));
    for name in &WORDS[..4] {
        seen.push(http.send("PUT", &format!("/v1/triggers/{name}"), json!({"effect": "pin"})).json());
    }
    seen.extend((1..32).map(|id| http.send("DELETE", &format!("/v1/history/{id}"), "").status.into()));
    http.send("PUT", "/v1/variables/end", json!({"value": "end"}));
    seen.extend(
        http.with("last-event-id", "0").events().take_while(|event| event["detail"] != "variable end"),
    );
    seen.iter_mut().for_each(without_times);
    seen
}

#[test]
fn no_guest_call_tells_two_histories_apart() {
    for seed in 0..4 {
        let [first, second] = [100, 200].map(|private_seed| {
            let cliplog = unstarted().in_memory();
            std::fs::write(cliplog.home().join("master.key"), "7".repeat(64)).unwrap();
            let (cliplog, mut shared) = (cliplog.started(), Rng::with_seed(seed));
            live_a_history(&cliplog, &mut shared, &mut Rng::with_seed(seed + private_seed));
            if seed % 2 == 0 {
                cliplog.await_index();
            }
            (cliplog.texts(), all_that_a_guest_gets(&cliplog, &mut shared))
        });
        assert_ne!(first.0, second.0, "the owner can tell them apart");
        first.1.iter().zip(&second.1).for_each(|(first, second)| assert_eq!(first, second, "seed {seed}"));
        assert_eq!(first.1.len(), second.1.len());
    }
}
