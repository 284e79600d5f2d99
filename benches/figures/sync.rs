//! Two daemons on loopback: a fresh copy, a first merge, and an exchange with nothing new.

use std::time::Duration;

use cliplog_testbed::{Cliplog, ON_LOOPBACK, Screen, offer};

use crate::corpus::{Corpus, import_lines};
use crate::measure::{Spread, mebibytes, time, unstarted};
use crate::real_text;

const COPIES: usize = 200;
const EXCHANGES: usize = 50;
const LONG: usize = 100_000;

pub fn run() {
    copy_to_paste();
    let seeded = Corpus::new().entries(LONG);
    for (name, texts) in
        [("seeded", &seeded[..1000]), ("seeded", &seeded), ("real", &real_text::entries(LONG))]
    {
        first_merge(name, texts);
    }
}

fn device() -> Cliplog {
    unstarted().configured(&format!("recognise_text = false\n{ON_LOOPBACK}"))
}

fn copy_to_paste() {
    let screens = [Screen::x11(), Screen::x11()];
    let [desktop, laptop] = [0, 1].map(|place| device().on(&screens[place]).started());
    desktop.pair("desktop", &laptop, "laptop");
    let application = screens[0].application();
    // The time includes a whole paste by xclip, and up to one that came too early.
    let until_it_pastes = |screen: &Screen, text: String| {
        std::thread::sleep(Duration::from_millis(100));
        time(|| {
            application.copy([offer("UTF8_STRING", &text)]);
            while screen.paste_text().as_ref() != Some(&text) {}
        })
    };
    for (name, screen) in [("the other device", &screens[1]), ("the same display", &screens[0])] {
        let times = Spread::from_iter(
            (0..COPIES).map(|number| until_it_pastes(screen, format!("copy {number} for {name}"))),
        );
        println!("from a copy to its paste on {name}: {times}");
    }
    std::thread::sleep(Duration::from_secs(8));
    println!("idle with sync on: {:.1} MiB private", mebibytes(&laptop, "RssAnon"));
}

fn first_merge(name: &str, texts: &[String]) {
    let [desktop, laptop] = [(); 2].map(|()| device().in_memory().started());
    let lines = import_lines(texts);
    let import = time(|| desktop.feed(&["import", "-"], lines));
    let indexed_import = import + time(|| desktop.await_index());
    // The peak is to be that of the merge.
    desktop.restart();
    let merge = time(|| desktop.pair("desktop", &laptop, "laptop"));
    let indexed_merge = merge + time(|| laptop.await_index());
    let count = texts.len();
    let merged = &laptop.status()["entries"];
    println!("{count} {name} entries, of which {merged} may leave");
    for (until, import, merge) in [("stored", import, merge), ("indexed", indexed_import, indexed_merge)] {
        println!("  until {until}: import {import:.0} ms, first merge {merge:.0} ms, {:.2}x", merge / import);
    }
    let [sender, receiver] = [&desktop, &laptop].map(|cliplog| mebibytes(cliplog, "VmHWM"));
    println!("  peak: {sender:.0} MiB at the sender, {receiver:.0} MiB at the receiver");
    std::thread::sleep(Duration::from_secs(5));
    println!(
        "  `sync now` with nothing new: {}",
        Spread::from_iter((0..EXCHANGES).map(|_| time(|| laptop.sync())))
    );
}
