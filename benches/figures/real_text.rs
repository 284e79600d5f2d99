//! Seeded entries cut from real source code, documentation and shell scripts, which `scripts/bench` unpacks.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

pub fn folder() -> PathBuf {
    std::env::var_os("CLIPLOG_REAL_TEXT").expect("scripts/bench names the folder of real text").into()
}

fn texts_under(path: &Path, is_wanted: fn(&Path, &str) -> bool) -> Vec<String> {
    if path.is_symlink() {
        return Vec::new();
    }
    if path.is_file() {
        return Vec::from_iter(fs::read_to_string(path).ok().filter(|text| is_wanted(path, text)));
    }
    let mut inner = Vec::from_iter(fs::read_dir(path).unwrap().map(|file| file.unwrap().path()));
    inner.sort();
    inner.iter().flat_map(|path| texts_under(path, is_wanted)).collect()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|wanted| found == *wanted))
}

fn is_script(path: &Path, text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    let is_for_a_shell = first_line.starts_with("#compdef") || first_line.contains("shell-script");
    is_for_a_shell
        || has_extension(path, &["sh"])
        || (first_line.starts_with("#!") && first_line.ends_with("sh"))
}

/// A run of lines from a random place.
fn cut(random: &mut Rng, lines: &[&str], count: std::ops::Range<usize>) -> String {
    let count = random.usize(count);
    let start = random.usize(..lines.len() - count);
    lines[start..start + count].join("\n").trim().to_owned()
}

/// No two are the same.
pub fn entries(count: usize) -> Vec<String> {
    let code = texts_under(&folder().join("code"), |path, _| has_extension(path, &["py", "pm", "h", "tcc"]));
    let docs = texts_under(&folder().join("docs"), |path, _| has_extension(path, &["txt"]));
    let shell = texts_under(&folder().join("shell"), is_script);
    let paragraphs = Vec::from_iter(docs.iter().flat_map(|text| text.split("\n\n")));
    let [code, shell] =
        [&code, &shell].map(|texts| Vec::from_iter(texts.iter().flat_map(|text| text.lines())));
    let mut random = Rng::with_seed(1);
    let entry = || match random.u16(..1000) {
        0..300 => cut(&mut random, &shell, 1..2),
        300..550 => cut(&mut random, &code, 1..2),
        550..700 => cut(&mut random, &code, 2..30),
        700..950 => cut(&mut random, &paragraphs, 1..2),
        950..990 => cut(&mut random, &paragraphs, 2..10),
        _ => cut(&mut random, &code, 50..500),
    };
    let mut known = HashSet::new();
    let is_new = |text: &String| text.len() >= 8 && known.insert(text.clone());
    std::iter::repeat_with(entry).filter(is_new).take(count).collect()
}

/// What people type: a word, a few words, any run of characters, and two words that may never meet.
pub fn queries(texts: &[String], count: usize) -> Vec<String> {
    let mut random = Rng::with_seed(2);
    let query = || {
        let kind = random.u8(..4);
        let text = &texts[random.usize(..texts.len())];
        let mut words_of = |text: &str, count: usize| {
            let words = Vec::from_iter(text.split_whitespace());
            let start = random.usize(..=words.len().checked_sub(count)?);
            Some(words[start..start + count].join(" "))
        };
        match kind {
            0 => words_of(text, 1),
            1 => words_of(text, 3),
            2 => Some(format!("{} {}", words_of(text, 1)?, words_of(&texts[text.len() % texts.len()], 1)?)),
            _ => {
                let length = random.usize(4..30);
                let start = random.usize(..=text.len().checked_sub(length)?);
                text.get(start..start + length).map(String::from)
            }
        }
    };
    let is_plain = |query: &String| {
        (4..80).contains(&query.len()) && query.bytes().all(|byte| (32..127).contains(&byte))
    };
    std::iter::repeat_with(query).flatten().filter(is_plain).take(count).collect()
}
