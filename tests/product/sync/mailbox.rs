//! Devices that are never on together, and a folder between them.

use std::fs;
use std::path::{Path, PathBuf};

use super::devices::*;
use crate::common::*;

/// Both are off.
fn with_a_folder() -> (Cliplog, Cliplog, PathBuf) {
    let (desktop, laptop) = paired();
    let folder = desktop.folder().join("mailbox");
    for cliplog in [&desktop, &laptop] {
        cliplog.run(&["sync", "mailbox", folder.to_str().unwrap()]);
    }
    for cliplog in [&desktop, &laptop] {
        cliplog.run(&["stop"]);
    }
    (desktop, laptop, folder)
}

fn files(folder: &Path, kind: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    all.filter(|path| path.file_name().unwrap().to_str().unwrap().contains(kind)).collect()
}

fn bytes_in(folder: &Path) -> u64 {
    files(folder, "").iter().map(|path| path.metadata().unwrap().len()).sum()
}

#[test]
fn copies_and_forgets_pass_sealed_and_leave_the_mailbox_once_confirmed() {
    let (desktop, laptop, folder) = with_a_folder();
    fs::write(folder.join("shopping.txt"), "not ours").unwrap();
    in_turn(&desktop, |desktop| {
        desktop.copy("a plain sentence");
        desktop.copy(&"regretted ".repeat(10_000));
        desktop.sync();
        assert!(bytes_in(&folder) > 100_000);
        desktop.run(&["forget", "--match", "regretted", "--yes"]);
    });
    assert!(bytes_in(&folder) < 20_000, "what is forgotten leaves the mailbox");
    for path in files(&folder, "") {
        let bytes = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        assert!(!bytes.contains("sentence") && !bytes.contains("desktop"));
    }
    in_turn(&laptop, |laptop| {
        assert_eq!(laptop.texts(), ["a plain sentence"]);
        on_entry(laptop, "forget", "a plain sentence", &[]);
        laptop.copy("an answer");
        assert_eq!(laptop.device("desktop")["unconfirmed"], json!({"changes": 1, "forgets": 1}));
    });
    assert_eq!(in_turn(&desktop, Cliplog::texts), ["an answer"]);
    in_turn(&laptop, |laptop| {
        assert_eq!(laptop.device("desktop")["unconfirmed"], json!({"changes": 0, "forgets": 0}));
        laptop.run(&["sync", "mailbox", "--off"]);
    });
    desktop.run(&["start"]);
    desktop.run(&["sync", "mailbox", "--off"]);
    assert_eq!(files(&folder, ""), [folder.join("shopping.txt")]);
}

#[test]
fn files_that_are_cut_altered_renamed_or_replayed_lose_and_revive_nothing() {
    let (desktop, laptop, folder) = with_a_folder();
    in_turn(&desktop, |desktop| {
        for text in ["one", "two", "three", "four"] {
            desktop.copy(text);
            desktop.sync();
        }
    });
    let parcels = files(&folder, "entries");
    let originals = Vec::from_iter(parcels.iter().map(|path| (path.clone(), fs::read(path).unwrap())));
    let [cut, altered, renamed, doubled] = &originals[..] else { panic!("{parcels:?}") };
    fs::write(&cut.0, &cut.1[..cut.1.len() / 2]).unwrap();
    fs::write(
        &altered.0,
        Vec::from_iter(altered.1.iter().enumerate().map(|(place, byte)| byte ^ u8::from(place == 200))),
    )
    .unwrap();
    fs::rename(&renamed.0, renamed.0.with_extension("sync-conflict-20260301-101500-ABCDEFG.bin")).unwrap();
    fs::write(doubled.0.to_str().unwrap().replace(".bin", " (conflicted copy [1]).bin"), &doubled.1).unwrap();

    assert_eq!(in_turn(&laptop, Cliplog::texts).len(), 2);
    in_turn(&desktop, |desktop| on_entry(desktop, "forget", "two", &[]));
    assert_eq!(in_turn(&laptop, sorted), ["four", "one", "three"]);
    originals.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    in_turn(&laptop, |laptop| {
        assert_eq!(sorted(laptop), ["four", "one", "three"]);
        assert!(!laptop.run(&["export"]).contains("copyCount"));
    });
}

#[test]
fn a_clone_is_noticed_by_the_mailbox_alone() {
    let (desktop, laptop, _) = with_a_folder();
    let clone = unstarted().configured(&config("", "")).in_memory();
    copy_home(&laptop.home(), &clone.home());
    in_turn(&laptop, |laptop| laptop.copy("on the laptop"));
    in_turn(&clone, |clone| {
        assert_eq!(clone.status()["sync"]["name"], "laptop-2");
        clone.copy("on the clone");
    });
    assert_eq!(in_turn(&desktop, sorted), ["on the clone", "on the laptop"]);
}

