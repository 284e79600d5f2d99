//! Joining, removing and leaving.

use super::devices::*;
use crate::common::*;

#[test]
fn a_ticket_pairs_once_and_both_screens_name_the_other() {
    let (desktop, laptop, latecomer) = (device(), device(), device());
    desktop.copy("from the desktop");
    laptop.copy("from the laptop");
    assert_holds(&desktop.fails(2, &["sync", "now"]), "cliplog sync invite");
    let invitation = desktop.invite("desktop");
    let ticket = invitation.ticket.clone();
    assert_holds(&laptop.fails(2, &["sync", "join", &ticket[..ticket.len() - 4]]), "missing or mistyped");
    assert_holds(&desktop.fails(2, &["sync", "join", &ticket]), "this device's own");
    assert_holds(&laptop.fails(2, &["sync", "join", &invitation.code]), "needs discovery");
    assert_holds(&laptop.fails(2, &["sync", "join", &ticket, "--name", "a\u{1b}b"]), "a device's name");
    assert_holds(&laptop.run(&["sync", "join", &ticket, "--name", "laptop"]), "Paired with desktop");
    assert_eq!(invitation.outcome().unwrap(), "laptop");

    for cliplog in [&desktop, &laptop] {
        assert_eq!(cliplog.search(&["from"]), ["from the laptop", "from the desktop"]);
    }
    assert_eq!(desktop.run(&["paste"]), "from the desktop", "a first merge sets no clipboard");
    assert_has(
        &laptop.device("desktop"),
        json!({"connected": true, "unconfirmed": {"changes": 0, "forgets": 0}}),
    );

    assert_holds(&laptop.fails(2, &["forget", "--all"]), "2 entries on all your devices");

    assert_holds(&latecomer.fails(2, &["sync", "join", &ticket]), "no longer open");
    assert_eq!((latecomer.texts().len(), &latecomer.status()["sync"]["on"]), (0, &json!(false)));
}

#[test]
fn any_member_invites_and_the_newcomer_is_known_without_it() {
    let (desktop, laptop) = paired();
    desktop.run(&["stop"]);
    let tablet = device();
    // It may as well be the newcomer that invites.
    let invitation = tablet.invite("tablet");
    laptop.run(&["sync", "join", &invitation.ticket]);
    laptop.run(&["stop"]);
    tablet.copy("from the tablet");
    desktop.run(&["start"]);
    tablet.sync();
    assert_eq!(desktop.search(&["--device", "tab"]), ["from the tablet"]);

    let twin = device();
    let invitation = desktop.invite("desktop");
    assert_holds(&twin.run(&["sync", "join", &invitation.ticket, "--name", "Laptop"]), "is Laptop-2");
}

#[test]
fn a_removed_device_gets_and_gives_nothing_and_may_be_paired_again() {
    let ((desktop, laptop), tablet) = (paired(), device());
    laptop.pair("laptop", &tablet, "tablet");
    desktop.copy("before");
    desktop.copy("forgotten meanwhile");
    desktop.sync();
    tablet.run(&["stop"]);
    assert_holds(&desktop.fails(1, &["sync", "remove", "tablot"]), "sync devices");
    assert_holds(&desktop.fails(2, &["sync", "remove", "desktop"]), "sync leave");
    desktop.run(&["sync", "remove", "Tablet"]);
    on_entry(&desktop, "forget", "forgotten meanwhile", &[]);
    desktop.copy("after");
    desktop.sync();
    desktop.run(&["stop"]);

    tablet.run(&["start"]);
    eventually("it knows", || tablet.status()["sync"]["on"] == false);
    assert_holds(&tablet.run(&["status"]), "was removed");
    tablet.copy("on the removed device");
    assert_eq!(sorted(&tablet), ["before", "forgotten meanwhile", "on the removed device"]);
    assert_eq!(
        (sorted(&laptop), laptop.device("tablet")),
        (vec!["after".into(), "before".into()], Value::Null)
    );

    laptop.pair("laptop", &tablet, "tablet");
    assert_eq!(sorted(&tablet), ["after", "before", "on the removed device"]);
    assert_eq!(sorted(&laptop), sorted(&tablet));
}

#[test]
fn a_device_that_leaves_keeps_its_history_and_is_dropped_by_the_others() {
    let (desktop, laptop) = paired();
    laptop.copy("last words");
    laptop.run(&["sync", "leave"]);
    eventually("it is dropped", || desktop.device("laptop").is_null());
    laptop.restart();
    laptop.copy("afterwards");
    assert_holds(&laptop.run(&["sync", "devices"]), "Sync is off");
    assert!(laptop.status()["sync"]["note"].is_null());
    assert_eq!((desktop.texts(), laptop.texts().len()), (vec!["last words".to_owned()], 2));
}

#[test]
fn status_and_doctor_say_why_a_device_is_not_reached() {
    let (desktop, laptop) = paired();
    laptop.run(&["stop"]);
    desktop.sync();
    assert_holds(&desktop.run(&["status"]), "0 of 1 connected, as desktop");
    for command in ["status", "doctor"] {
        let said = String::from_utf8(desktop.output(&[command], b"").stdout).unwrap();
        assert_holds(&said, "ago: no answer at 127.0.0.1:");
        assert_holds(&said, "discovery is off");
    }
    let taken = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    desktop.configure(&format!("[sync]\ndiscovery = false\nlisten = '{}'", taken.local_addr().unwrap()));
    eventually("the port is named", || desktop.run(&["status"]).contains("cannot listen on 127.0.0.1:"));
    assert_eq!(desktop.output(&["doctor"], b"").status.code(), Some(2));
}

#[cfg(target_os = "linux")]
#[test]
fn with_sync_off_the_daemon_has_no_network_socket_and_no_thread_for_it() {
    use std::fs;
    let cliplog = device();
    let process = format!("/proc/{}", cliplog.pid());
    let is_on = || {
        let local = fs::read_to_string(format!("{process}/net/unix")).unwrap();
        let files = fs::read_dir(format!("{process}/fd"))
            .unwrap()
            .filter_map(|file| fs::read_link(file.ok()?.path()).ok());
        let mut sockets =
            files.filter_map(|file| Some(file.to_str()?.strip_prefix("socket:[")?.replace(']', "")));
        let mut threads = fs::read_dir(format!("{process}/task")).unwrap().flatten();
        let is_local = |inode: &str| local.lines().any(|line| line.split_whitespace().nth(6) == Some(inode));
        sockets.any(|inode| !is_local(&inode))
            || threads.any(|thread| {
                fs::read_to_string(thread.path().join("comm")).is_ok_and(|name| name == "sync\n")
            })
    };
    cliplog.copy("a copy");
    cliplog.run(&["sync", "devices"]);
    eventually("it has none", || !is_on());
    let invitation = cliplog.invite("desktop");
    assert!(is_on());
    drop(invitation);
    eventually("an invitation that was given up leaves none", || !is_on());
    cliplog.pair("desktop", &device(), "laptop");
    cliplog.run(&["sync", "leave"]);
    eventually("leaving leaves none", || !is_on());
}

#[test]
fn removing_a_device_tells_of_the_forgets_that_it_misses() {
    let (desktop, laptop) = paired();
    desktop.copy("regretted");
    desktop.sync();
    laptop.run(&["stop"]);
    on_entry(&desktop, "forget", "regretted", &[]);
    let removal = desktop.output(&["sync", "remove", "laptop"], b"");
    assert!(removal.status.success());
    assert_holds(&String::from_utf8(removal.stderr).unwrap(), "laptop may still hold 1 forgotten entry");
}
