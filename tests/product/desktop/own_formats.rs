//! An application's own formats.

use std::thread::sleep;
use std::time::Duration;

use crate::common::*;

on_each_desktop!(
    they_come_back_and_no_guest_reads_them,
    the_last_copy_decides_what_an_entry_has,
    they_are_kept_within_their_limits,
    a_type_that_froze_its_application_is_not_asked_for_again,
    a_withheld_or_paused_copy_is_asked_for_none,
);

const OWN: &str = "application/x-cells;name=\"A B\"";

fn cells(formula: &str) -> [Offer; 2] {
    [offer(OWN, formula), offer("UTF8_STRING", "42")]
}

fn restored(cliplog: &Cliplog, screen: &Screen) -> Option<Vec<u8>> {
    cliplog.copy("something else");
    cliplog.run(&["copy", "--id", "1"]);
    screen.types().contains(&OWN.into()).then(|| screen.paste(OWN).unwrap())
}

fn they_come_back_and_no_guest_reads_them(screen: &mut Screen) {
    let cliplog = on(screen);
    let others = ["DELETE", "image/bmp", "application/x-qt-image"].map(|name| offer(name, "x"));
    let application = screen.offer([&others[..], &cells("=6*7")].concat());
    let mut mcp = cliplog.mcp();
    mcp.ok("set_clipboard", json!({"text": "displaces it"}));
    assert_eq!(application.requests(), ["UTF8_STRING", OWN]);
    mcp.ok("clipboard_write", json!({"entryId": 1}));
    assert_eq!(screen.paste(OWN).unwrap(), b"=6*7");
    assert!(!screen.types().contains(&"DELETE".into()));
    assert_eq!(mcp.ok("get_clipboard_entry", json!({"id": 1}))["formats"].as_array().unwrap().len(), 1);
    assert!(
        mcp.ok("clipboard_inspect", json!({}))["rawTypes"]
            .as_array()
            .unwrap()
            .contains(&json!({"type": OWN}))
    );

    let export = cliplog.run(&["export"]);
    cliplog.run(&["forget", "1"]);
    assert!(!cliplog.keeps(&base64(b"=6*7")) && screen.types().is_empty());
    cliplog.run(&["verify"]);
    cliplog.feed(&["import", "-"], export);
    cliplog.run(&["copy", "--id", "3"]);
    assert_eq!(screen.paste(OWN).unwrap(), b"=6*7");
}

fn the_last_copy_decides_what_an_entry_has(screen: &mut Screen) {
    let (cliplog, application) = (on(screen), screen.application());
    for formula in ["=6*7", "=84/2"] {
        application.copy(cells(formula));
        assert_eq!(restored(&cliplog, screen).unwrap(), formula.as_bytes());
    }
    application.copy([offer("UTF8_STRING", "42"), offer("application/x-manager", "1")]);
    assert_eq!(restored(&cliplog, screen).unwrap(), b"=84/2", "another manager's echo changes nothing");
    cliplog.copy("something else");
    application.copy([offer("UTF8_STRING", "42")]);
    assert_eq!(restored(&cliplog, screen), None);
    assert_eq!(cliplog.texts().len(), 2);

    cliplog.copy("something else");
    application.copy(cells("=6*7"));
    assert!(restored(&cliplog, screen).is_some());
    cliplog.run(&["action", "set", "bare", "plain"]);
    cliplog.run(&["run", "bare", "1"]);
    assert!(!screen.types().contains(&OWN.into()));
    cliplog.run(&["pin", "1"]);
    cliplog.copy("something else");
    application.copy([offer("UTF8_STRING", "42")]);
    assert!(restored(&cliplog, screen).is_some(), "a pin keeps them");
    cliplog.copy("something else");
    application.copy(cells("=21*2"));
    assert_eq!(restored(&cliplog, screen).unwrap(), b"=6*7", "a pin takes no others");
    cliplog.run(&["edit", "1", "--text", "43"]);
    assert_eq!(restored(&cliplog, screen), None, "an edit would be undone by them");
}

fn they_are_kept_within_their_limits(screen: &mut Screen) {
    let cliplog = on(screen);
    let large = [offer("x/fits", vec![1; 5 << 20]), offer("x/too-much", vec![2; 4 << 20])];
    let many = (0..40).map(|number| offer(&format!("x/{number}"), "x"));
    let _application =
        screen.offer(Vec::from_iter(large.into_iter().chain(many).chain([offer("UTF8_STRING", "t")])));
    let kept = || serde_json::from_str::<Value>(&cliplog.run(&["export"])).unwrap()["appFormats"].take();
    eventually("they are recorded", || kept().is_array());
    let kept = Vec::from_iter(kept().as_array().unwrap().iter().map(|format| format["type"].clone()));
    assert_eq!((kept.len(), &kept[0], &kept[1]), (31, &json!("x/fits"), &json!("x/0")));
}

fn a_type_that_froze_its_application_is_not_asked_for_again(screen: &mut Screen) {
    let cliplog = on(screen);
    let offers = |text| [offer(OWN, text), offer("x/slow", "").taking(600), offer("UTF8_STRING", text)];
    let _frozen = screen.offer(offers("first"));
    eventually("the quick one is kept", || cliplog.run(&["export"]).contains("appFormats"));
    assert_eq!(cliplog.mcp().read("text"), "first");
    let application = screen.offer(offers("second"));
    cliplog.copy("third");
    assert_eq!(application.requests(), ["UTF8_STRING", OWN]);
}

fn a_withheld_or_paused_copy_is_asked_for_none(screen: &mut Screen) {
    let (cliplog, application) = (on(screen), screen.application());
    application.copy([&cells("=1")[..], &[offer("x-kde-passwordManagerHint", "secret")]].concat());
    cliplog.run(&["trigger", "set", "burn", "--regex", "^burn", "--forget"]);
    assert!(cliplog.texts().is_empty());
    application.copy([offer(OWN, "=1"), offer("UTF8_STRING", "burn")]);
    assert!(cliplog.texts().is_empty());
    cliplog.run(&["pause"]);
    application.copy([offer(OWN, "=1"), offer("UTF8_STRING", "paused")]);
    sleep(Duration::from_millis(300));
    assert!(!application.requests().contains(&OWN.into()));
}

#[test]
#[ignore = "needs Xvfb"]
fn on_x11_they_outlive_the_application_and_a_restart() {
    let screen = Screen::x11();
    let cliplog = on(&screen);
    let application = screen.offer(cells("=6*7"));
    eventually("they are recorded", || cliplog.run(&["export"]).contains("appFormats"));
    drop(application);
    eventually("they paste", || screen.paste(OWN).is_some_and(|bytes| bytes == b"=6*7"));
    cliplog.restart();
    eventually("they paste again", || screen.paste(OWN).is_some_and(|bytes| bytes == b"=6*7"));
}
