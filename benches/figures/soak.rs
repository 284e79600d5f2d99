//! Half an hour of everything at once. `SOAK_MINUTES` sets another length.

use std::io::Cursor;
use std::time::{Duration, Instant};

use cliplog_testbed::{Cliplog, Screen, eventually, offer};
use serde_json::json;

use crate::corpus::Corpus;
use crate::measure::unstarted;

const PHASES: u32 = 15;
const FIGURES: [&str; 4] = ["MiB resident", "threads", "descriptors", "MiB on disk"];

fn at_rest(cliplog: &Cliplog) -> [u64; 4] {
    cliplog.await_index();
    // Idle workers end after ten seconds.
    std::thread::sleep(Duration::from_secs(12));
    let descriptors = std::fs::read_dir(format!("/proc/{}/fd", cliplog.pid())).unwrap().count() as u64;
    [
        cliplog.process_figure("VmRSS") >> 10,
        cliplog.process_figure("Threads"),
        descriptors,
        cliplog.disk_use() >> 20,
    ]
}

pub fn run() {
    let minutes = std::env::var("SOAK_MINUTES").map_or(30, |minutes| minutes.parse().unwrap());
    let mut screen = Screen::x11();
    let mut corpus = Corpus::new();
    let mut samples = Vec::new();
    let cliplog =
        unstarted().on(&screen).configured("max_size = '100MiB'\nrecognition_timeout = '1s'").started();
    let http = cliplog.api();
    let mut step = 0;
    println!("phase, steps: {FIGURES:?}");
    for phase in 1..=PHASES {
        let end = Instant::now() + Duration::from_secs(60 * minutes) / PHASES;
        let application = screen.application();
        let mut mcp = cliplog.mcp();
        while Instant::now() < end {
            step += 1;
            let text = format!("<{step}> {}", corpus.entry());
            let choice = corpus.random.u8(..100);
            application.copy([offer("UTF8_STRING", &text), offer("text/html", format!("<p>{step}</p>"))]);
            let mut found = json!(null);
            eventually("the copy is found", || {
                found = mcp.search(json!({"query": format!("<{step}> ")}))["entries"][0]["id"].clone();
                !found.is_null()
            });
            match choice {
                0..2 => {
                    let mut bytes = Cursor::new(Vec::new());
                    let shade = |_, _| [corpus.random.u8(..); 3].into();
                    image::RgbImage::from_fn(1920, 1080, shade)
                        .write_to(&mut bytes, image::ImageFormat::Png)
                        .unwrap();
                    application.copy([offer("image/png", bytes.into_inner())]);
                    assert_eq!(mcp.ok("clipboard_read", json!({}))["width"], 1920);
                }
                2..12 => _ = cliplog.run(&["forget", &found.to_string()]),
                12..22 => mcp = cliplog.mcp(),
                22..32 => _ = mcp.ok("clipboard_write", json!({"entryId": found})),
                32..60 => assert_eq!(
                    http.get(&format!("/v1/history?mode=words&query={}", corpus.words[step % 999])).status,
                    200
                ),
                _ => {}
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        samples.push(at_rest(&cliplog));
        println!("{phase}, {step}: {:?}", samples.last().unwrap());
        // The kills come first, so that one daemon lives long enough to show a leak.
        if phase <= PHASES / 3 {
            cliplog.kill();
            cliplog.run(&["start"]);
        }
        screen.stop();
        screen.start();
        eventually("it records again", || cliplog.status()["recording"] == true);
    }
    print!("{}", cliplog.run(&["verify"]));
    for (figure, name) in FIGURES.iter().enumerate() {
        let most = |samples: &[[u64; 4]]| samples.iter().map(|sample| sample[figure]).max().unwrap();
        let (earlier, later) = samples.split_at(samples.len() * 2 / 3);
        assert!(most(later) <= most(earlier) * 5 / 4 + 2, "{name} grew");
    }
}
