//! A daemon that is suspended, loses its socket or its files, or runs out of disk.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use rustix::process::Signal;

use crate::common::*;

#[test]
fn a_suspended_daemon_is_named_and_stopped() {
    let cliplog = in_memory();
    cliplog.copy("kept");
    let (pid, mut mcp) = (cliplog.pid(), cliplog.mcp());
    assert_eq!(mcp.read("text"), "kept");
    signal(pid, Signal::STOP);
    let named = format!("pid {pid}");
    std::thread::scope(|scope| {
        for arguments in [&["status"][..], &["start"], &["search"], &["copy", "late"], &["forget", "1"]] {
            scope.spawn(|| assert_holds(&cliplog.fails(2, arguments), &named));
        }
        scope.spawn(|| {
            assert_holds(&String::from_utf8(cliplog.output(&["doctor"], b"").stdout).unwrap(), &named)
        });
        scope.spawn(|| cliplog.mcp().fails("clipboard_unavailable", "cliplog_status", json!({})));
        // It is more than the socket takes at once.
        mcp.fails("clipboard_unavailable", "set_clipboard", json!({"text": "late ".repeat(200_000)}));
    });
    assert_holds(&cliplog.run(&["stop"]), "Stopped");
    cliplog.fails(1, &["status"]);
    cliplog.run(&["start"]);
    assert_eq!(cliplog.texts(), ["kept"]);
}

#[test]
fn a_write_that_was_given_up_is_not_made_when_the_daemon_wakes() {
    let cliplog = in_memory();
    let (pid, mut mcp) = (cliplog.pid(), cliplog.mcp());
    mcp.ok("set_clipboard", json!({"text": "first"}));
    signal(pid, Signal::STOP);
    mcp.fails("clipboard_unavailable", "set_clipboard", json!({"text": "late"}));
    signal(pid, Signal::CONT);
    mcp.ok("set_clipboard", json!({"text": "second"}));
    assert_eq!(cliplog.texts(), ["second", "first"]);
}

#[test]
fn deleted_sockets_are_made_again() {
    let cliplog = in_memory();
    let pid = cliplog.pid();
    for _ in 0..2 {
        fs::remove_file(cliplog.home().join("socket")).unwrap();
        fs::remove_dir_all(cliplog.home().join("guest")).unwrap();
        cliplog.mcp().ok("set_clipboard", json!({"text": "reached"}));
        eventually("it answers", || cliplog.output(&["status"], b"").status.success());
        assert_eq!(cliplog.pid(), pid);
    }
}

#[test]
fn status_tells_of_deleted_files_while_the_history_can_be_saved() {
    let cliplog = in_memory();
    cliplog.copy("only in the daemon");
    fs::remove_file(cliplog.home().join("master.key")).unwrap();
    assert_holds(&cliplog.run(&["status"]), "master key's file is gone");
    fs::remove_file(cliplog.home().join("data/history.redb")).unwrap();
    assert_eq!(cliplog.status()["recording"], false);
    assert_holds(&cliplog.run(&["export"]), "only in the daemon");
}

#[test]
#[ignore = "needs user namespaces"]
fn erasing_works_on_a_full_disk_and_recording_resumes() {
    let cliplog = unstarted().in_memory();
    let data = cliplog.home().join("data");
    fs::create_dir(&data).unwrap();
    let mut command = cliplog.beside("unshare");
    let script = r#"mount -t tmpfs -o size=24m none "$1" && exec "$0" daemon"#;
    command.args(["-Urm", "sh", "-c", script, PROGRAM]).arg(&data).stderr(Stdio::null());
    let daemon = Process::spawn(&mut command);
    eventually("it runs", || cliplog.output(&["status"], b"").status.success());
    cliplog.feed(&["import", "-"], notes(20_000));
    cliplog.await_index();

    let filler = format!("/proc/{}/root{}/filler", daemon.0.id(), data.display());
    let mut random = fastrand::Rng::with_seed(1);
    let mut fill = || {
        let mut file = fs::OpenOptions::new().create(true).append(true).open(&filler).unwrap();
        while file.write_all(&[1; 4096]).is_ok() {}
        // The database has free pages of its own.
        eventually("the disk is full", || {
            let text = String::from_iter((0..100_000).map(|_| random.alphanumeric()));
            !cliplog.output(&["copy"], text.as_bytes()).status.success()
        });
    };
    fill();
    assert_has(&cliplog.status(), json!({"recording": false, "reason": "the disk is full"}));
    for id in ["7", "12000"] {
        assert_holds(&cliplog.run(&["forget", id]), "Forgot 1 entry");
        fill();
    }
    assert_holds(&cliplog.run(&["forget", "--match", "77", "--yes"]), "Forgot 560 entries");
    fill();
    cliplog.configure("max_entries = 100");
    cliplog.run(&["prune", "--yes"]);
    assert!(cliplog.status()["entries"].as_u64() <= Some(100));

    fs::remove_file(&filler).unwrap();
    eventually("it resumes", || cliplog.status()["recording"] == true);
    cliplog.copy("room again");
    cliplog.run(&["verify"]);
}
