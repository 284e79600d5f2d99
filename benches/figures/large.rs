//! What the largest copies cost: the daemon's peak memory, and the time of a list that holds them.

use std::io::Cursor;
use std::time::Duration;

use cliplog_testbed::{Cliplog, Screen, eventually_within, offer};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::json;

use crate::corpus::{Corpus, import_lines};
use crate::measure::{Spread, mebibytes, time, unstarted};

const TEXT_SIZE: usize = 64 << 20;
const SIDE: u32 = 10_000;
const LAST_WORD: &str = "zanzibarlastword";
const TIMEOUT: Duration = Duration::from_secs(600);

pub fn run() {
    let screen = Screen::x11();
    let cliplog = unstarted().on(&screen).started();
    let mut corpus = Corpus::new();
    let notes = Vec::from_iter((0..2000).map(|_| corpus.entry()));
    cliplog.feed(&["import", "-"], import_lines(&notes));
    cliplog.await_index();
    let before = lists(&cliplog);

    let application = screen.offer([offer("UTF8_STRING", distinct_words(&mut corpus))]);
    let mut mcp = cliplog.mcp();
    // Searching goes on while the text is indexed, which is the worse case.
    eventually_within(TIMEOUT, "the last word is found in the index", || {
        let is_indexed = cliplog.status()["indexPending"] == 0;
        mcp.texts(json!({"query": LAST_WORD})).len() == 1 && is_indexed
    });
    assert_eq!(mcp.texts(json!({"query": LAST_WORD, "mode": "words"})).len(), 1);
    println!(
        "64 MiB of distinct words, copied, indexed and searched: {:.0} MiB",
        mebibytes(&cliplog, "VmHWM")
    );
    drop(application);

    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        let _small = screen.copy("small");
        cliplog.restart();
        let _application = screen.offer([offer(format.to_mime_type(), image(format))]);
        eventually_within(TIMEOUT, "its text is recognised", || {
            let is_listed = cliplog.mcp().search(json!({}))["entries"][0]["kind"] == "image";
            is_listed && cliplog.status()["recognitionPending"] == 0
        });
        assert!(cliplog.mcp().call("clipboard_read", json!({}))["result"]["content"][0]["data"].is_string());
        let peak = mebibytes(&cliplog, "VmHWM");
        println!("100 megapixels as {format:?}, copied, recognised and read by a guest: {peak:.0} MiB");
    }

    cliplog.await_index();
    cliplog.restart();
    for ((name, before), (_, after)) in before.into_iter().zip(lists(&cliplog)) {
        println!(
            "the default list {name}: {before} without them, {after} with them, {:.2}x",
            after.p50 / before.p50
        );
    }
}

fn lists(cliplog: &Cliplog) -> [(&'static str, Spread); 2] {
    let mut mcp = cliplog.mcp();
    let by_command = (0..100).map(|_| time(|| cliplog.run(&["search"]))).collect();
    let by_tool = (0..100).map(|_| time(|| mcp.call("search_clipboard_history", json!({})))).collect();
    [("by a command", by_command), ("over MCP", by_tool)]
}

fn distinct_words(corpus: &mut Corpus) -> String {
    let mut text = String::with_capacity(TEXT_SIZE);
    while text.len() + 9 + LAST_WORD.len() <= TEXT_SIZE {
        text.extend((0..8).map(|_| corpus.random.lowercase()));
        text.push(' ');
    }
    text + LAST_WORD
}

fn image(format: ImageFormat) -> Vec<u8> {
    let pixels = RgbaImage::from_fn(SIDE, SIDE, |x, y| Rgba([(x / 40) as u8, (y / 40) as u8, 200, 255]));
    let mut bytes = Cursor::new(Vec::new());
    image::DynamicImage::from(pixels).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}
