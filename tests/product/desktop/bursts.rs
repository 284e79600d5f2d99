//! Copies that follow each other faster than they are taken in.

use std::thread::sleep;
use std::time::Duration;

use crate::common::*;

#[test]
#[ignore = "needs Xvfb"]
fn a_burst_keeps_its_order_and_no_marked_copy() {
    let screen = Screen::x11();
    let cliplog = on(&screen);
    let (application, mut mcp) = (screen.application(), cliplog.mcp());
    let mut random = fastrand::Rng::with_seed(1);
    std::thread::scope(|scope| {
        let copying = scope.spawn(|| {
            for number in 1000..1600 {
                match random.u8(..20) {
                    0 => application.copy([
                        offer("UTF8_STRING", format!("marked {number}")),
                        offer("x-kde-passwordManagerHint", "secret"),
                    ]),
                    1 => application.copy([]),
                    _ => application.copy([offer("UTF8_STRING", format!("open {number}"))]),
                }
                sleep(Duration::from_micros(random.u64(..4000)));
            }
        });
        while !copying.is_finished() {
            assert!(!mcp.call("clipboard_read", json!({})).to_string().contains("marked "));
        }
    });
    // What follows a password that could not be read is withheld for half a second.
    sleep(Duration::from_secs(1));
    application.copy([offer("UTF8_STRING", "open 9999")]);
    eventually("the last is recorded", || cliplog.texts().first().is_some_and(|text| text == "open 9999"));
    let texts = cliplog.search(&["-n", "1000"]);
    assert!(texts.len() > 10 && texts.is_sorted_by(|newer, older| newer > older), "{texts:?}");
    assert!(!cliplog.keeps("marked 1"));
}

#[test]
#[ignore = "needs Xvfb"]
fn copies_made_while_capture_is_busy_are_kept() {
    let screen = Screen::x11();
    let cliplog = on(&screen);
    let application = screen.application();
    // Looking for credentials in this keeps capture busy while the others come.
    let long = "password: ".repeat(400_000);
    let asked_for_text = || application.requests().len();
    let mut was_overtaken = false;
    for round in 0..20 {
        let texts = [format!("{round}{long}"), format!("a{round}"), format!("b{round}"), format!("c{round}")];
        let before = asked_for_text();
        application.copy([offer("UTF8_STRING", &texts[0])]);
        eventually("the long one is fetched", || application.sent_in_chunks() > round);
        for text in &texts[1..] {
            application.copy([offer("UTF8_STRING", text)]);
            sleep(Duration::from_millis(50));
        }
        eventually("the last is recorded", || cliplog.search(&["-n", "1"]) == texts[3..]);
        was_overtaken =
            asked_for_text() == before + 4 && cliplog.search(&["-n", "4"]).iter().rev().eq(&texts);
        if was_overtaken {
            break;
        }
    }
    assert!(was_overtaken, "no round kept all four");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_read_looks_at_the_markers_before_it_gives_a_text_that_came_with_them() {
    let screen = Screen::x11();
    let cliplog = on(&screen);
    let (application, mut mcp) = (screen.copy("open"), cliplog.mcp());
    assert_eq!(mcp.read("text"), "open");
    application.change_unannounced([offer("UTF8_STRING", "changed")]);
    assert_eq!(mcp.read("text"), "changed");
    application
        .change_unannounced([offer("UTF8_STRING", "hunter2"), offer("x-kde-passwordManagerHint", "secret")]);
    mcp.fails("content_withheld", "clipboard_read", json!({}));
}

#[test]
#[ignore = "needs Xvfb"]
fn the_copy_after_a_backlog_is_kept_and_an_ignored_application_that_has_left_is_not() {
    let screen = Screen::x11();
    let long = "password: ".repeat(400_000);
    for config in ["", "ignored_apps = ['scripted']"] {
        let cliplog = unstarted().configured(config).on(&screen).started();
        let application = screen.application();
        for text in [&long, "second of the burst"] {
            application.copy([offer("UTF8_STRING", text)]);
            sleep(Duration::from_millis(40));
        }
        drop(application);
        sleep(Duration::from_millis(if config.is_empty() { 0 } else { 1000 }));
        let _tool = screen.copy_by_tool("UTF8_STRING", "from another");
        eventually("it is recorded", || cliplog.search(&["-n", "1"]) == ["from another"]);
        assert!(config.is_empty() || !cliplog.keeps("second of the burst"));
    }
}
