//! Recording, reading and starting, each beside a peer on the same X server.

use std::collections::HashSet;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use cliplog_testbed::{Mcp, Process, Screen, eventually, offer, output_of};
use serde_json::json;

use crate::measure::{Spread, time, unstarted};
use crate::ringboard::Ringboard;

const COPIES: u32 = 1000;

pub fn burst(screen: &Screen, copies: u32, gap: Duration) {
    let application = screen.application();
    let mut due = Instant::now();
    for number in 0..copies {
        application.copy([offer("UTF8_STRING", format!("copy number {number}"))]);
        // A late copy must not crowd the next one.
        due = (due + gap).max(Instant::now() + gap / 2);
        sleep(due.saturating_duration_since(Instant::now()));
    }
    sleep(Duration::from_secs(2));
}

fn beside_ringboard() {
    let gap = Duration::from_millis(1);
    let kept = |texts: Vec<String>| {
        HashSet::<String>::from_iter(texts.into_iter().filter(|text| text.starts_with("copy number"))).len()
    };
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..5 {
        let screen = Screen::x11();
        let cliplog = unstarted().on(&screen).started();
        burst(&screen, COPIES, gap);
        ours.push(kept(cliplog.search(&["-n", "2000"])));
        drop(cliplog);

        let screen = Screen::x11();
        let ringboard = Ringboard::start(Some(&screen));
        let _watcher = ringboard.watch();
        let application = screen.application();
        eventually("Ringboard records a slow copy", || {
            application.copy([offer("UTF8_STRING", "a first copy")]);
            !ringboard.texts().is_empty()
        });
        burst(&screen, COPIES, gap);
        theirs.push(kept(ringboard.texts()));
    }
    println!("of {COPIES} copies 1 ms apart, cliplog keeps {ours:?}; Ringboard {theirs:?}");
}

pub fn rate() {
    beside_ringboard();
    let gap = Duration::from_millis(5);
    for triggers in [0, 100] {
        let screen = Screen::x11();
        let cliplog = unstarted().on(&screen).started();
        for number in 0..triggers {
            let effect = ["--forget", "--hide", "--pin"][number % 3];
            cliplog.run(&[
                "trigger",
                "set",
                &format!("t{number}"),
                "--regex",
                &format!(r"(?i)ticket-{number}-\d+"),
                effect,
            ]);
        }
        burst(&screen, COPIES, gap);
        println!(
            "cliplog, {triggers} triggers: {} of {COPIES} copies 5 ms apart",
            cliplog.status()["entries"]
        );
    }
    let screen = Screen::x11();
    let _server = Process::spawn(screen.command("copyq").stdout(Stdio::null()).stderr(Stdio::null()));
    let ask = |words: &[&str]| output_of(screen.command("copyq").args(words), b"");
    eventually("CopyQ runs", || ask(&["config", "maxitems", "2000"]).status.success());
    let count = || String::from_utf8_lossy(&ask(&["count"]).stdout).trim().parse::<u32>().unwrap();
    eventually("CopyQ records a slow copy", || {
        burst(&screen, 1, gap);
        count() == 1
    });
    burst(&screen, COPIES, gap);
    println!("CopyQ: {} of {COPIES}", count() - 1);
}

pub fn read() {
    let screen = Screen::x11();
    let cliplog = unstarted().on(&screen).started();
    let mut mcp = cliplog.mcp();
    let _owner = screen.copy_by_tool("UTF8_STRING", "some copied text");
    eventually("it is recorded", || cliplog.status()["entries"] == 1);
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..10 {
        let mut read = || {
            assert_eq!(mcp.call("clipboard_read", json!({}))["result"]["structuredContent"]["byteSize"], 16)
        };
        ours.extend((0..100).map(|_| time(&mut read)));
        let xclip = || {
            screen.command("/usr/bin/xclip").args(["-selection", "clipboard", "-o"]).output().unwrap().stdout
        };
        theirs.extend((0..100).map(|_| time(|| assert_eq!(xclip().len(), 16))));
    }
    let [ours, theirs] = [ours, theirs].map(Spread::from_iter);
    println!("clipboard_read {ours}; xclip -o {theirs}; {:.1} times faster", theirs.p50 / ours.p50);
}

pub fn start() {
    let screen = Screen::x11();
    let cliplog = unstarted().on(&screen).started();
    let ours = Spread::from_iter((0..50).map(|_| time(|| cliplog.mcp())));
    let peer = || Mcp::connect(screen.command("mcp-clipboard").stderr(Stdio::null()));
    let theirs = Spread::from_iter((0..7).map(|_| time(peer)));
    println!("initialize {ours}; mcp-clipboard {theirs}; {:.0} times sooner", theirs.p50 / ours.p50);
}
