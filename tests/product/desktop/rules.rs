//! Rules on copies that applications make.

use crate::common::*;

on_each_desktop!(
    a_link_loses_its_tracking,
    an_abbreviation_expands,
    a_card_number_is_never_stored,
    rules_do_not_loop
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
