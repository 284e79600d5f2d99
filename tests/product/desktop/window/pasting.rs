//! A hotkey, a query, Enter, and it is pasted.

use std::fs;
use std::time::Duration;

use super::desk::*;
use crate::common::*;

const TEXTS: [&str; 4] = ["first: apple", "второй: груша", "third: 東京 plum", "the newest"];

/// As `on_each_desktop`, for a function that keeps its screen.
macro_rules! at_each_desk {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            #[ignore = "needs Xvfb"]
            fn x11() {
                super::$name(cliplog_testbed::Screen::x11());
            }

            #[test]
            #[ignore = "needs sway"]
            fn wayland() {
                super::$name(cliplog_testbed::Screen::sway());
            }
        }
    )*};
}

at_each_desk!(
    the_choice_lands_in_a_field_with_caps_lock_too,
    the_choice_lands_under_a_cyrillic_layout,
    the_queue_fills_a_form,
    closing_changes_nothing,
    a_key_that_is_held_does_not_reach_the_application,
);

fn terminals(desk: &Desk) -> &'static [(&'static str, &'static str)] {
    if desk.screen.is_x11() { &[("xterm", "xterm"), ("stterm", "st-256color")] } else { &[("foot", "foot")] }
}

fn pastes_in_terminals(desk: &mut Desk, query: &str, expected: &str) {
    for (program, class) in terminals(desk) {
        let typed = desk.open_terminal(program, class);
        desk.choose_at_once(query, "enter");
        eventually(program, || fs::read_to_string(&typed).unwrap() == expected);
    }
}

fn the_choice_lands_in_a_field_with_caps_lock_too(screen: Screen) {
    let mut desk = Desk::with(screen, "us", &TEXTS);
    desk.choose_at_once("apple", "enter");
    desk.await_form([TEXTS[0], "", ""]);
    desk.keys.press("tab caps numlock");
    desk.choose_at_once("plum", "enter");
    desk.await_form([TEXTS[0], TEXTS[2], ""]);
    desk.keys.press("tab a");
    desk.await_form([TEXTS[0], TEXTS[2], "A"]);
    pastes_in_terminals(&mut desk, "plum", TEXTS[2]);
}

fn the_choice_lands_under_a_cyrillic_layout(screen: Screen) {
    let mut desk = Desk::with(screen, "ru", &TEXTS);
    desk.choose_at_once("uheif", "ctrl+p enter");
    desk.await_form([TEXTS[1], "", ""]);
    assert_eq!(desk.cliplog.search(&["--pinned"]), [TEXTS[1]]);
    pastes_in_terminals(&mut desk, "dnjhjq", TEXTS[1]);
}

fn the_queue_fills_a_form(screen: Screen) {
    let mut desk = Desk::with(screen, "us", &["before"]);
    desk.choose("", "ctrl+b esc");
    desk.await_focus("form");
    let fields = ["Ada", "1 Example Street", "Grüße"];
    for text in fields {
        let _application = desk.screen.copy_by_tool("UTF8_STRING", text);
        eventually("it joins", || {
            desk.cliplog.objects(&["queue", "list"]).iter().any(|entry| entry["text"] == text)
        });
    }
    let mut filled = [""; 3];
    for (place, text) in fields.into_iter().enumerate() {
        desk.keys.press(QUEUE_HOTKEY);
        filled[place] = text;
        desk.await_form(filled);
        desk.keys.press("tab");
    }
    assert_holds(&desk.cliplog.fails(2, &["queue", "next", "--paste"]), "queue is empty");
    assert_eq!(desk.form(), json!(fields));
}

