//! The resident process: its start, its end, and its rest.

use std::fs;
use std::time::Duration;

use super::desk::*;
use crate::common::*;

fn is_alive(pid: u32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

/// How often its threads have been woken.
fn wakings(pid: u32) -> u64 {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap();
    let statuses = threads.filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("status")).ok());
    let count = |status: String| -> Option<u64> {
        status.lines().find_map(|line| line.strip_prefix("voluntary_ctxt_switches:"))?.trim().parse().ok()
    };
    statuses.filter_map(count).sum()
}

#[test]
fn with_no_display_only_the_window_is_refused() {
    let cliplog = in_memory();
    assert_holds(&cliplog.fails(2, &["window"]), "no display");
    let cliplog = cliplog.with("DISPLAY", ":64999");
    assert_holds(&cliplog.fails(2, &["window"]), "cannot open the display");
    cliplog.copy("all else works");

    let libraries = String::from_utf8(output_of(cliplog.beside("ldd").arg(PROGRAM), b"").stdout).unwrap();
    assert_holds(&libraries, "libc.so");
    assert!(
        ["X11", "xcb", "wayland", "fontconfig", "xkb"].iter().all(|name| !libraries.contains(name)),
        "{libraries}"
    );
}

#[test]
#[ignore = "needs Xvfb"]
fn hidden_it_hears_no_key_and_never_wakes() {
    let mut desk = Desk::on_x11(&["an entry"]);
    let pid = window_pid(&desk.cliplog);
    for has_shown in [false, true] {
        if has_shown {
            desk.choose("", "enter");
            eventually("it is pasted", || desk.form()[0].as_str().unwrap().ends_with("an entry"));
        }
        eventually("it sleeps through keys and the mouse", || {
            let before = wakings(pid);
            desk.keys.press("a backspace");
            desk.mouse("mousemove_relative 3 3");
            std::thread::sleep(Duration::from_millis(1500));
            wakings(pid) == before
        });
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_hotkey_that_is_taken_or_misspelt_gets_one_message() {
    let bus = Bus::start();
    let mut desk = Desk::with(Screen::x11().with_bus(&bus), "us", &[]);
    let shell = Shell::start(&desk.screen);
    let second = unstarted().on(&desk.screen).configured("[window]\nqueue_hotkey = 'ctrl-n'").started();
    let told = String::from_utf8(second.output(&["window", "--hidden"], b"").stderr).unwrap();
    assert_holds(&told, "The hotkey ctrl+alt+h is taken by another program. Choose another");
    assert_holds(&told, "`window.queue_hotkey` in config.toml is off");
    assert_holds(&shell.await_line("notification"), "is taken");
    assert_holds(&String::from_utf8(second.output(&["doctor"], b"").stdout).unwrap(), "WRONG window");
    assert_eq!(shell.lines("notification").len(), 1);

    desk.cliplog.run(&["window", "--quit"]);
    second.configure("");
    assert!(second.output(&["window", "--hidden"], b"").stderr.is_empty());
    second.copy("from the second");
    desk.choose("", "enter");
    desk.await_form(["from the second", "", ""]);
}

on_each_desktop!(several_starts_make_one_window_which_ends_with_its_display);

fn several_starts_make_one_window_which_ends_with_its_display(screen: &mut Screen) {
    let cliplog = on(screen);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| cliplog.run(&["window", "--hidden"]));
        }
    });
    let pid = window_pid(&cliplog);
    assert!(is_alive(pid));
    screen.stop();
    eventually("it has ended", || !is_alive(pid));
    screen.start();
    cliplog.run(&["window"]);
    assert_ne!(window_pid(&cliplog), pid);
}
