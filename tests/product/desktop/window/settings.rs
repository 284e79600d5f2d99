//! The settings page.

use std::fs;

use super::commands::desk_with_reader;
use super::desk::*;
use crate::common::*;

#[test]
#[ignore = "needs Xvfb and at-spi"]
fn settings_take_effect_and_keep_the_file_as_it_was_saved() {
    let bus = Bus::start();
    let mut desk = desk_with_reader(&bus);
    let Desk { keys, cliplog, screen, .. } = &mut desk;
    let reader = ScreenReader::on(screen);
    let config = || fs::read_to_string(cliplog.home().join("config.toml")).unwrap();
    cliplog.configure("\u{feff}# mine\r\nmax_age = \"1y\" # a year\r\nignored_apps = [\"vault\"]\r\n");
    cliplog.copy("an entry");

    keys.press("ctrl+alt+h ctrl+, enter");
    keys.write("ctrl+v");
    keys.press("enter");
    reader.reads("applications copy or paste with it");
    keys.press("ctrl+alt+j down down down down enter down down enter");
    keys.write("many");
    keys.press("enter");
    reader.reads("no whole number");
    keys.press("esc down enter");
    keys.write("soon");
    keys.press("enter");
    reader.reads("expected a span");
    keys.press("ctrl+a");
    keys.write("6m");
    keys.press("enter");
    reader.reads("as 6 minutes");
    keys.press("down enter ctrl+end");
    keys.write("bank");
    keys.press("esc");
    reader.reads("not saved");
    keys.press("ctrl+enter down down down enter");
    reader.reads("Restart Claude Code");

    let expected = "\u{feff}# mine\r\nmax_age = \"6m\" # a year\r\nignored_apps = [\"vault\", \"bank\"]\r\n\r\n\
        [window]\r\nhotkey = \"ctrl+alt+j\"\r\n";
    assert_eq!(config(), expected);
    assert_holds(&cliplog.run(&["setup", "claude-code"]), "already");
    let installed = |path| fs::read_to_string(cliplog.folder().join(path)).unwrap();
    assert_holds(&installed(".config/autostart/cliplog.desktop"), "\" daemon\n");
    assert_holds(&installed(".config/autostart/cliplog-window.desktop"), "\" window --hidden");
    assert_holds(&installed(".local/share/applications/cliplog.desktop"), "\" window\n");

    keys.press("esc esc");
    desk.await_focus("form");
    desk.keys.press("ctrl+alt+j enter");
    desk.await_form(["an entry", "", ""]);
}

#[cfg(feature = "sync")]
#[test]
#[ignore = "needs Xvfb and at-spi"]
fn devices_are_paired_filtered_by_and_removed() {
    use crate::sync::devices::{config, device};
    let bus = Bus::start();
    let mut desk = desk_with_reader(&bus);
    let Desk { keys, cliplog, screen, .. } = &mut desk;
    let reader = ScreenReader::on(screen);
    let (laptop, tablet) = (device(), device());
    cliplog.configure(&config("", ""));
    laptop.copy("from the laptop");
    cliplog.copy("from here");

    keys.press("ctrl+alt+h ctrl+, pagedown down enter enter");
    reader.reads("Give the ticket to the other device");
    keys.press("down enter");
    reader.reads("The ticket is on the clipboard");
    laptop.run(&["sync", "join", &cliplog.run(&["paste"]), "--name", "laptop"]);
    reader.reads("laptop, connected");

    let invitation = tablet.invite("tablet");
    keys.press("down enter");
    keys.write("12");
    keys.press("enter");
    reader.reads("it has ten digits");
    keys.press("ctrl+a");
    keys.write(&invitation.ticket);
    keys.press("enter");
    reader.reads("Paired with tablet");
    keys.press("down down enter");
    reader.reads("Remove tablet?");
    keys.press("enter");
    eventually("it is removed", || tablet.status()["sync"]["on"] == false);

    keys.press("esc esc");
    keys.write("device:lap");
    keys.press("enter");
    desk.await_form(["from the laptop", "", ""]);
}
