//! The limits on the history: no slip in them, and no one copy or guest, empties it.

use crate::common::*;

fn with_notes(config: &str, notes: String) -> Cliplog {
    let cliplog = unstarted().in_memory().configured(config).started();
    cliplog.feed(&["import", "-"], notes);
    cliplog
}

#[test]
fn a_changed_limit_that_would_erase_much_waits_for_prune() {
    let slips =
        [("max_age = '6m'", "6 minutes"), ("max_entries = 10", "10 entries"), ("max_size = 4000", "3.9 KiB")];
    for (slip, read_as) in slips {
        let cliplog = with_notes("", old_notes(200));
        cliplog.configure(slip);
        cliplog.copy("new");
        assert_holds(&cliplog.run(&["status"]), &format!("read as {read_as}"));
        cliplog.run(&["stop"]);
        assert_holds(&String::from_utf8(cliplog.output(&["start"], b"").stderr).unwrap(), "cliplog prune");
        cliplog.copy("newer");
        assert_holds(&cliplog.fails(2, &["prune"]), "--yes");
        assert_eq!(count_notes(&cliplog), 200, "{slip}");

        let pruned = cliplog.json(&["prune", "--yes"]);
        assert!(pruned["erased"].as_u64() > Some(190) && pruned["erased"] == pruned["overTheLimits"]);
        cliplog.restart();
        assert!(!cliplog.run(&["status"]).contains("prune"));
        assert_holds(&cliplog.run(&["prune"]), "Over the limits: 0 of");
        assert_eq!(cliplog.texts()[..2], ["newer", "new"]);
    }
}

#[test]
fn a_slip_waits_in_a_young_history_and_at_a_start_and_the_limit_before_holds() {
    let cliplog = with_notes("max_entries = 200", notes(200));
    cliplog.run(&["stop"]);
    cliplog.configure("max_age = '6m'\nmax_entries = 20");
    cliplog.run(&["start"]);
    assert_eq!(cliplog.run(&["status"]).matches("prune --yes").count(), 2);
    cliplog.copy("one more");
    assert_eq!(cliplog.status()["entries"], 198);

    cliplog.configure("max_age = '6mo'\nmax_entries = 190");
    assert_holds(&cliplog.run(&["status"]), "190 entries, 6 months");
    eventually("a small change applies by itself", || cliplog.status()["entries"] == 189);
}

#[test]
fn one_large_copy_goes_first() {
    // Over the whole limit, and over what is left of it.
    for size in [5_000_000, 3_300_000] {
        let cliplog = with_notes("max_size = '10MiB'", notes(2000));
        let id = cliplog.copy(&"a line of a log\n".repeat(size / 16));
        assert_holds(&cliplog.run(&["status"]), &format!("Entry {id} is too large for max_size"));
        assert_eq!(cliplog.status()["entries"], 2001);
        cliplog.copy("next");
        eventually("it has gone", || {
            cliplog.output(&["show", &id.to_string()], b"").status.code() == Some(1)
        });
        assert_holds(&cliplog.run(&["status"]), "went first");
        assert_eq!(count_notes(&cliplog), 2000);
    }
}

#[test]
fn neither_a_large_pin_nor_a_run_of_large_copies_pushes_the_notes_out() {
    let cliplog = with_notes("max_size = '4MiB'", notes(2000));
    let pinned = cliplog.copy(&"a line of a log\n".repeat(100_000));
    cliplog.run(&["pin", &pinned.to_string()]);
    for number in 0..20 {
        cliplog.copy(&format!("{number:02} a line of a log\n").repeat(6000));
    }
    assert_eq!(count_notes(&cliplog), 2000);
    assert!(cliplog.search(&["00 a line"]).is_empty() && cliplog.search(&["18 a line"]).len() == 1);
}

#[test]
fn guests_have_a_tenth_and_evict_their_own_first() {
    for (limit, most_of_theirs) in [(210, 10), (1000, 100)] {
        let cliplog = with_notes(&format!("max_entries = {limit}"), notes(200));
        let mut mcp = cliplog.mcp();
        mcp.ok("set_clipboard", json!({"text": "taken up by the owner"}));
        cliplog.copy("taken up by the owner");
        for number in 0..250 {
            mcp.ok("set_clipboard", json!({"text": format!("flood {number}")}));
        }
        cliplog.copy("the owner's");
        let theirs = || cliplog.search(&["flood", "-n", "1000"]);
        eventually("they keep to their share", || theirs().len() <= most_of_theirs);
        assert_eq!(theirs()[0], "flood 249");
        assert_eq!(count_notes(&cliplog), 200);
        assert_eq!(cliplog.search(&["taken up"]).len(), 1);
        cliplog.run(&["verify"]);
    }
}

#[test]
fn guests_gain_no_room_by_size_or_by_pinning() {
    let cliplog = with_notes("max_size = '1MiB'\nmax_entries = 300", notes(200));
    let (mut mcp, http) = (cliplog.mcp(), cliplog.api());
    for number in 0..60 {
        let written = mcp.ok("set_clipboard", json!({"text": format!("{number} flood").repeat(1000)}));
        let path = format!("/v1/history/{}", written["id"]);
        assert_eq!(http.send("PATCH", &path, json!({"pinned": true})).status, 200);
    }
    assert_eq!(count_notes(&cliplog), 200);
    assert!(cliplog.search(&["flood"]).len() <= 5);
}

#[test]
fn the_newest_copy_is_kept_when_pins_fill_the_limit() {
    let pins = lines((1..=5).map(|number| json!({"text": format!("pin {number}"), "pinned": true})));
    let cliplog = with_notes("max_entries = 5", pins);
    for text in ["first", "second"] {
        cliplog.copy(text);
        assert_eq!(cliplog.run(&["paste"]), text);
        assert_eq!(cliplog.texts()[..2], [text, "pin 5"]);
    }
    assert_holds(&cliplog.run(&["status"]), "Pins fill max_entries");
}

#[test]
fn an_import_does_not_push_out_the_history() {
    let cliplog = with_notes("max_entries = 300", notes(200));
    let others = lines((0..1000).map(|number| json!({"text": format!("{number} {}", "other ".repeat(800))})));
    let output = cliplog.output(&["import", "-"], others.as_bytes());
    assert_holds(&String::from_utf8(output.stderr).unwrap(), "cliplog prune");
    cliplog.restart();
    cliplog.copy("new");
    assert_eq!(count_notes(&cliplog), 200);
    cliplog.run(&["prune", "--yes"]);
    assert_eq!(cliplog.status()["entries"], 297);
}

#[test]
fn a_bare_m_waits_even_in_an_empty_history() {
    let cliplog = with_notes("max_age = '6m'", old_notes(3));
    assert_holds(&cliplog.run(&["status"]), "read as 6 minutes");
    assert_eq!(count_notes(&cliplog), 3);
    cliplog.configure("max_age = '6min'");
    eventually("they go", || cliplog.status()["entries"] == 0);
}

#[test]
fn an_import_that_is_cut_off_by_a_stop_pushes_nothing_out() {
    use std::io::Write;
    let cliplog = with_notes("max_entries = 300", notes(200));
    let import = Process::spawn(cliplog.command(&["import", "-"]).stdin(std::process::Stdio::piped()));
    let others = lines((0..1000).map(|number| json!({"text": format!("{number} {}", "other ".repeat(800))})));
    import.0.stdin.as_ref().unwrap().write_all(others.as_bytes()).unwrap();
    eventually("a part is in", || cliplog.status()["entries"].as_u64() > Some(300));
    cliplog.restart();
    cliplog.copy("new");
    assert_eq!(count_notes(&cliplog), 200);
}
