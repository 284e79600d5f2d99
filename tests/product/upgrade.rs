//! A newer program that meets the released daemon, running. `CLIPLOG_FIRST_RELEASE` names that program.

use std::process::{Command, Stdio};
use std::{env, fs, thread};

use crate::common::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const OLD_VERSION: &str = "0.1.0";

fn released() -> Cliplog {
    let program = env::var_os("CLIPLOG_FIRST_RELEASE").expect("scripts/test sets CLIPLOG_FIRST_RELEASE");
    Cliplog::new(program).ending_within(LONGEST_TEST).configured("recognise_text = false")
}

/// Today's program with no display and no backend, as an assistant or SSH starts it.
fn bare_beside(old: &Cliplog) -> Cliplog {
    unconfigured().with("CLIPLOG_HOME", old.home())
}

fn replacements(cliplog: &Cliplog) -> usize {
    fs::read_to_string(cliplog.home().join("daemon.log")).unwrap().matches("replacing the daemon").count()
}

on_each_desktop!(an_upgrade_loses_nothing, a_write_during_a_pause_is_kept_and_a_password_is_not);

fn an_upgrade_loses_nothing(screen: &mut Screen) {
    let old = released().on(screen).started();
    let application = screen.offer([offer("UTF8_STRING", "bold"), offer("text/html", "<b>bold</b>")]);
    eventually("it is recorded", || old.texts() == ["bold"]);
    drop(application);
    old.run(&["pin", "1"]);
    old.run(&["edit", &old.copy("draft").to_string(), "--text", "final"]);
    old.run(&["hide", &old.copy("private").to_string()]);
    old.feed(&["copy", "--format", "image"], png());
    old.run(&["var", "set", "city", "Graz"]);
    old.feed(&["secret", "set", "pin"], "4711");
    old.run(&["action", "set", "shout", "upper"]);
    old.api();
    let key = old.run(&["api", "key"]);
    let mut assistant = old.mcp();
    assistant.ok("clipboard_write", json!({"content": "<i>served</i>", "format": "html"}));
    let export = old.run(&["export", "--secrets"]);
    assert_eq!(old.status()["version"], OLD_VERSION);

    let new = bare_beside(&old);
    assert_eq!(new.run(&["paste", "--format", "text"]), "served");
    assert_has(&new.status(), json!({"version": VERSION, "recording": true}));
    assert_eq!(screen.paste_text().unwrap(), "served");
    assert_holds(&String::from_utf8(screen.paste("text/html").unwrap()).unwrap(), "<i>served</i>");
    assert_eq!(new.run(&["export", "--secrets"]), export);
    new.run(&["verify"]);

    assert_eq!(assistant.read("text"), "served");
    assert_eq!(assistant.texts(json!({"query": "final"})), ["final"]);
    assert_eq!(assistant.texts(json!({"query": "private"})), [""; 0]);
    assistant.ok("set_clipboard", json!({"text": "from the old assistant"}));
    assert_eq!(screen.paste_text().unwrap(), "from the old assistant");
    let http = Http::at(&format!("http://127.0.0.1:{}", new.status()["api"]["port"]));
    let http = http.with("x-api-key", key.trim());
    assert_eq!(http.get("/v1/status").json()["version"], VERSION);
    let _application = screen.copy("copied afterwards");
    eventually("it is recorded", || new.texts()[0] == "copied afterwards");
}

fn a_write_during_a_pause_is_kept_and_a_password_is_not(screen: &mut Screen) {
    for is_password in [false, true] {
        let old = released().on(screen).started();
        old.feed(&["secret", "set", "pin"], "hunter2");
        old.copy("recorded");
        old.run(&["pause"]);
        old.run(if is_password { &["secret", "copy", "pin"] } else { &["copy", "unrecorded", "--json"] });

        let new = bare_beside(&old);
        assert_has(&new.status(), json!({"version": VERSION, "paused": true, "entries": 1}));
        assert_eq!(screen.paste_text().as_deref(), (!is_password).then_some("unrecorded"));
    }
}

#[test]
#[ignore = "needs the first release"]
fn two_versions_never_take_turns() {
    let old = released().in_memory().started();
    let new = bare_beside(&old);
    let mut old_assistant = old.mcp();
    old.copy("kept");
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(new.mcp().read("text"), "kept"));
            scope.spawn(|| assert_eq!(new.run(&["paste"]), "kept"));
        }
        // It calls all the while, and would start its own daemon in a gap.
        scope.spawn(|| {
            eventually("it is served by the new daemon", || {
                let reply = old_assistant.call("cliplog_status", json!({}));
                reply["result"]["structuredContent"]["version"] == VERSION
            })
        });
    });
    let pid = new.pid();
    old.run(&["start"]);
    assert_eq!(old.mcp().texts(json!({})), ["kept"]);
    assert_holds(&old.fails(2, &["daemon"]), "running already");
    assert_has(&new.status(), json!({"version": VERSION, "pid": pid, "backend": "memory"}));
    assert_eq!(replacements(&old), 1);
}

#[test]
#[ignore = "needs the first release"]
fn a_history_in_memory_is_not_given_up() {
    let old = released().in_memory();
    let _daemon = Process::spawn(old.command(&["daemon", "--ephemeral"]).stderr(Stdio::null()));
    eventually("it runs", || old.output(&["status"], b"").status.success());
    old.copy("fleeting");

    let new = bare_beside(&old);
    let export = new.output(&["export"], b"");
    assert_holds(&String::from_utf8(export.stdout).unwrap(), "fleeting");
    assert_holds(&String::from_utf8(export.stderr).unwrap(), "in memory only");
    assert_eq!(old.status()["version"], OLD_VERSION);
}

