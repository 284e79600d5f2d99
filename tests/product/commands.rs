//! The owner's everyday commands.

use std::process::Stdio;

use crate::common::*;

#[test]
fn copy_and_paste_keep_exact_bytes() {
    let cliplog = in_memory();
    cliplog.fails(1, &["paste"]);
    cliplog.feed(&["copy"], b"a\xFF\0\r\n");
    assert_eq!(cliplog.feed(&["paste"], ""), b"a\xFF\0\r\n");
    cliplog.run(&["copy", "--format", "markdown", "**b**"]);
    assert_eq!(cliplog.run(&["paste"]), "b");
    assert_holds(&cliplog.run(&["paste", "--format", "html"]), "<strong>b</strong>");
    cliplog.run(&["copy", "--id", "1"]);
    assert_eq!(cliplog.feed(&["paste"], ""), b"a\xFF\0\r\n");
    assert_holds(&cliplog.fails(2, &["copy", ""]), "empty");
}

#[test]
fn lists_make_control_characters_visible() {
    let cliplog = in_memory();
    cliplog.copy("\x1b]52;c;evil\x07\nnext");
    assert_holds(&cliplog.run(&["search"]), "␛]52;c;evil␇↵next");
    assert!(!cliplog.run(&["show", "1"]).contains('\x1b'));
    cliplog.fails(1, &["search", "absent"]);
    cliplog.fails(1, &["show", "9"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let cliplog = in_memory();
    cliplog.copy(&"line\n".repeat(100_000));
    for arguments in [&["paste"][..], &["show", "1"], &["export"], &["search", "--json"]] {
        let mut process = Process::spawn(cliplog.command(arguments).stdout(Stdio::piped()));
        drop(process.0.stdout.take());
        assert!(process.0.wait().unwrap().success(), "{arguments:?}");
    }
}

#[test]
fn watch_prints_new_copies() {
    let cliplog = in_memory();
    let printed = cliplog.folder().join("printed");
    let _watch = Process::spawn(cliplog.command(&["watch"]).stdout(std::fs::File::create(&printed).unwrap()));
    let text = || std::fs::read_to_string(&printed).unwrap();
    eventually("it watches", || cliplog.copy("probe") > 0 && text().contains("probe"));
    (0..20).for_each(|number| _ = cliplog.copy(&format!("copy {number}.")));
    eventually("each is printed once", || {
        (0..20).all(|number| text().matches(&format!("copy {number}.")).count() == 1)
    });
}

#[cfg(unix)]
#[test]
fn edit_opens_the_editor_and_the_log_tells() {
    let cliplog = in_memory().with("EDITOR", "sh -c 'echo edited >\"$0\"'");
    cliplog.copy("original");
    [["edit", "1"], ["pin", "1"], ["unpin", "1"]].iter().for_each(|command| _ = cliplog.run(command));
    assert_eq!(cliplog.run(&["paste"]), "edited");
    let events = cliplog.objects(&["log"]);
    assert_eq!(
        Vec::from_iter(events.iter().map(|event| &event["type"])),
        ["written", "edited", "pinned", "unpinned"]
    );
}

#[test]
fn a_menu_line_copies_its_entry() {
    let cliplog = in_memory();
    let text = format!("two\nlines {}", token("a1"));
    [&text, "newer"].into_iter().for_each(|text| _ = cliplog.copy(text));
    let menu = cliplog.run(&["search", "--menu"]);
    assert_eq!(menu, "2  newer\n1  two↵lines [secret: github-token]\n");
    cliplog.feed(&["copy", "--menu"], menu.lines().last().unwrap());
    assert_eq!(cliplog.run(&["paste"]), text);
    cliplog.fails(1, &["copy", "--menu"]);
}

#[test]
fn a_pause_for_a_span_ends_by_itself() {
    let cliplog = in_memory();
    cliplog.run(&["pause", "1h"]);
    cliplog.run(&["copy", "unrecorded"]);
    assert_has(&cliplog.status(), json!({"recording": false, "paused": true, "entries": 0}));
    cliplog.run(&["pause", "1s"]);
    eventually("it records", || cliplog.status()["recording"] == true);
}

#[cfg(unix)]
#[test]
fn the_end_of_a_pause_is_given_in_local_time() {
    let cliplog = unstarted().in_memory().with("TZ", "IST-5:30").started();
    cliplog.run(&["pause", "1h"]);
    assert_holds(cliplog.status()["reason"].as_str().unwrap(), "+05:30");
}

#[test]
fn a_config_gone_bad_keeps_the_settings_and_shows() {
    let cliplog =
        unstarted().in_memory().configured("\u{feff}\r\n[patterns]\r\nticket = 'T-\\d+'\r\n").started();
    cliplog.configure("\n\nmax_sise = 1");
    assert_holds(&cliplog.run(&["status"]), "line 3: unknown field `max_sise`");
    cliplog.copy("see T-42");
    assert_eq!(cliplog.mcp().read("text"), "see [secret: ticket]");
}

#[test]
fn a_config_caught_while_it_is_saved_keeps_the_settings() {
    let cliplog = unstarted().in_memory().configured("[patterns]\nticket = 'T-\\d+'").started();
    let (path, mut mcp) = (cliplog.home().join("config.toml"), cliplog.mcp());
    cliplog.copy("see T-42");
    std::fs::remove_file(&path).unwrap();
    assert_eq!(mcp.read("text"), "see [secret: ticket]");
    let empty = std::fs::File::create(&path).unwrap();
    assert_eq!(mcp.read("text"), "see [secret: ticket]");
    empty.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(mcp.read("text"), "see T-42");
}

#[test]
fn doctor_says_what_to_do() {
    let cliplog = unstarted().in_memory();
    assert_holds(&String::from_utf8(cliplog.output(&["doctor"], b"").stdout).unwrap(), "run `cliplog start`");
    let report = cliplog.started().run(&["doctor"]);
    ["backend", "session", "daemon", "key", "permissions", "recogniser", "listener"]
        .iter()
        .for_each(|part| assert_holds(&report, part));
}

#[test]
fn help_completions_and_the_man_page_print() {
    let cliplog = unstarted();
    assert_holds(&cliplog.run(&["--help"]), "Examples:");
    assert_holds(&cliplog.run(&["man"]), ".TH cliplog");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_holds(&cliplog.run(&["completions", shell]), "abbreviation");
    }
}
