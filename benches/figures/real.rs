//! 100,000 entries of real text, through the real binary, beside Ringboard and FTS5.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use cliplog_testbed::Cliplog;
use serde_json::json;

use crate::measure::{Spread, mebibytes_of, time, unstarted};
use crate::real_text;
use crate::ringboard::Ringboard;
use crate::scale::{describe, fill};
use crate::search::Fts5;

pub fn run() {
    let texts = real_text::entries(100_000);
    describe(&texts);
    let queries = real_text::queries(&texts, 1000);
    let cliplog = unstarted().in_memory().started();
    fill(&cliplog, &texts);
    let mut ringboard = Ringboard::start(None);
    ringboard.fill(&texts);
    assert_eq!(ringboard.texts().len(), texts.len());
    let peer = Fts5::build(&cliplog.folder().join("fts5.db"), &texts);
    assert!(cliplog.beside("sync").status().unwrap().success());

    idle("after the import", &cliplog, &ringboard);
    cliplog.restart();
    ringboard.restart();
    idle("after a start", &cliplog, &ringboard);
    commands(&cliplog, &ringboard, &queries[..200]);
    over_mcp(&cliplog, &peer, &queries);
    cliplog.copy("one more copy");
    idle("after the searches and a copy", &cliplog, &ringboard);
}

fn idle(when: &str, cliplog: &Cliplog, ringboard: &Ringboard) {
    let pids = [cliplog.pid(), ringboard.pid()];
    sleep(Duration::from_secs(5));
    let [ours, theirs] = pids.map(|pid| {
        format!("{:.1} MiB private, {:.1} resident", mebibytes_of(pid, "RssAnon"), mebibytes_of(pid, "VmRSS"))
    });
    println!("idle {when}: {ours}; Ringboard's server {theirs}");
}

fn commands(cliplog: &Cliplog, ringboard: &Ringboard, queries: &[String]) {
    let whole = |mut command: Command| {
        command.stdin(Stdio::null()).stdout(Stdio::null());
        time(|| assert!(command.status().unwrap().code().is_some_and(|code| code < 2)))
    };
    let (mut ours, mut theirs, mut least) = (Vec::new(), Vec::new(), Vec::new());
    for run in queries.chunks(20) {
        ours.extend(run.iter().map(|query| whole(cliplog.command(&["search", "--", query]))));
        theirs.extend(run.iter().map(|query| whole(ringboard.command(&["search", "-i", "--", query]))));
        least.extend(run.iter().map(|_| whole(cliplog.beside("/bin/true"))));
    }
    let [ours, theirs, least] = [ours, theirs, least].map(Spread::from_iter);
    let ratio = theirs.p50 / ours.p50;
    println!("a whole search command: {ours}; Ringboard {theirs}; {ratio:.1} times faster; `true` {least}");
}

fn over_mcp(cliplog: &Cliplog, peer: &Fts5, queries: &[String]) {
    let mut mcp = cliplog.mcp();
    // This also warms both caches. An assistant does not find what is masked.
    let mut differing = 0;
    for query in queries {
        let page = mcp.search(json!({"query": query}));
        let ids = page["entries"].as_array().unwrap().iter().map(|entry| entry["id"].as_u64().unwrap());
        differing += usize::from(!ids.eq(peer.search(query)));
    }
    assert!(differing * 100 <= queries.len(), "{differing} results differ");
    let mut search = |query| time(|| mcp.call("search_clipboard_history", json!({"query": query})));
    let ours = Spread::from_iter(queries.iter().map(&mut search));
    let theirs = Spread::from_iter(queries.iter().map(|query| time(|| peer.search(query))));
    let ratio = theirs.p95 / ours.p95;
    println!("substring over MCP: {ours}; FTS5, in this process: {theirs}; {differing} results differ");
    println!("at p95: {:.2} ms against {:.2} ms; {ratio:.1} times faster", ours.p95, theirs.p95);
}