#[test]
#[ignore = "needs the first release"]
fn the_old_daemon_stays_where_the_new_one_could_not_start() {
    let old = released().in_memory().started();
    old.copy("kept");
    old.configure("max_age = 'soon'");
    let new = bare_beside(&old);
    assert_holds(&String::from_utf8(new.output(&["search"], b"").stderr).unwrap(), "config.toml, line 1");
    assert_eq!(old.status()["version"], OLD_VERSION);

    old.configure("");
    assert_eq!(new.status()["version"], VERSION);
}

#[test]
#[ignore = "needs the first release"]
fn the_login_item_follows_the_upgrade_and_keeps_its_edits() {
    for is_running in [true, false] {
        let old = released().in_memory().with("CLIPLOG_HOME", "").started();
        old.run(&["service", "install"]);
        let item = old.folder().join(".config/autostart/cliplog.desktop");
        let edited = fs::read_to_string(&item).unwrap().replace("Exec=", "X-Delay=5\nExec=env A=1 ");
        fs::write(&item, &edited).unwrap();
        if !is_running {
            old.run(&["stop"]);
        }
        assert!(output_of(old.beside(PROGRAM).arg("start"), b"").status.success());

        // This build is not on the path, so it may not stay where it is.
        let copy = old.folder().join(".local/state/cliplog/bin/cliplog");
        let old_program = env::var("CLIPLOG_FIRST_RELEASE").unwrap();
        assert_eq!(fs::read_to_string(&item).unwrap(), edited.replace(&old_program, copy.to_str().unwrap()));
        assert!(output_of(old.beside(copy).arg("status"), b"").status.success());
    }
}

#[test]
#[ignore = "needs the first release"]
fn the_old_daemon_stays_where_there_is_no_room_for_a_migration() {
    let old = released().in_memory().started();
    old.copy("kept");
    let mut paste = old.beside("sh");
    paste.args(["-c", "trap '' XFSZ; ulimit -f 1000; exec \"$0\" paste", PROGRAM]);
    let output = output_of(&mut paste, b"");
    assert_holds(&String::from_utf8(output.stderr).unwrap(), "was not replaced: cannot write in");
    assert_holds(&String::from_utf8(output.stdout).unwrap(), "kept");
    assert_eq!(old.status()["version"], OLD_VERSION);
}

#[test]
#[ignore = "needs the first release"]
fn the_new_daemon_keeps_no_lock_of_the_script_that_met_the_old_one() {
    let old = released().in_memory().started();
    let lock = old.folder().join("job.lock");
    assert!(output_of(old.beside("flock").arg(&lock).args([PROGRAM, "status"]), b"").status.success());
    assert_eq!(old.status()["version"], VERSION);
    fs::File::open(lock).unwrap().try_lock().unwrap();
}

/// Today's program under another version. No older one has a window, and no newer one exists.
fn relabelled(folder: &std::path::Path, version: &str) -> std::path::PathBuf {
    let path = folder.join("cliplog");
    let replace = format!("s/{}/{version}/g", VERSION.replace('.', r"\."));
    let mut sed = Command::new("sed");
    sed.env("LC_ALL", "C").args([&replace, PROGRAM]).stdout(fs::File::create(&path).unwrap());
    assert!(sed.status().unwrap().success());
    drop(sed);
    fs::set_permissions(&path, fs::metadata(PROGRAM).unwrap().permissions()).unwrap();
    path
}

#[test]
#[cfg(feature = "window")]
#[ignore = "needs Xvfb"]
fn an_older_window_is_replaced_and_an_older_client_replaces_nothing() {
    let screen = Screen::x11();
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let old = Cliplog::new(relabelled(folder.path(), "0.1.9")).ending_within(LONGEST_TEST);
    let old = old.configured("recognise_text = false").on(&screen).started();
    let window = || {
        let findings = String::from_utf8(old.output(&["doctor"], b"").stdout).unwrap();
        let pid = findings.lines().find_map(|line| line.strip_prefix("ok    window      pid "))?.to_owned();
        Some((fs::read_link(format!("/proc/{pid}/exe")).ok()?, pid))
    };
    let runs_today = || window().is_some_and(|(program, _)| program == fs::canonicalize(PROGRAM).unwrap());
    old.run(&["window", "--hidden"]);
    let mut assistant = old.mcp();
    assistant.ok("set_clipboard", json!({"text": "kept"}));
    assert_eq!(old.status()["version"], "0.1.9");

    let new = bare_beside(&old);
    assert_eq!(new.mcp().ok("cliplog_status", json!({}))["version"], VERSION);
    eventually("the window is replaced", runs_today);
    assert_eq!(assistant.read("text"), "kept");

    let before = (new.pid(), window());
    for command in [&["start"][..], &["window", "--hidden"], &["search"]] {
        assert!(old.output(command, b"").stderr.is_empty(), "{command:?}");
    }
    assert_eq!((new.pid(), window()), before);

    // Beside a daemon that is up to date, it is the window's own command that notices.
    old.run(&["window", "--quit"]);
    old.run(&["window", "--hidden"]);
    assert!(!runs_today());
    let new = new.on(&screen);
    new.run(&["window", "--hidden"]);
    assert!(runs_today());
}
