//! The window, on Xvfb under Openbox: its hotkey beside CopyQ's, and its keys among a million entries.

use std::fs;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use cliplog_testbed::{Cliplog, Keyboard, Process, Screen, eventually, output_of};
use rustix::event::{PollFd, PollFlags, poll};
use x11rb::connection::Connection;
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::xproto::{ConnectionExt as _, ImageFormat, Window};
use x11rb::rust_connection::RustConnection;

use crate::corpus::Corpus;
use crate::measure::{Spread, time, unstarted};
use crate::scale::fill;

const OPENINGS: usize = 40;
/// All that CopyQ keeps, unless it is told otherwise.
const FEW: usize = 200;
const IDLE_TIME: Duration = Duration::from_secs(20);

/// Watches the screen through a connection of its own.
struct Observer(RustConnection);

impl Observer {
    fn focus(&self) -> Window {
        self.0.get_input_focus().unwrap().reply().unwrap().focus
    }

    /// Part of the rows, away from the search field and its caret.
    fn rows_of(&self, window: Window) -> Option<Vec<u8>> {
        let image = self.0.get_image(ImageFormat::Z_PIXMAP, window, 60, 150, 200, 16, !0);
        Some(image.unwrap().reply().ok()?.data)
    }

    /// Milliseconds from the hotkey until the window has the focus and shows its rows.
    fn openings(&self, keys: &mut Keyboard, hotkey: &str) -> Spread {
        let rest = || sleep(Duration::from_millis(500));
        let before = self.focus();
        keys.press(hotkey);
        eventually("it opens", || self.focus() != before);
        sleep(Duration::from_secs(2));
        let rows = self.rows_of(self.focus());
        assert!(rows.as_ref().is_some_and(|rows| rows.chunks(4).any(|pixel| pixel != &rows[..4])));
        let mut open = || {
            keys.press("esc");
            eventually("it closes", || self.focus() == before);
            rest();
            let start = Instant::now();
            keys.press(hotkey);
            while self.focus() == before || self.rows_of(self.focus()) != rows {
                assert!(start.elapsed() < Duration::from_secs(10));
                sleep(Duration::from_micros(300));
            }
            let took = start.elapsed().as_secs_f64() * 1e3;
            rest();
            took
        };
        let times = (0..OPENINGS).map(|_| open()).collect();
        keys.press("esc");
        times
    }

    /// Milliseconds from `act` to the last frame before the window has been still for `stillness`.
    fn last_frame(&self, stillness: Duration, act: impl FnOnce()) -> f64 {
        let start = Instant::now();
        act();
        let mut last = None;
        let wait = |timeout: Duration| {
            poll(&mut [PollFd::new(self.0.stream(), PollFlags::IN)], Some(&timeout.try_into().unwrap()))
        };
        while wait(if last.is_some() { stillness } else { Duration::from_secs(10) }).unwrap() > 0 {
            while self.0.poll_for_event().unwrap().is_some() {
                last = Some(start.elapsed());
            }
        }
        last.expect("nothing was drawn").as_secs_f64() * 1e3
    }
}

/// Over the processes of a user whose command line holds a word: MiB resident, MiB private, and CPU ticks.
fn usage(screen: &Screen, word: &str) -> [f64; 3] {
    let mut sums = [0.0; 3];
    for process in fs::read_dir("/proc").unwrap().map(|process| process.unwrap().path()) {
        let read =
            |name| String::from_utf8_lossy(&fs::read(process.join(name)).unwrap_or_default()).into_owned();
        if !read("cmdline").contains(word)
            || !read("environ").contains(&format!("DISPLAY={}\0", screen.display()))
        {
            continue;
        }
        let status = read("status");
        let mebibytes = |name| {
            status.split(name).nth(1).unwrap().split_whitespace().next().unwrap().parse::<f64>().unwrap()
                / 1024.0
        };
        let ticks: f64 =
            read("stat").split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum();
        sums = [sums[0] + mebibytes("VmRSS:"), sums[1] + mebibytes("RssAnon:"), sums[2] + ticks];
    }
    sums
}

fn print_idle_usage(name: &str, screen: &Screen, word: &str) {
    sleep(Duration::from_secs(2));
    let [.., ticks_before] = usage(screen, word);
    sleep(IDLE_TIME);
    let [resident, private, ticks] = usage(screen, word);
    println!(
        "{name}, hidden: {resident:.1} MiB resident, {private:.1} private; {} ticks of CPU in {IDLE_TIME:?}",
        ticks - ticks_before
    );
}

