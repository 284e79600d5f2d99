//! Kills, wrong clocks, backups and clones.

use super::devices::*;
use crate::common::*;

#[cfg(unix)]
#[test]
fn a_first_merge_comes_newest_first_and_survives_kills_while_copies_go_on() {
    const COUNT: usize = 9000;
    let (desktop, laptop) = (device(), device());
    desktop.feed(&["import", "-"], notes(COUNT));
    let invitation = desktop.invite("desktop");
    let mut join = laptop.command(&["sync", "join", &invitation.ticket]);
    let _join = Process::spawn(join.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null()));
    eventually("the first have come", || laptop.status()["entries"] != 0);
    assert_eq!(laptop.search(&["-n", "1"]), [format!("note {COUNT}")]);
    for (round, cliplog) in [&laptop, &desktop, &laptop].into_iter().enumerate() {
        cliplog.copy(&format!("meanwhile {round}"));
        cliplog.kill();
        cliplog.run(&["start"]);
        std::thread::sleep(std::time::Duration::from_millis(700));
    }
    laptop.sync();
    for cliplog in [&desktop, &laptop] {
        assert_eq!((count_notes(cliplog), cliplog.search(&["meanwhile"]).len()), (COUNT, 3));
        assert!(!cliplog.run(&["export"]).contains("copyCount"));
        cliplog.run(&["verify"]);
    }
}

#[test]
fn a_restored_backup_is_noticed_and_brings_nothing_forgotten_back() {
    let (desktop, laptop) = paired();
    laptop.copy("forgotten later");
    laptop.sync();
    laptop.run(&["stop"]);
    let backup = laptop.folder().join("backup");
    copy_home(&laptop.home(), &backup);
    in_turn(&laptop, |laptop| {
        on_entry(laptop, "forget", "forgotten later", &[]);
        laptop.copy("after the backup");
    });
    desktop.run(&["stop"]);
    copy_home(&backup, &laptop.home());
    laptop.run(&["start"]);
    for number in 0..3 {
        laptop.copy(&format!("restored {number}"));
    }
    desktop.run(&["start"]);
    laptop.sync();

    let expected = ["after the backup", "restored 0", "restored 1", "restored 2"];
    assert_eq!(
        (sorted(&desktop), sorted(&laptop)),
        (expected.map(String::from).into(), expected.map(String::from).into())
    );
    assert_holds(&laptop.run(&["status"]), "a backup or a clone of laptop, and goes on as laptop-2");
    laptop.run(&["sync", "remove", "laptop"]);
    assert!(laptop.status()["sync"]["note"].is_null());
}

#[test]
fn a_cloned_home_becomes_a_third_device() {
    let (desktop, laptop) = paired();
    let clone = unstarted().configured(&config("", "")).in_memory();
    laptop.run(&["stop"]);
    copy_home(&laptop.home(), &clone.home());
    laptop.run(&["start"]);
    laptop.copy("on the laptop");
    laptop.sync();
    clone.run(&["start"]);
    clone.copy("on the clone");
    for cliplog in [&clone, &laptop, &desktop] {
        eventually("it has both", || sorted(cliplog) == ["on the clone", "on the laptop"]);
    }
    assert_eq!(
        (&clone.status()["sync"]["name"], &laptop.status()["sync"]["name"]),
        (&json!("laptop-2"), &json!("laptop"))
    );
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs faketime"]
fn a_clock_that_is_years_off_loses_nothing_and_the_clipboard_follows() {
    for offset in ["+5y", "-5y"] {
        let (right, wrong) =
            (device_with("max_age = '30d'", ""), crate::clock::on_a_false_clock(&config("", "")));
        crate::clock::set_clock(&wrong, offset);
        right.run(&["trigger", "set", "code", "--regex", "code", "--expire", "1h"]);
        right.pair("right", &wrong, "wrong");
        wrong.copy("from the wrong clock");
        eventually("it follows", || right.output(&["paste"], b"").stdout == b"from the wrong clock");
        right.copy("a code");
        eventually("it follows", || wrong.output(&["paste"], b"").stdout == b"a code");
        on_entry(&wrong, "edit", "a code", &["--text", "first edit"]);
        wrong.sync();
        on_entry(&right, "edit", "first edit", &["--text", "second edit"]);
        right.sync();
        for cliplog in [&right, &wrong] {
            assert_eq!(
                cliplog.search(&["--since", "1h"]),
                ["second edit", "from the wrong clock"],
                "{offset}"
            );
        }
        crate::clock::set_clock(&wrong, "+0");
        wrong.sync();
        assert_eq!(right.texts().len(), 2);
    }
}
