//! Migrating a large history that the first release made. `CLIPLOG_FIRST_RELEASE` names that binary.

use std::env;

use cliplog_testbed::Cliplog;

use crate::corpus::Corpus;
use crate::measure::{mebibytes, time, unstarted};
use crate::scale::fill;

const ENTRIES: usize = 1_000_000;

pub fn run() {
    let binary = env::var_os("CLIPLOG_FIRST_RELEASE").expect("scripts/bench sets CLIPLOG_FIRST_RELEASE");
    let old = Cliplog::new(binary).in_memory().started();
    fill(&old, &Corpus::new().entries(ENTRIES));
    let newest = old.objects(&["search", "-n", "100"]);
    let disk_before = old.disk_use();
    old.run(&["stop"]);

    let new = unstarted().in_memory().with("CLIPLOG_HOME", old.home());
    let mut told = Vec::new();
    let seconds = time(|| told = new.output(&["start"], b"").stderr) / 1e3;
    let progress_lines = String::from_utf8_lossy(&told).matches('%').count();
    let peak = mebibytes_at_peak(&new);
    let disk_growth = old.disk_use() as f64 / disk_before as f64;
    println!("{ENTRIES} entries: {seconds:.1} s in {peak:.0} MiB, with {progress_lines} lines of progress");
    println!("disk: {disk_growth:.2} times what it was");
    assert_eq!(new.status()["entries"], ENTRIES);
    assert_eq!(new.objects(&["search", "-n", "100"]), newest);
    print!("{}", new.run(&["verify"]));
    new.run(&["stop"]);

    let migrated = digests(&old);
    print!("the first release then says: {}", old.fails(2, &["start"]));
    assert_eq!(digests(&old), migrated, "it changed a history that it refused");
}

fn mebibytes_at_peak(cliplog: &Cliplog) -> f64 {
    cliplog.await_index();
    mebibytes(cliplog, "VmHWM")
}

fn digests(cliplog: &Cliplog) -> Vec<u8> {
    let data = cliplog.home().join("data");
    let mut paths = cliplog.files();
    paths.retain(|path| path.starts_with(&data));
    assert!(!paths.is_empty());
    paths.sort();
    let summed = cliplog.beside("sha256sum").args(paths).output().unwrap();
    assert!(summed.status.success());
    summed.stdout
}
