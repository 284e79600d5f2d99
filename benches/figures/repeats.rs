//! How an import grows where every line holds the same text.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::measure::{time, unstarted};

const FEWER: i64 = 20_000;
const MORE: i64 = 4 * FEWER;

pub fn run() {
    compare("equal lines", |_| json!({"text": "same"}));
    compare("each copied later", |number| json!({"text": "same", "copiedAt": moment(number)}));
    compare("each an entry of its own", |number| json!({"text": "same", "twin": number}));
    compare(
        "each from another application",
        |number| json!({"text": "same", "copiedAt": moment(number), "app": format!("app {number}")}),
    );
}

fn compare(name: &str, line: fn(i64) -> Value) {
    let [fewer, more] = [FEWER, MORE].map(|count| {
        let cliplog = unstarted().in_memory().started();
        let lines = String::from_iter((0..count).map(|number| format!("{}\n", line(number))));
        time(|| cliplog.feed(&["import", "-"], lines))
    });
    println!("{name}: {FEWER} in {fewer:.0} ms, {MORE} in {more:.0} ms, {:.1}x", more / fewer);
}

fn moment(number: i64) -> Timestamp {
    Timestamp::from_second(1_700_000_000 + number).unwrap()
}
