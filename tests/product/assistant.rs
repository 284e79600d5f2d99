//! What people ask of an assistant, each in one or two calls.

use image::ImageFormat;

use crate::common::*;

#[test]
fn cells_read_as_a_markdown_table() {
    let cliplog = in_memory();
    cliplog
        .feed(&["copy", "--format", "html"], std::fs::read(in_project("tests/fixtures/calc.html")).unwrap());
    assert_eq!(
        cliplog.mcp().read("markdown").trim(),
        "| name | qty |\n| --- | --- |\n| Grüße \\| x | 3 |\n| pear | 4.5 |"
    );
}

#[test]
fn a_page_from_chromium_reads_without_its_styles() {
    let (cliplog, page) = (in_memory(), std::fs::read(in_project("tests/fixtures/chromium.html")).unwrap());
    cliplog.feed(&["copy", "--format", "html"], page);
    assert_eq!(
        cliplog.mcp().read("markdown").trim(),
        "# Release notes\n\nNow **faster**, *Grüße* and [a link](https://example.com/a?b=1) with `inline()`.\n\n- one\n  - nested\n- two\n\n1. first\n2. second\n\n| k | v |\n| --- | --- |\n| a | 1 |\n\n```\nfn main() {\n    run();\n}\n```\n\nend"
    );
}

#[test]
fn markdown_is_written_rich_and_plain_and_undone() {
    let cliplog = in_memory();
    cliplog.run(&["copy", "--format", "html", "<i>mine</i>"]);
    let mut mcp = cliplog.mcp();
    let written =
        mcp.ok("clipboard_write", json!({"content": "# 1.2\n\n- **faster** search", "format": "markdown"}));
    assert_holds(&mcp.read("html"), "<li><strong>faster</strong> search</li>");
    assert_eq!(mcp.read("text"), "1.2\n\n- faster search");
    mcp.ok("clipboard_write", json!({"entryId": written["previousEntryId"]}));
    assert_eq!([mcp.read("html"), mcp.read("text")], ["<i>mine</i>", "mine"]);
}

#[test]
fn a_4k_jpeg_comes_within_what_clients_take() {
    let cliplog = in_memory();
    cliplog.feed(&["copy", "--format", "image"], noise(3840, 2160, ImageFormat::Jpeg));
    let mut mcp = cliplog.mcp();
    for (tool, arguments) in [("clipboard_read", json!({})), ("get_clipboard_entry", json!({"id": 1}))] {
        let blocks = mcp.call(tool, arguments)["result"]["content"].clone();
        let bytes = from_base64(&blocks[0]["data"]);
        assert!(
            bytes.len() <= 700_000
                && (1000..=2000).contains(&image::load_from_memory(&bytes).unwrap().width())
        );
        assert_holds(blocks[1]["text"].as_str().unwrap(), r#""scaled":true"#);
    }
}

#[test]
fn the_first_error_in_yesterdays_log_is_two_calls_away() {
    let cliplog = in_memory();
    let yesterday = jiff::ZonedDateTime::now().yesterday().unwrap().timestamp();
    let log = "INFO ünïcode is fine\n".repeat(75_000) + "ERROR first\n" + &"ERROR later one\n".repeat(90_000);
    cliplog.feed(
        &["import", "-"],
        lines([json!({"text": log, "copiedAt": yesterday}), json!({"text": "ERROR today"})]),
    );
    let mut mcp = cliplog.mcp();
    let found = &mcp.search(json!({"query": "ERROR", "since": "2d", "until": "12h"}))["entries"][0];
    let window = mcp.ok("get_clipboard_entry", json!({"id": found["id"], "offset": found["textOffset"]}));
    assert_holds(window["text"].as_str().unwrap(), "fine\nERROR first\nERROR later");
}

#[test]
fn waiting_collects_every_copy() {
    let cliplog = in_memory();
    cliplog.copy("before");
    let (mut mcp, links) =
        (cliplog.mcp(), [1, 2, 3, 4, 5].map(|number| format!("https://example.com/{number}")));
    let page = mcp.search(json!({"waitSeconds": 0.1}));
    let (mut collected, mut mark) = (ids(&page), page["latest"].clone());
    std::thread::scope(|scope| {
        scope.spawn(|| links.iter().for_each(|link| _ = cliplog.copy(link)));
        while collected.len() < 5 {
            let page = mcp.search(json!({"waitSeconds": 50, "after": mark}));
            assert!(!ids(&page).is_empty());
            collected.extend(ids(&page).into_iter().rev());
            mark = page["latest"].clone();
        }
    });
    assert_eq!(collected, [2, 3, 4, 5, 6]);
}

#[test]
fn a_cancelled_wait_frees_its_place() {
    let cliplog = in_memory();
    let (mut mcp, mut other) = (cliplog.mcp(), cliplog.mcp());
    let wait = json!({"name": "search_clipboard_history", "arguments": {"waitSeconds": 50}});
    let mut is_refused =
        || other.call("search_clipboard_history", json!({"waitSeconds": 0.01}))["result"]["isError"] == true;
    let mut calls = Vec::from_iter((0..80).map(|_| mcp.begin("tools/call", wait.clone())));
    eventually("every place is taken", || {
        // The probe itself may have held the last place while the others came.
        calls.push(mcp.begin("tools/call", wait.clone()));
        is_refused()
    });
    calls.iter().for_each(|id| {
        mcp.send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}))
    });
    eventually("a place is free", || !is_refused());
}

#[test]
fn misspelled_words_find_the_sql_from_tuesday() {
    let cliplog = in_memory();
    let history =
        [("SELECT * FROM invoices", 10), ("SELECT * FROM users", 10), ("select total from Invoices", 12)];
    cliplog.feed(
        &["import", "-"],
        lines(
            history.map(|(text, day)| json!({"text": text, "copiedAt": format!("2020-03-{day}T12:00:00Z")})),
        ),
    );
    let arguments =
        json!({"query": "invoces select", "mode": "words", "since": "2020-03-10", "until": "2020-03-10"});
    assert_eq!(cliplog.mcp().texts(arguments), ["SELECT * FROM invoices"]);
}

#[test]
fn a_bomb_and_deep_html_are_refused_while_recording_goes_on() {
    let cliplog = in_memory();
    // A PNG's header, and the start of its data, for 30,000 by 30,000 pixels.
    let bomb = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0u0\0\0u0\x08\0\0\0\0CL\xa7f\0\0\0\x01IDATx";
    let mut mcp = cliplog.mcp();
    mcp.fails("content_too_large", "clipboard_write", json!({"content": base64(bomb), "format": "image"}));
    cliplog.feed(&["copy", "--format", "html"], "<div>".repeat(400_000) + "deep");
    assert_holds(&mcp.call("clipboard_read", json!({"format": "markdown"})).to_string(), "nested more than");
    assert_eq!(cliplog.copy("goes on"), 2);
    #[cfg(target_os = "linux")]
    assert!(cliplog.process_figure("VmHWM") < 200 << 10);
}
