//! What guests see.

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
