//! Saving what is left of a damaged history.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::common::*;

const PAGE: usize = 4096;
const NOTES: usize = 2000;

type Files = BTreeMap<PathBuf, Vec<u8>>;

fn files_in(folder: &Path) -> Files {
    let paths = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

fn put_back(cliplog: &Cliplog, files: &Files) {
    let data = cliplog.home().join("data");
    fs::remove_dir_all(&data).unwrap();
    fs::create_dir(data).unwrap();
    files.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
}

/// A stopped history and its export. Later notes have taken the slots of what was forgotten and evicted.
fn history() -> (Cliplog, String) {
    let cliplog = unstarted().in_memory().configured(&format!("max_entries = {}", NOTES + 20)).started();
    let numbered = |word: &str, numbers: std::ops::Range<usize>| {
        lines(
            numbers.map(|number| json!({"text": format!("{word} {number:04}"), "hidden": number % 50 == 0})),
        )
    };
    cliplog.feed(&["import", "-"], numbered("aged", 0..100));
    cliplog.feed(&["import", "-"], numbered("note", 0..1000));
    cliplog.feed(&["import", "-"], numbered("gone", 0..200));
    cliplog.run(&["forget", "--match", "gone 00", "--yes"]);
    cliplog.feed(&["secret", "set", "pin"], "hush 0000");
    cliplog.feed(&["import", "-"], numbered("note", 1000..1500));
    cliplog.run(&["forget", "--match", "gone 01", "--yes"]);
    cliplog.feed(&["import", "-"], numbered("note", 1500..NOTES));
    let mut random = Rng::with_seed(1);
    cliplog.copy(&String::from_iter((0..200_000).map(|_| random.alphanumeric())));
    cliplog.run(&["var", "set", "town", "Lund"]);
    cliplog.run(&["action", "set", "up", "upper"]);
    cliplog.run(&["edit", "500", "--text", "edited"]);
    cliplog.run(&["pin", "501"]);
    cliplog.run(&["hide", "502"]);
    cliplog.await_index();
    cliplog.run(&["forget", "600"]);
    let export = cliplog.run(&["export"]);
    cliplog.run(&["stop"]);
    (cliplog, export)
}

/// Also checks that no file has changed.
fn rescue(cliplog: &Cliplog, options: &[&str]) -> (Value, String) {
    let (data, output) = (cliplog.home().join("data"), cliplog.folder().join("rescued.jsonl"));
    let before = files_in(&data);
    drop(fs::remove_file(&output));
    let report = cliplog.json(&[&["rescue", "--output", output.to_str().unwrap()], options].concat());
    assert!(files_in(&data) == before);
    (report, fs::read_to_string(output).unwrap())
}

#[test]
fn a_history_that_is_cut_short_is_rescued_and_its_error_says_how() {
    let (cliplog, export) = history();
    let path = cliplog.home().join("data/history.redb");
    let bytes = fs::read(&path).unwrap();
    fs::write(&path, &bytes[..bytes.len() - PAGE]).unwrap();
    let (report, rescued) = rescue(&cliplog, &[]);
    assert!(rescued.lines().count() * 100 >= export.lines().count() * 95);
    assert_eq!(report["secretsLeftOut"], 1);
    let fresh = in_memory();
    fresh.feed(&["import", "-"], &rescued);
    assert_eq!(fresh.run(&["export"]), rescued);

    fs::write(&path, &bytes[..bytes.len() / 4]).unwrap();
    let refusal = cliplog.fails(2, &["start"]);
    assert_holds(&refusal, "cliplog rescue --output");
    assert_holds(&refusal, cliplog.home().join("data").to_str().unwrap());
}

#[test]
fn a_rescue_refuses_a_running_daemon_a_wrong_key_and_a_file_that_is_there() {
    let cliplog = in_memory();
    cliplog.copy("kept");
    let key = cliplog.home().join("master.key");
    let over_the_key = ["rescue", "--output", key.to_str().unwrap()];
    assert_holds(&cliplog.fails(2, &over_the_key), "cliplog stop");
    cliplog.run(&["stop"]);
    assert_holds(&cliplog.fails(2, &over_the_key), "there already");
    fs::write(&key, "1".repeat(64)).unwrap();
    let output = cliplog.folder().join("rescued.jsonl");
    assert_holds(&cliplog.fails(2, &["rescue", "--output", output.to_str().unwrap()]), "not the one");
}

#[test]
fn a_store_of_format_1_is_rescued_as_it_is_even_with_no_header() {
    let fixture = in_project("tests/fixtures/format-1-full");
    let cliplog = unstarted();
    fs::create_dir(cliplog.home().join("data")).unwrap();
    fs::copy(fixture.join("master.key"), cliplog.home().join("master.key")).unwrap();
    for (path, bytes) in files_in(&fixture.join("data")) {
        fs::write(cliplog.home().join("data").join(path.file_name().unwrap()), bytes).unwrap();
    }
    let export = fs::read_to_string(fixture.join("export.jsonl")).unwrap();
    assert_eq!(rescue(&cliplog, &["--secrets"]).1, export);

    let path = cliplog.home().join("data/history.redb");
    let mut bytes = fs::read(&path).unwrap();
    bytes[..PAGE].fill(0);
    fs::write(path, bytes).unwrap();
    let rescued = rescue(&cliplog, &["--secrets"]).1;
    assert!(rescued.lines().all(|line| export.lines().any(|known| known == line)));
    assert!(rescued.lines().count() * 100 >= export.lines().count() * 90);
}

/// Cuts the file at a page that is in use, or zeroes that, or flips bits in it.
fn damage(bytes: &mut Vec<u8>, random: &mut Rng, page: usize, kind: usize) {
    let page = page * PAGE..bytes.len().min((page + 1) * PAGE);
    match kind {
        0 => bytes.truncate(random.usize(page)),
        1 => bytes[page].fill(0),
        _ => (0..random.usize(1..=16)).for_each(|_| bytes[random.usize(page.clone())] ^= 1 << random.u8(..8)),
    }
}

#[test]
fn whatever_page_is_cut_zeroed_or_flipped_nothing_is_invented_and_the_loss_is_counted() {
    let (cliplog, export) = history();
    let known = BTreeSet::from_iter(export.lines());
    let total = export.lines().filter(|line| line.contains("copiedAt")).count() as u64;
    let sound = files_in(&cliplog.home().join("data"));
    assert_eq!(rescue(&cliplog, &[]).1, export);
    let mut random = Rng::with_seed(14);
    for (path, bytes) in sound.iter().filter(|(_, bytes)| !bytes.is_empty()) {
        let is_database = path.ends_with("history.redb");
        let is_in_use = |page: &usize| bytes[page * PAGE..].iter().take(PAGE).any(|&byte| byte != 0);
        let in_use = Vec::from_iter((0..bytes.len().div_ceil(PAGE)).filter(is_in_use));
        // Each round starts three programs, which is slow on Windows.
        let rounds = if is_database {
            if cfg!(windows) { 15 } else { 60 }
        } else if path.ends_with("slots") {
            12
        } else {
            3
        };
        for round in 0..rounds {
            let mut files = sound.clone();
            let kind = round % 3;
            let page = if round < 3 { 0 } else { in_use[random.usize(..in_use.len())] };
            damage(files.get_mut(path).unwrap(), &mut random, page, kind);
            put_back(&cliplog, &files);
            let case = format!("{path:?}, page {page}, damage {kind}");

            let (report, rescued) = rescue(&cliplog, &[]);
            let mut seen = BTreeSet::new();
            for line in rescued.lines() {
                let mut object: Value = serde_json::from_str(line).unwrap();
                assert!(
                    seen.insert(object["text"].take().to_string()) || !line.contains("copiedAt"),
                    "{case}"
                );
                let is_certain = report["mayBeOutdated"] == false && report["incomplete"] == 0;
                let start = line.split(r#""copiedAt""#).next().unwrap();
                // Where its edit is lost, an entry has the text from before.
                let has_known_text =
                    || line.contains("note 0399") || known.iter().any(|known| known.starts_with(start));
                assert!(known.contains(line) || (!is_certain && has_known_text()), "{case}: {line}");
            }
            let count = |name: &str| report[name].as_u64().unwrap();
            let tolerance = if report["lostIsEstimate"] == true { total / 20 } else { 0 };
            assert!((count("entries") + count("lost")).abs_diff(total) <= tolerance, "{case}: {report}");
            assert!(kind == 0 || count("entries") * 100 >= total * 90, "{case}: {report}");

            let start = cliplog.output(&["start"], b"");
            let refusal = String::from_utf8(start.stderr).unwrap();
            let names_the_way_on =
                ["cliplog rescue", "lacks its file", "master key"].iter().any(|way| refusal.contains(way));
            assert!(start.status.success() || names_the_way_on, "{case}: {refusal}");
            cliplog.run(&["stop"]);
        }
    }
}

#[test]
fn a_key_that_is_zeroed_never_gives_its_entry_anothers_text() {
    let cliplog = in_memory();
    cliplog.feed(&["import", "-"], notes(3));
    cliplog.run(&["stop"]);
    let path = cliplog.home().join("data/slots");
    let mut slots = fs::read(&path).unwrap();
    slots[64..96].fill(0);
    fs::write(path, slots).unwrap();
    cliplog.run(&["start"]);
    cliplog.feed(&["secret", "set", "pin"], "hush 1");
    cliplog.copy("note 4");
    assert_eq!(cliplog.texts(), ["note 4", "note 3", "note 2"]);
}
