//! What a large history costs: to build, to keep, to add to, to erase from, and to pick from.

use std::time::Duration;

use cliplog_testbed::Cliplog;
use serde_json::json;

use crate::corpus::{Corpus, import_lines};
use crate::measure::{Spread, mebibytes, mebibytes_of, time, unstarted};
use crate::search::{self, Fts5};

/// Returns the milliseconds from the start of the import until the index is whole.
pub fn fill(cliplog: &Cliplog, texts: &[String]) -> f64 {
    let path = cliplog.folder().join("corpus.jsonl");
    std::fs::write(&path, import_lines(texts)).unwrap();
    time(|| {
        cliplog.run(&["import", path.to_str().unwrap()]);
        cliplog.await_index();
    })
}

/// Returns their bytes.
pub fn describe(texts: &[String]) -> usize {
    let mut sizes = Vec::from_iter(texts.iter().map(String::len));
    sizes.sort_unstable();
    let bytes: usize = sizes.iter().sum();
    println!(
        "{} entries, {:.0} MB, median {} bytes",
        texts.len(),
        bytes as f64 / 1e6,
        sizes[texts.len() / 2]
    );
    bytes
}

pub fn run(count: usize) {
    let mut corpus = Corpus::new();
    let texts = corpus.entries(count);
    let raw = describe(&texts) as f64;

    let cliplog = unstarted().in_memory().started();
    let ours = fill(&cliplog, &texts) / 1e3;
    let peak = mebibytes(&cliplog, "VmHWM");
    let mut peer = None;
    let path = cliplog.folder().join("fts5.db");
    let theirs = time(|| peer = Some(Fts5::build(&path, &texts))) / 1e3;
    println!(
        "import and index: {ours:.1} s in {peak:.0} MiB; FTS5 {theirs:.1} s; {:.1} times faster",
        theirs / ours
    );
    let [ours, theirs] = [cliplog.disk_use(), path.metadata().unwrap().len()].map(|bytes| bytes as f64 / raw);
    println!("disk: {ours:.1} times the text; FTS5 {theirs:.1}");

    cliplog.run(&["stop"]);
    let home = cliplog.folder().join("copy");
    assert!(cliplog.beside("cp").arg("-r").args([&cliplog.home(), &home]).status().unwrap().success());
    assert!(cliplog.beside("sync").status().unwrap().success());
    search::compare(&home, &peer.unwrap(), &mut corpus, &texts);

    cliplog.run(&["start"]);
    cliplog.copy("a first copy");
    cliplog.search(&["an absent text"]);
    let pid = cliplog.pid();
    std::thread::sleep(Duration::from_secs(5));
    let [private, resident] = ["RssAnon", "VmRSS"].map(|figure| mebibytes_of(pid, figure));
    println!("idle after a copy and a search: {private:.1} MiB private, {resident:.1} resident");
    println!("the first search after that: {:.1} ms", time(|| cliplog.search(&["an absent text"])));
    crate::picker::run(&cliplog, &corpus);
    filter(&cliplog);

    let small = unstarted().in_memory().started();
    fill(&small, &texts[..1000]);
    for (entries, cliplog) in [(1000, &small), (count, &cliplog)] {
        let mut mcp = cliplog.mcp();
        let copy = Spread::from_iter(
            (0..300)
                .map(|number| time(|| mcp.call("set_clipboard", json!({"text": format!("new {number}")})))),
        );
        let reopen = Spread::from_iter((0..10).map(|_| {
            cliplog.kill();
            time(|| cliplog.run(&["start"]))
        }));
        let forget = Spread::from_iter(
            (1..=10).map(|step| time(|| cliplog.run(&["forget", &(entries / 11 * step).to_string()]))),
        );
        cliplog.await_index();
        let whole = time(|| {
            cliplog.run(&["forget", &(entries / 2 + 1).to_string()]);
            cliplog.await_index();
        });
        println!(
            "at {entries}: a durable copy {copy}; reopening after a kill {reopen}; a forget {forget}, and {whole:.0} ms until its index is whole"
        );
    }
}

/// Each finds nothing, and so has to rule the whole history out.
fn filter(cliplog: &Cliplog) {
    let mut mcp = cliplog.mcp();
    for (name, value) in [("site", "absent.example"), ("until", "2001-01-01"), ("app", "absent")] {
        let times = Spread::from_iter(
            (0..50).map(|_| time(|| mcp.call("search_clipboard_history", json!({name: value})))),
        );
        println!("a search by `{name}` alone that finds nothing: {times}");
    }
}
