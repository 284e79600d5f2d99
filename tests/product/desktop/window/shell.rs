//! The tray, and GNOME's portals. The desktop's side of both is a stand-in, and the compositor is real.

use super::desk::*;
use crate::common::*;

struct Tray<'s> {
    screen: &'s Screen,
    service: String,
}

impl Tray<'_> {
    fn call(&self, path: &str, method: &str, arguments: &[&str]) -> String {
        let mut command = self.screen.command("gdbus");
        command
            .args(["call", "--session", "-d", &self.service, "-o", path, "-m", method, "--"])
            .args(arguments);
        String::from_utf8(output_of(&mut command, b"").stdout).unwrap()
    }

    fn menu(&self) -> String {
        self.call("/MenuBar", "com.canonical.dbusmenu.GetLayout", &["0", "-1", "['label']"])
    }

    fn icon(&self) -> String {
        self.call(
            "/StatusNotifierItem",
            "org.freedesktop.DBus.Properties.Get",
            &["org.kde.StatusNotifierItem", "IconPixmap"],
        )
    }

    #[track_caller]
    fn await_item(&self, label: &str) -> String {
        let mut menu = String::new();
        eventually(label, || {
            menu = self.menu();
            menu.contains(label)
        });
        menu
    }

    #[track_caller]
    fn click(&self, label: &str) {
        let menu = self.await_item(label);
        let before = menu.split(label).next().unwrap();
        let id = before.rsplit_once("<(").unwrap().1.split(',').next().unwrap();
        self.call("/MenuBar", "com.canonical.dbusmenu.Event", &[id, "clicked", "<0>", "0"]);
    }
}

#[test]
#[ignore = "needs Xvfb and D-Bus"]
fn the_tray_shows_the_state_and_the_last_entries() {
    let bus = Bus::start();
    let desk = Desk::with(Screen::x11().with_bus(&bus), "us", &["snake_case", "private", &token("a1")]);
    desk.cliplog.run(&["hide", "2"]);
    // The panel comes after the window, as it can at login.
    let shell = Shell::start(&desk.screen);
    let registration = shell.await_line("RegisterStatusNotifierItem");
    let tray = Tray { screen: &desk.screen, service: registration.split(' ').nth(1).unwrap().into() };
    let menu = tray.await_item("A hidden entry");
    assert!(
        menu.contains("[secret: github-token]") && !menu.contains("a1a1") && !menu.contains("private"),
        "{menu}"
    );
    tray.click("snake__case");
    eventually("it is copied", || desk.cliplog.run(&["paste"]) == "snake_case");
    tray.await_item("recording'>}, @av [])>, <(");

    let recording = tray.icon();
    desk.cliplog.run(&["pause"]);
    tray.await_item("cliplog is paused");
    assert_ne!(tray.icon(), recording);
    tray.click("Resume recording");
    tray.click("Pause recording");
    eventually("it is paused", || desk.cliplog.status()["paused"] == true);
    desk.cliplog.run(&["pause", "2s"]);
    tray.await_item("cliplog is recording");
    desk.cliplog.run(&["stop"]);
    tray.click("Start recording");
    tray.await_item("cliplog is recording");

    tray.click("Settings");
    desk.await_focus("cliplog");
    tray.click("Quit");
    desk.await_focus("form");
    assert_has(&desk.cliplog.status(), json!({"recording": true}));
}

#[test]
#[ignore = "needs mutter and at-spi"]
fn on_gnome_it_copies_until_pasting_is_allowed() {
    let bus = Bus::start();
    let screen = Screen::mutter(&bus);
    let shell = Shell::start(&screen);
    let running = vec![ScreenReader::start_service(&screen)];
    let mut desk = Desk { keys: shell.mutter_keyboard(), cliplog: on(&screen), running, screen };
    desk.keys.press("shift");
    ["apple", "plum", "newest"].iter().for_each(|text| _ = desk.cliplog.copy(text));
    desk.cliplog.run(&["window", "--hidden"]);
    shell.await_line("Register cliplog");
    shell.await_line("shortcut window.hotkey CTRL+ALT+h");
    desk.open_form();
    let choose = |desk: &mut Desk, query, keys| {
        shell.activate("window.hotkey");
        ScreenReader::on(&desk.screen).reads("[focused]");
        desk.keys.write(query);
        desk.keys.press(keys);
    };

    choose(&mut desk, "apple", "enter");
    assert_holds(
        &shell.await_line("notification"),
        "Copied. This desktop lets cliplog paste only once you allow it",
    );
    assert_eq!(desk.cliplog.run(&["paste"]), "apple");
    assert!(shell.lines("question").is_empty());

    choose(&mut desk, "", "ctrl+, down down down enter");
    shell.await_line("Close");
    choose(&mut desk, "plum", "enter");
    desk.await_form(["plum", "", ""]);
    desk.keys.press("tab");
    desk.cliplog.run(&["queue", "add", "1"]);
    shell.activate("window.queue_hotkey");
    desk.await_form(["plum", "apple", ""]);
    assert_eq!(
        [shell.lines("question").len(), shell.lines("restored").len(), shell.lines("notification").len()],
        [1, 2, 1]
    );
}
