//! `clipboard_read`, `clipboard_write` and `clipboard_inspect`.

use image::ImageFormat;

use crate::common::*;

#[test]
fn slices_join_to_the_exact_value() {
    let (cliplog, text) = (in_memory(), "aé世🙂".repeat(5));
    let mut mcp = cliplog.mcp();
    cliplog.copy(&text);
    for limit in [4, 5, 7] {
        let (mut joined, mut offset) = (String::new(), json!(0));
        while !offset.is_null() {
            let slice = mcp.ok("clipboard_read", json!({"offset": offset, "limit": limit}));
            joined.push_str(slice["content"].as_str().unwrap());
            offset = slice["nextOffset"].clone();
            assert_has(&slice, json!({"complete": offset.is_null(), "totalByteSize": 50}));
        }
        assert_eq!(joined, text);
    }
    assert_eq!(mcp.ok("clipboard_read", json!({"offset": 2, "limit": 4}))["content"], "世");
    assert_has(&mcp.ok("clipboard_read", json!({"offset": 999})), json!({"content": "", "complete": true}));
}

#[test]
fn limits_are_inclusive() {
    let cliplog = in_memory();
    let mut mcp = cliplog.mcp();
    cliplog.copy(&"x".repeat(524_288));
    assert_eq!(mcp.read("text").len(), 524_288);
    cliplog.copy(&"x".repeat(524_289));
    let refusal = mcp.fails("content_too_large", "clipboard_read", json!({}));
    assert_has(&refusal, json!({"bytes": 524_289, "limit": 524_288, "format": "text"}));
    assert_eq!(mcp.ok("clipboard_read", json!({"limit": 9_000_000}))["nextOffset"], 524_288);

    let controls = "\u{1}".repeat(1 << 20);
    assert_has(
        &mcp.ok("clipboard_write", json!({"content": controls})),
        json!({"byteSize": 1 << 20, "previousContent": null}),
    );
    assert_eq!(
        mcp.fails("content_too_large", "clipboard_write", json!({"content": controls + "x"}))["limit"],
        1 << 20
    );
}

#[test]
fn an_interrupted_read_is_finished_from_the_history() {
    let cliplog = in_memory();
    let mut mcp = cliplog.mcp();
    cliplog.copy("the first value");
    let id = mcp.ok("clipboard_read", json!({"limit": 4}))["representationId"].clone();
    assert_eq!(mcp.ok("get_clipboard_entry", json!({"id": 1}))["formats"][0]["representationId"], id);
    cliplog.copy("another");
    let refusal =
        mcp.fails("representation_changed", "clipboard_read", json!({"offset": 4, "representationId": id}));
    assert_holds(refusal["recovery"]["hint"].as_str().unwrap(), "fromHistory");
    cliplog.run(&["edit", "1", "--text", "edited"]);
    cliplog.await_index();
    let rest = mcp.ok("clipboard_read", json!({"offset": 4, "representationId": id, "fromHistory": true}));
    assert_eq!(rest["content"], "first value");
    mcp.fails("not_found", "clipboard_read", json!({"representationId": "00", "fromHistory": true}));
}

#[test]
fn wrong_arguments_are_results() {
    let cliplog = in_memory();
    let mut mcp = cliplog.mcp();
    assert_eq!(mcp.fails("format_unavailable", "clipboard_read", json!({}))["requestedFormat"], "auto");
    for arguments in
        [json!({"limit": 3}), json!({"offset": -1}), json!({"format": "gif"}), json!({"other": 1})]
    {
        assert!(mcp.fails("invalid_arguments", "clipboard_read", arguments)["issues"].is_array());
    }
    let image = json!({"content": base64(b"no image"), "format": "image"});
    for arguments in [
        json!({}),
        json!({"content": ""}),
        json!({"content": "a", "clear": true}),
        json!({"content": 1}),
        image,
    ] {
        mcp.fails("invalid_arguments", "clipboard_write", arguments);
    }
    mcp.fails("not_found", "clipboard_write", json!({"entryId": 7}));
    assert_eq!(mcp.ok("clipboard_write", json!({"content": "", "clear": true}))["cleared"], true);
}

#[test]
fn an_image_is_a_block_and_its_slices_are_exact() {
    let cliplog = in_memory();
    let mut mcp = cliplog.mcp();
    mcp.ok("clipboard_write", json!({"content": base64(&png()), "format": "image"}));
    let result = &mcp.call("clipboard_read", json!({}))["result"];
    assert!(result["structuredContent"].is_null() && from_base64(&result["content"][0]["data"]) == png());
    assert_has(
        &mcp.ok("clipboard_read", json!({})),
        json!({"format": "image", "width": 8, "height": 6, "scaled": null}),
    );
    assert_eq!(
        from_base64(&mcp.ok("clipboard_read", json!({"offset": 5, "limit": 7}))["content"]),
        png()[5..12]
    );

    let mut live = Mcp::connect(&mut cliplog.command(&["mcp", "--tools", "live"]));
    assert_eq!(
        from_base64(&live.call("clipboard_read", json!({}))["result"]["structuredContent"]["content"]),
        png()
    );
    cliplog.feed(&["copy", "--format", "image"], noise(1400, 1400, ImageFormat::Png));
    assert_eq!(live.fails("content_too_large", "clipboard_read", json!({}))["limit"], 5 << 20);
    assert_eq!(live.ok("clipboard_read", json!({"offset": 0}))["byteSize"], 3 << 20);
}

#[test]
fn the_live_toolset_reaches_no_history() {
    let cliplog = in_memory();
    let mut live = Mcp::connect(&mut cliplog.command(&["mcp", "--tools", "live"]));
    cliplog.copy("earlier");
    let id = live.ok("clipboard_read", json!({}))["representationId"].clone();
    let written = live.ok("clipboard_write", json!({"content": "later"}));
    assert_eq!(written, json!({"format": "text", "byteSize": 5, "previousContent": "earlier"}));
    live.fails("invalid_arguments", "clipboard_write", json!({"entryId": 1}));
    live.fails("invalid_arguments", "clipboard_read", json!({"representationId": id, "fromHistory": true}));
}
