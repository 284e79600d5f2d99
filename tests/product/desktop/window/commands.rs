//! What the window's keys do to entries, and what it shows of them.

use std::time::Duration;

use super::desk::*;
use crate::common::*;

/// Its window is read as a screen reader reads it.
pub fn desk_with_reader(bus: &Bus) -> Desk {
    let mut desk = Desk::without_window(Screen::x11().with_bus(bus), "us");
    desk.running.push(ScreenReader::start_service(&desk.screen));
    desk.cliplog.run(&["window", "--hidden"]);
    desk.open_form();
    desk
}

#[test]
#[ignore = "needs Xvfb"]
fn entries_are_named_ordered_edited_hidden_merged_and_run() {
    let mut desk = Desk::on_x11(&["one", "two", "three"]);
    desk.cliplog.run(&["action", "set", "up", "upper"]);
    desk.choose("one", "ctrl+p ctrl+u");
    desk.keys.press("ctrl+n");
    desk.keys.write("Last");
    desk.keys.press("enter ctrl+s down ctrl+up ctrl+e end");
    desk.keys.write("!");
    desk.keys.press("ctrl+enter ctrl+s down ctrl+o esc");
    desk.await_focus("form");
    eventually("all is done", || desk.cliplog.json(&["show", "2"])["hidden"] == true);
    assert_eq!(desk.cliplog.run(&["search", "--menu"]), "3  Last: three!\n1  one\n2  two\n");

    desk.choose("", "ctrl+s tab tab enter");
    desk.await_form(["three!\none", "", ""]);
    desk.keys.press("tab");
    desk.choose("last", "ctrl+k pagedown down enter");
    desk.await_form(["three!\none", "THREE!", ""]);
    desk.keys.press("tab");
    // Typing narrows the menu, and a letter that no command has is ignored.
    desk.choose("two", "ctrl+k r u x n enter");
    desk.await_form(["three!\none", "THREE!", "TWO"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn forgetting_can_be_taken_back_until_it_is_final() {
    let mut desk = Desk::on_x11(&["kept", "taken back", "forgotten", "at the end"]);
    desk.choose("taken", "ctrl+d esc");
    desk.await_focus("form");
    desk.choose("forgotten", "ctrl+z ctrl+d esc");
    eventually("it is final", || desk.cliplog.texts().len() < 4);
    assert_eq!(desk.cliplog.texts(), ["at the end", "taken back", "kept"]);

    desk.choose("", "up");
    ["ctrl", "d"].iter().for_each(|key| desk.keys.set(key, true));
    std::thread::sleep(Duration::from_millis(1200));
    ["d", "ctrl"].iter().for_each(|key| desk.keys.set(key, false));
    desk.keys.press("esc");
    desk.await_focus("form");
    signal(window_pid(&desk.cliplog), rustix::process::Signal::TERM);
    eventually("an ending window finishes it", || desk.cliplog.texts() == ["taken back", "kept"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_slip_loses_nothing() {
    let mut desk = Desk::on_x11(&["hidden", "invoice", "inventory", "again", "snippet"]);
    desk.cliplog.run(&["hide", "1"]);
    desk.cliplog.run(&["pin", "5", "--name", "kept"]);
    desk.choose("", "ctrl+p down ctrl+d down down up up tab tab ctrl+o ctrl+u");
    desk.keys.write("inv");
    desk.keys.press("up up tab");
    desk.keys.write("oice");
    desk.keys.press("enter");
    desk.await_form(["invoice", "", ""]);
    let hidden = [1, 2, 3].map(|id| desk.cliplog.json(&["show", &id.to_string()])["hidden"] == true);
    assert_eq!(hidden, [true; 3]);
    desk.cliplog.copy("again");
    desk.cliplog.run(&["window", "--quit"]);
    assert_eq!(desk.cliplog.texts().len(), 5);
    assert_has(&desk.cliplog.json(&["show", "5"]), json!({"name": "kept"}));
}

#[test]
#[ignore = "needs Xvfb"]
fn keys_wait_for_a_slow_daemon_and_escape_does_not() {
    use rustix::process::Signal;
    let mut desk = Desk::on_x11(&["apple", "newest"]);
    let daemon = desk.cliplog.pid();
    signal(daemon, Signal::STOP);
    desk.choose("new", "enter esc");
    desk.await_focus("form");
    desk.choose("apple", "enter");
    std::thread::sleep(Duration::from_secs(1));
    signal(daemon, Signal::CONT);
    desk.await_form(["apple", "", ""]);
}

#[test]
#[ignore = "needs Xvfb and at-spi"]
fn a_screen_reader_hears_the_rows_as_they_change_and_no_credential() {
    let bus = Bus::start();
    let mut desk = desk_with_reader(&bus);
    let Desk { keys, cliplog, screen, .. } = &mut desk;
    let reader = ScreenReader::on(screen);
    keys.press(HOTKEY);
    assert_holds(&reader.reads("Nothing copied yet"), "entry: Search what you copied");

    let long = format!("{}\n{}", "word ".repeat(1000), token("c3"));
    let entries = [
        json!({"text": "private", "hidden": true, "app": "mail"}),
        json!({"text": long}),
        json!({"text": token("a1")}),
    ];
    cliplog.feed(&["import", "-"], lines(entries));
    let read = reader.reads("list item: [secret: github-token], just now [focused] [selected]");
    assert_holds(&read, "list item: private, Hidden, mail, just now");
    assert!(!read.contains("a1a1"));
    keys.write("c3c3");
    assert!(!reader.reads("= c3c3").contains("c3c3c3"));
    keys.press("ctrl+e");
    reader.reads("It holds a credential");
    keys.press("ctrl+r");
    reader.reads("c3c3c3");
    keys.press("esc");
    eventually("it is closed", || screen.focused_application() == "form");
    keys.press(HOTKEY);
    assert!(!reader.reads("list item: [secret").contains("a1a1"));

    keys.write("privtae");
    assert_holds(&reader.reads("found by words"), "list item: private");
    cliplog.run(&["stop"]);
    assert!(!reader.reads("cliplog is not running").contains("list item"));
    keys.press("enter");
    reader.reads("list item: private");

    cliplog.mcp().search(json!({"query": "word"}));
    keys.press("ctrl+, pagedown enter");
    assert_holds(&reader.reads(" read search results"), "word word");
}

#[test]
#[ignore = "needs Xvfb"]
fn it_survives_any_entry() {
    let mut desk = Desk::on_x11(&[]);
    let signs = [
        "a",
        " ",
        "\n",
        "\r\n",
        "\t",
        "\0",
        "é",
        "\u{301}",
        "م",
        "ש",
        "語",
        "🙂",
        "\u{200d}",
        "\u{fe0f}",
        "\u{202e}",
        "ส",
        "\u{ad}",
        "İ",
        "\u{10ffff}",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = |length| String::from_iter((0..length).map(|_| signs[random.usize(..signs.len())]));
    let mut entries =
        Vec::from_iter((1..40).map(|length| json!({"text": text(length * length), "app": text(3)})));
    entries.extend(
        ["\n".repeat(300_000), "\u{301}".repeat(50_000), "m".repeat(3 << 20)]
            .map(|text| json!({"text": text})),
    );
    entries.push(json!({"representations": [{"encoding": "png", "base64": base64(b"no image")}]}));
    entries.push(image_line(9000, "a"));
    desk.cliplog.feed(&["import", "-"], lines(entries));
    desk.cliplog.copy("the end");
    desk.open();
    for query in ["", "a"] {
        desk.keys.write(query);
        for _ in 0..45 {
            desk.keys.press("down shift+pagedown");
            // A command waits its turn behind the keys, and so behind a frame.
            desk.cliplog.run(&["window", "--hidden"]);
        }
    }
    desk.keys.press("ctrl+u ctrl+f ctrl+f");
    desk.keys.write("(e n");
    desk.keys.press("backspace backspace");
    desk.keys.write("nd)$");
    desk.keys.press("enter");
    desk.await_form(["the end", "", ""]);
    assert!(!std::fs::read_to_string(desk.cliplog.home().join("window.log")).unwrap().contains("a fault"));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_description_is_sought_by_meaning() {
    let mut desk = Desk::on_x11(&["unpack --all", "other"]);
    desk.choose("that command for unpacking", "enter");
    desk.await_form(["unpack --all", "", ""]);
}
