//! 64 HTTP clients search and read for a minute, during a burst of copies.

use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use cliplog_testbed::Screen;
use serde_json::json;

use crate::corpus::Corpus;
use crate::measure::{Spread, mebibytes, time, unstarted};

const ENTRIES: usize = 100_000;
const COPIES: u32 = 1200;
const LENGTH: Duration = Duration::from_secs(60);

pub fn run() {
    let screen = Screen::x11();
    let mut corpus = Corpus::new();
    let cliplog = unstarted().on(&screen).started();
    crate::scale::fill(&cliplog, &corpus.entries(ENTRIES));
    let _first = screen.copy("first");
    let http = cliplog.api();
    let end = Instant::now() + LENGTH;
    let client = |number: u64| {
        let mut random = fastrand::Rng::with_seed(number);
        let mut times = Vec::new();
        let mut errors = Vec::new();
        while Instant::now() < end {
            let word = &corpus.words[random.usize(..5000)];
            times.push(time(|| {
                let reply = match random.u8(..4) {
                    0 => http.get(&format!("/v1/history?query={word}")),
                    1 => http.get(&format!("/v1/history/{}", random.usize(1..ENTRIES))),
                    2 => http.call("search_clipboard_history", json!({"query": word})),
                    _ => http.call("clipboard_read", json!({})),
                };
                if reply.status != 200 || reply.text().contains(r#""isError":true"#) {
                    errors.push(reply.text());
                }
            }));
        }
        (times, errors)
    };
    let (memory, outcomes) = scope(|scope| {
        let clients = Vec::from_iter((0..64).map(|number| scope.spawn(move || client(number))));
        scope.spawn(|| crate::capture::burst(&screen, COPIES, LENGTH / COPIES));
        let mut memory = Vec::new();
        for _ in 0..5 {
            sleep(LENGTH / 6);
            memory.push(mebibytes(&cliplog, "VmRSS").round());
        }
        (memory, Vec::from_iter(clients.into_iter().map(|client| client.join().unwrap())))
    });
    let errors = Vec::from_iter(outcomes.iter().flat_map(|(_, errors)| errors));
    for error in errors.iter().take(3) {
        println!("{error}");
    }
    let errors = errors.len();
    let times = Vec::from_iter(outcomes.into_iter().flat_map(|(times, _)| times));
    println!(
        "{} requests a second; {}; {errors} errors",
        times.len() as u64 / LENGTH.as_secs(),
        Spread::from_iter(times)
    );
    let recorded = cliplog.status()["entries"].as_u64().unwrap() as usize - ENTRIES - 1;
    println!("{recorded} of {COPIES} copies 50 ms apart; MiB resident every 10 s: {memory:?}");
}
