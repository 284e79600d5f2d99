//! The display and the keyring, as they come and go.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use crate::common::*;

on_each_desktop!(
    recording_resumes_with_the_display,
    an_idle_daemon_never_wakes,
    a_later_client_brings_the_display
);

fn wake_ups(pid: u32) -> u64 {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap();
    let reports = String::from_iter(
        threads.filter_map(|thread| std::fs::read_to_string(thread.ok()?.path().join("status")).ok()),
    );
    reports
        .lines()
        .filter_map(|line| line.strip_prefix("voluntary_ctxt_switches:")?.trim().parse::<u64>().ok())
        .sum()
}

fn wake_ups_within(pid: u32, seconds: u64) -> u64 {
    let before = wake_ups(pid);
    std::thread::sleep(Duration::from_secs(seconds));
    wake_ups(pid).abs_diff(before)
}

fn recording_resumes_with_the_display(screen: &mut Screen) {
    screen.stop();
    let cliplog = unstarted().on(screen);
    assert_holds(&cliplog.fails(2, &["start"]), "does not record: no desktop");
    for text in ["first", "second"] {
        eventually("status tells", || cliplog.status()["recording"] == false);
        cliplog.mcp().fails("clipboard_unavailable", "clipboard_read", json!({}));
        let pid = cliplog.pid();
        eventually("nothing spins", || wake_ups_within(pid, 1) < 10);
        screen.start();
        eventually("it records", || cliplog.status()["recording"] == true);
        let application = screen.copy(text);
        eventually("it is kept", || cliplog.search(&[text]) == [text]);
        screen.stop();
        drop(application);
    }
}

fn an_idle_daemon_never_wakes(screen: &mut Screen) {
    let (cliplog, _application) = (on(screen), screen.copy("one"));
    cliplog.await_index();
    let pid = cliplog.pid();
    eventually("three seconds pass with no wake-up", || wake_ups_within(pid, 3) == 0);
}

fn a_later_client_brings_the_display(screen: &mut Screen) {
    let cliplog = unstarted().with("CLIPLOG_HOME", "");
    let mut bare = cliplog.mcp();
    bare.fails("clipboard_unavailable", "clipboard_read", json!({}));
    let _application = screen.copy("seen now");
    let in_session = cliplog.command(&["status"]).envs(screen.variables().iter().cloned()).output().unwrap();
    assert!(in_session.status.success());
    assert_eq!(bare.read("text"), "seen now");
}

#[test]
#[ignore = "needs dbus and gnome-keyring"]
fn the_master_key_moves_to_the_keyring_and_back() {
    let bus = Bus::start();
    let cliplog = unstarted().in_memory().with("DBUS_SESSION_BUS_ADDRESS", &bus.address).started();
    cliplog.copy("sealed");
    let path = std::path::PathBuf::from(cliplog.run(&["key", "path"]).trim());
    let key = std::fs::read_to_string(&path).unwrap();
    assert_holds(&cliplog.fails(2, &["key", "to-keyring"]), "keyring cannot be used");

    let keyring = |options: &[&str]| {
        let mut command = cliplog.beside("gnome-keyring-daemon");
        command.args(["--foreground", "--components=secrets"]).args(options);
        let mut daemon =
            Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()));
        drop(daemon.0.stdin.take().unwrap().write_all(b"a login password"));
        daemon
    };
    let unlocked = keyring(&["--unlock"]);
    eventually("the key moves", || cliplog.output(&["key", "to-keyring"], b"").status.success());
    assert!(!path.exists() && !cliplog.keeps(key.trim()));
    cliplog.restart();
    assert_eq!(cliplog.texts(), ["sealed"]);

    cliplog.run(&["stop"]);
    drop(unlocked);
    let locked = keyring(&[]);
    eventually("the lock is named", || cliplog.fails(2, &["start"]).contains("is locked"));
    drop(locked);
    let _unlocked = keyring(&["--unlock"]);
    eventually("the key moves back", || cliplog.output(&["key", "to-file"], b"").status.success());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), key);
    assert_eq!(cliplog.started().texts(), ["sealed"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_value_that_another_manager_took_over_is_not_put_back() {
    let screen = Screen::x11();
    let cliplog = on(&screen);
    cliplog.run(&["action", "set", "up", "upper"]);
    cliplog.copy("ours");
    cliplog.run(&["run", "up"]);
    let manager = screen.copy("OURS");
    assert_eq!(cliplog.texts(), ["OURS"]);
    cliplog.run(&["stop"]);
    drop(manager);
    eventually("it is empty", || screen.types().is_empty());
    cliplog.run(&["start"]);
    assert_eq!(cliplog.mcp().search(json!({}))["clipboard"], "empty");
}

fn run_in(cliplog: &Cliplog, screen: &Screen, is_over_ssh: bool, arguments: &[&str]) {
    let mut command = cliplog.command(arguments);
    command.envs(screen.variables().iter().cloned());
    command.envs(is_over_ssh.then_some(("SSH_CONNECTION", "192.0.2.1 50000 192.0.2.2 22")));
    assert!(output_of(&mut command, b"").status.success(), "{arguments:?}");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_display_that_came_over_ssh_never_replaces_the_desktops() {
    let (mut desktop, forwarded) = (Screen::x11(), Screen::x11());
    let cliplog = unstarted().with("CLIPLOG_HOME", "");
    let _remote = forwarded.copy("remote");
    let is_on_the_desktop = |desktop: &Screen, text| {
        let _application = desktop.copy(text);
        eventually(text, || cliplog.texts().first().is_some_and(|newest| newest == text));
    };

    // With no desktop known the forwarded display serves, until one is.
    run_in(&cliplog, &forwarded, true, &["start"]);
    assert_eq!(cliplog.texts(), ["remote"]);
    run_in(&cliplog, &desktop, false, &["status"]);
    is_on_the_desktop(&desktop, "after the move");
    let _remote = forwarded.copy("remote again");

    desktop.stop();
    eventually("the desktop is gone", || cliplog.status()["recording"] == false);
    run_in(&cliplog, &forwarded, true, &["status"]);
    run_in(&cliplog, &forwarded, true, &["mcp"]);
    assert_eq!(cliplog.status()["recording"], false);
    desktop.start();
    eventually("it is back", || cliplog.status()["recording"] == true);
    is_on_the_desktop(&desktop, "after the return");

    cliplog.run(&["stop"]);
    run_in(&cliplog, &forwarded, true, &["mcp"]);
    is_on_the_desktop(&desktop, "after a start over SSH");
    assert!(cliplog.search(&["remote again"]).is_empty());
}

#[test]
fn a_display_that_never_answers_does_not_hang_a_start() {
    let cliplog = unstarted().with("WAYLAND_DISPLAY", "frozen");
    let _server = std::os::unix::net::UnixListener::bind(cliplog.folder().join("frozen")).unwrap();
    assert_holds(&cliplog.fails(2, &["start"]), "does not record: no desktop");
    assert_holds(&cliplog.run(&["stop"]), "Stopped");
}