struct Desktop {
    observer: Observer,
    keys: Keyboard,
    _running: [Process; 2],
    screen: Screen,
}

impl Desktop {
    fn new() -> Self {
        let screen = Screen::x11();
        let running =
            [screen.window_manager(), Process::spawn(screen.command("xterm").stderr(Stdio::null()))];
        eventually("a terminal has the focus", || screen.focused_application() == "xterm");
        let observer = Observer(x11rb::connect(Some(screen.display())).unwrap().0);
        Self { observer, keys: screen.keyboard("us"), _running: running, screen }
    }

    fn cliplog_with(&self, texts: &[String]) -> Cliplog {
        let cliplog = unstarted().on(&self.screen).started();
        fill(&cliplog, texts);
        cliplog
    }
}

pub fn hotkey() {
    let texts = Corpus::new().entries(FEW);
    let mut desktop = Desktop::new();
    let cliplog = desktop.cliplog_with(&texts);
    let start = time(|| cliplog.run(&["window", "--hidden"]));
    let ours = desktop.observer.openings(&mut desktop.keys, "ctrl+alt+h");
    println!("cliplog: hotkey to a focused window with its rows {ours}; its process starts in {start:.0} ms");
    print_idle_usage("cliplog's window", &desktop.screen, "cliplog\0window");
    print_idle_usage("with its daemon", &desktop.screen, "cliplog\0");
    cliplog.run(&["window", "--quit"]);
    drop(cliplog);

    let screen = &desktop.screen;
    let _server = Process::spawn(screen.command("copyq").stdout(Stdio::null()).stderr(Stdio::null()));
    let ask = |script: &str| {
        output_of(screen.command("copyq").args(["eval", "-"]), script.as_bytes()).status.success()
    };
    eventually("CopyQ runs", || ask("config('hide_main_window', true)"));
    assert!(ask(&format!("add.apply(this, {})", serde_json::json!(texts))));
    assert!(ask(
        "setCommands([{name: 'show', cmd: 'copyq: toggle()', isGlobalShortcut: true, globalShortcuts: ['ctrl+alt+h']}]); hide()"
    ));
    sleep(Duration::from_secs(2));
    let theirs = desktop.observer.openings(&mut desktop.keys, "ctrl+alt+h");
    println!("CopyQ: {theirs}; cliplog needs {:.2} of its median", ours.p50 / theirs.p50);
    print_idle_usage("CopyQ", screen, "copyq");
}

pub fn keys() {
    let mut corpus = Corpus::new();
    let mut desktop = Desktop::new();
    let mut cliplog = desktop.cliplog_with(&corpus.entries(1_000_000));
    // Two words that seldom stand together, so that the last keys of each query find them only by words.
    let pairs = corpus.words.chunks(2).step_by(1500).map(|words| words.join(" "));
    let queries = Vec::from_iter(pairs.filter(|query| query.is_ascii()));
    for scale in ["1", "2"] {
        cliplog.set("WINIT_X11_SCALE_FACTOR", scale);
        cliplog.run(&["window", "--hidden"]);
        let Desktop { observer, keys, screen, .. } = &mut desktop;
        let opening = observer.openings(keys, "ctrl+alt+h");
        keys.press("ctrl+alt+h");
        eventually("it opens", || screen.focused_application() == "cliplog");
        sleep(Duration::from_secs(1));
        observer.0.damage_query_version(1, 1).unwrap().reply().unwrap();
        let damage = observer.0.generate_id().unwrap();
        observer
            .0
            .damage_create(damage, observer.focus(), ReportLevel::RAW_RECTANGLES)
            .unwrap()
            .check()
            .unwrap();
        let mut typing = Vec::new();
        for query in &queries {
            typing.extend(
                query.chars().map(|key| {
                    observer.last_frame(Duration::from_millis(400), || keys.write(&key.to_string()))
                }),
            );
            observer.last_frame(Duration::from_millis(100), || keys.press("ctrl+u"));
        }
        let count = typing.len();
        let mut scroll = |key| {
            Spread::from_iter(
                (0..300).map(|_| observer.last_frame(Duration::from_millis(30), || keys.press(key))),
            )
        };
        let rows = scroll("down");
        let pages = scroll("pagedown");
        println!(
            "scale {scale}: it opens in {opening}; {count} keys to their results {}",
            Spread::from_iter(typing)
        );
        println!("scale {scale}: a row further down {rows}; a page {pages}");
        keys.press("esc");
        print_idle_usage("cliplog's window", screen, "cliplog\0window");
        cliplog.run(&["window", "--quit"]);
    }
}