fn closing_changes_nothing(screen: Screen) {
    let mut desk = Desk::with(screen, "us", &TEXTS);
    let before = desk.cliplog.run(&["export"]);
    for (query, closing) in [("apple", "esc"), ("", "esc"), ("apple", HOTKEY)] {
        desk.open();
        desk.keys.write(query);
        desk.keys.press(closing);
        desk.await_focus("form");
    }
    desk.cliplog.run(&["window"]);
    desk.await_focus("cliplog");
    desk.cliplog.run(&["window"]);
    desk.await_focus("form");

    desk.open();
    if desk.screen.is_x11() {
        eventually("a click on the bare desktop closes it", || {
            desk.mouse("mousemove 1270 1010 click 1");
            desk.screen.focused_application() != "cliplog"
        });
        desk.mouse("search --onlyvisible --class form windowactivate");
    } else {
        desk.screen.tell_sway("[app_id=form] focus");
        eventually("it is gone", || !desk.screen.tell_sway("-t get_tree").contains("\"cliplog\""));
    }
    desk.await_focus("form");
    desk.keys.press("x");
    desk.await_form(["x", "", ""]);
    assert_eq!((desk.cliplog.run(&["export"]), desk.cliplog.run(&["paste"])), (before, TEXTS[3].into()));
}

fn a_key_that_is_held_does_not_reach_the_application(screen: Screen) {
    let mut desk = Desk::with(screen, "us", &TEXTS);
    let longer_than_the_repeat_delay = || std::thread::sleep(Duration::from_millis(1200));
    ["ctrl", "alt", "h"].iter().for_each(|key| desk.keys.set(key, true));
    longer_than_the_repeat_delay();
    ["ctrl", "alt", "h"].iter().for_each(|key| desk.keys.set(key, false));
    desk.await_focus("cliplog");
    desk.keys.write("apple");
    desk.keys.set("enter", true);
    longer_than_the_repeat_delay();
    desk.keys.set("enter", false);
    desk.await_form([TEXTS[0], "", ""]);
}

#[test]
#[ignore = "needs Xvfb"]
fn the_other_keys_and_the_mouse_choose_too() {
    let mut desk = Desk::on_x11(&TEXTS);
    desk.cliplog.run(&["copy", "--format", "html", "<b>rich</b>"]);
    desk.choose("rich", "shift+enter");
    desk.await_form(["rich", "", ""]);
    assert_has(&desk.cliplog.json(&["paste"]), json!({"availableFormats": ["text"]}));
    desk.choose("apple", "ctrl+enter");
    eventually("it is only copied", || desk.cliplog.run(&["paste"]) == TEXTS[0]);
    desk.await_focus("form");
    desk.keys.press("tab");
    desk.choose(":", "ctrl+2");
    desk.await_form(["rich", TEXTS[2], ""]);

    desk.keys.press("tab");
    desk.choose(":", "down");
    eventually("the third row is chosen", || {
        if desk.screen.focused_application() == "cliplog" {
            desk.mouse(
                "getwindowfocus mousemove --window %1 200 175 click --repeat 2 --delay 30 1 sleep 0.5",
            );
        }
        desk.form()[2] != ""
    });
    desk.await_form(["rich", TEXTS[2], TEXTS[1]]);
}

#[test]
#[ignore = "needs Xvfb"]
fn nothing_is_pasted_where_that_is_switched_off_or_the_application_has_gone() {
    let mut desk = Desk::on_x11(&TEXTS);
    desk.cliplog.configure("[window]\npaste = false");
    desk.choose("apple", "enter");
    eventually("it is copied", || desk.cliplog.run(&["paste"]) == TEXTS[0]);
    desk.await_focus("form");

    desk.cliplog.configure("");
    desk.open_terminal("stterm", "st-256color");
    desk.open();
    desk.running.pop();
    desk.keys.write("plum");
    desk.keys.press("enter");
    desk.await_focus("form");
    // Pastes are made in turn, so this returns after the other has given up.
    desk.cliplog.fails(2, &["queue", "next", "--paste"]);
    desk.keys.press("x");
    desk.await_form(["x", "", ""]);
    assert_eq!(desk.cliplog.run(&["paste"]), TEXTS[2]);
}

#[test]
#[ignore = "needs Xvfb"]
fn it_needs_no_window_manager() {
    let mut desk = Desk::on_x11(&TEXTS);
    desk.running.remove(0);
    desk.mouse("search --onlyvisible --class form windowfocus --sync");
    desk.choose_at_once("apple", "enter");
    desk.await_form([TEXTS[0], "", ""]);
}