#[test]
fn a_newer_format_is_named_and_left_as_it_is() {
    let (desktop, laptop, folder) = with_a_folder();
    in_turn(&desktop, |desktop| desktop.copy("from the future"));
    let set_version = |version| {
        for path in files(&folder, "cliplog-") {
            let mut bytes = fs::read(&path).unwrap();
            bytes[7] = version;
            fs::write(path, bytes).unwrap();
        }
    };
    set_version(9);
    laptop.run(&["start"]);
    laptop.sync();
    assert_holds(&laptop.run(&["status"]), "it runs a newer cliplog");
    assert!(laptop.texts().is_empty());
    set_version(1);
    laptop.sync();
    assert_eq!(laptop.texts(), ["from the future"]);
}

#[test]
fn a_mailbox_that_is_wrong_or_gone_is_named_and_costs_nothing() {
    let (desktop, laptop, folder) = with_a_folder();
    desktop.run(&["start"]);
    for (place, problem) in [
        ("https://me:hunter2@127.0.0.1/dav", "leave the password"),
        ("off", "pass --off"),
        ("s3://bucket", "S3 needs a key"),
        ("ftp://127.0.0.1", "a mailbox is a folder"),
        (folder.join("a/slip").to_str().unwrap(), "cannot make the folder"),
    ] {
        let message = desktop.fails(2, &["sync", "mailbox", place]);
        assert!(message.contains(problem) && !message.contains("hunter2"), "{message}");
    }
    let away = folder.with_extension("away");
    eventually("it is moved", || fs::rename(&folder, &away).is_ok());
    desktop.copy("while it was gone");
    assert_holds(&desktop.fails(2, &["sync", "now"]), "The mailbox cannot be");
    assert!(!folder.exists());
    fs::rename(&away, &folder).unwrap();
    in_turn(&desktop, |_| ());
    assert_eq!(in_turn(&laptop, Cliplog::texts), ["while it was gone"]);
}

#[test]
fn a_removal_and_a_leaving_pass_through_the_mailbox() {
    let (desktop, laptop, folder) = with_a_folder();
    let tablet = device();
    tablet.run(&["sync", "mailbox", folder.to_str().unwrap()]);
    in_turn(&desktop, |desktop| {
        desktop.pair("desktop", &tablet, "tablet");
        tablet.run(&["stop"]);
        desktop.run(&["sync", "remove", "tablet"]);
        desktop.copy("after the removal");
    });
    tablet.run(&["start"]);
    eventually("it knows", || tablet.status()["sync"]["on"] == false);
    assert!(tablet.texts().is_empty());

    laptop.run(&["start"]);
    laptop.sync();
    on_entry(&laptop, "forget", "after the removal", &[]);
    laptop.run(&["sync", "leave"]);
    in_turn(&desktop, |desktop| {
        assert!(desktop.texts().is_empty());
        eventually("it is dropped", || desktop.objects(&["sync", "devices"]).is_empty());
    });
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces"]
fn a_history_passes_through_a_mailbox_that_is_too_small_for_it() {
    let (desktop, laptop) = paired();
    let mount_point = desktop.folder().join("small");
    fs::create_dir(&mount_point).unwrap();
    let mut holder = desktop.beside("unshare");
    let script = r#"mount -t tmpfs -o size=5m none "$0" && echo && exec sleep 600"#;
    let mut holder = Process::spawn(
        holder.args(["-Urm", "sh", "-c", script]).arg(&mount_point).stdout(std::process::Stdio::piped()),
    );
    holder.first_line();
    let namespace = holder.0.id().to_string();
    let run_there = |cliplog: &Cliplog| {
        let mut command = cliplog.beside("nsenter");
        command.args(["-t", &namespace, "-U", "-m", "--preserve-credentials", PROGRAM, "start"]);
        assert!(command.output().unwrap().status.success());
    };
    for cliplog in [&desktop, &laptop] {
        cliplog.run(&["stop"]);
        run_there(cliplog);
        cliplog.run(&["sync", "mailbox", mount_point.to_str().unwrap()]);
    }
    laptop.run(&["stop"]);
    desktop.feed(
        &["import", "-"],
        lines((0..40).map(|number| json!({"text": format!("{number} ").repeat(70_000)}))),
    );
    assert_holds(&desktop.fails(2, &["sync", "now"]), "No space left");
    // Not even a card fits now.
    let filler = format!("/proc/{namespace}/root{}/filler", mount_point.display());
    fs::write(filler, vec![0; 5 << 20]).unwrap_err();
    desktop.run(&["stop"]);
    let has_all = (0..6).any(|_| {
        let counts = [&laptop, &desktop].map(|cliplog| {
            run_there(cliplog);
            cliplog.output(&["sync", "now"], b"");
            let count = cliplog.status()["entries"].clone();
            cliplog.run(&["stop"]);
            count
        });
        counts == [40, 40]
    });
    assert!(has_all);
}
