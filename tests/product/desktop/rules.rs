//! Rules on copies that applications make.

use crate::common::*;

on_each_desktop!(
    a_link_loses_its_tracking,
    an_abbreviation_expands,
    a_card_number_is_never_stored,
    rules_do_not_loop,
    an_output_that_a_manager_changes_sets_off_no_loop
);

fn await_paste(screen: &Screen, text: &str) {
    eventually(text, || screen.paste_text().is_some_and(|pasted| pasted == text));
}

fn a_link_loses_its_tracking(screen: &mut Screen) {
    let cliplog = on(screen);
    cliplog.run(&["action", "set", "clean", "strip-tracking"]);
    cliplog.run(&["trigger", "set", "links", "--kind", "url", "--run", "clean"]);
    let _tool = screen.copy_by_tool("UTF8_STRING", "https://example.com/a?utm_source=x&id=7");
    await_paste(screen, "https://example.com/a?id=7");
    let entry = cliplog.mcp().ok("get_clipboard_entry", json!({"id": 1}));
    assert_has(&entry, json!({"text": "https://example.com/a?id=7", "current": true}));
    assert_eq!(entry["earlierValues"][0]["text"], "https://example.com/a?utm_source=x&id=7");
}

fn an_abbreviation_expands(screen: &mut Screen) {
    let cliplog = on(screen);
    cliplog.run(&["var", "set", "town", "Lund"]);
    cliplog.run(&["abbreviation", "set", ";addr", "1 Main Street, {{var.town}}"]);
    let _tool = screen.copy_by_tool("UTF8_STRING", ";addr");
    await_paste(screen, "1 Main Street, Lund");
}

fn a_card_number_is_never_stored(screen: &mut Screen) {
    let cliplog = on(screen);
    cliplog.run(&["trigger", "set", "cards", "--regex", r"\b(\d{4} ?){4}\b", "--forget"]);
    let _tool = screen.copy_by_tool("UTF8_STRING", "4111 1111 1111 1111");
    await_paste(screen, "4111 1111 1111 1111");
    cliplog.mcp().fails("content_withheld", "clipboard_read", json!({}));
    assert!(cliplog.status()["entries"] == 0 && !cliplog.keeps("4111 1111"));
}

fn rules_do_not_loop(screen: &mut Screen) {
    let cliplog = on(screen);
    for (from, to) in [("ping", "pong"), ("pong", "ping")] {
        cliplog.run(&["action", "set", from, "replace", from, to]);
        cliplog.run(&["trigger", "set", from, "--regex", from, "--run", from]);
    }
    let _tool = screen.copy_by_tool("UTF8_STRING", "ping");
    await_paste(screen, "pong");
    let manager = screen.copy("pong");
    assert_eq!(cliplog.texts(), ["pong"]);
    assert!(manager.is_owner());
    assert_eq!(cliplog.json(&["show", "1"])["earlierValues"].as_array().unwrap().len(), 1);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_copy_forgotten_for_its_application_is_withheld_when_it_comes_back() {
    let screen = Screen::x11();
    let cliplog = on(&screen);
    cliplog.run(&["trigger", "set", "chat", "--app", "Scripted", "--forget"]);
    let (_application, mut mcp) = (screen.copy("between us"), cliplog.mcp());
    mcp.fails("content_withheld", "clipboard_read", json!({}));
    let _manager = screen.copy_by_tool("UTF8_STRING", "between us");
    mcp.fails("content_withheld", "clipboard_read", json!({}));
    assert!(!cliplog.keeps("between us"));
}

fn encoding_every_copy(screen: &Screen, steps: &[&str]) -> Cliplog {
    let cliplog = on(screen);
    cliplog.run(&[&["action", "set", "encode"], steps].concat());
    cliplog.run(&["trigger", "set", "all", "--run", "encode"]);
    cliplog
}

fn an_output_that_a_manager_changes_sets_off_no_loop(screen: &mut Screen) {
    let cliplog = encoding_every_copy(screen, &["template", "→ é {{clipboard}}"]);
    let _application = screen.copy("a");
    await_paste(screen, "→ é a");
    let manager = screen.offer([offer("STRING", b"? \xE9 a")]);
    assert_eq!(cliplog.texts(), ["? é a", "→ é a"]);
    assert!(manager.is_owner());

    let _application = screen.copy("b");
    await_paste(screen, "→ é b");
    cliplog.run(&["copy", "--id", "1"]);
    std::thread::sleep(std::time::Duration::from_millis(600));
    let manager = screen.copy("→ é a");
    assert_eq!(cliplog.texts(), ["→ é a", "→ é b", "? é a"]);
    assert!(manager.is_owner());
}

#[test]
#[ignore = "needs Xvfb and xclipboard"]
fn a_rewriting_trigger_and_xclipboard_do_not_feed_each_other() {
    let screen = Screen::x11();
    // It refuses to start beside another manager.
    let _manager = Process::spawn(screen.command("xclipboard").stderr(std::process::Stdio::null()));
    let application = screen.application();
    eventually("it takes copies over", || {
        application.copy([offer("UTF8_STRING", "x")]);
        std::thread::sleep(std::time::Duration::from_millis(200));
        !application.is_owner()
    });
    let cliplog = encoding_every_copy(&screen, &["url-encode"]);
    for (text, encoded) in [("a b%", "a%20b%25"), ("c/d", "c%2Fd")] {
        application.copy([offer("UTF8_STRING", text), offer("STRING", text)]);
        eventually("the rule has run", || cliplog.texts().first().is_some_and(|newest| newest == encoded));
        std::thread::sleep(std::time::Duration::from_secs(1));
        assert_eq!(cliplog.texts()[0], encoded);
        assert_eq!(screen.paste("STRING").unwrap(), encoded.as_bytes());
    }
    assert!(cliplog.objects(&["log"]).len() < 20);
}
