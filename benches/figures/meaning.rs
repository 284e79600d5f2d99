//! Search by meaning: how often it finds what is described, beside BM25 and a model alone, and how fast.

use std::collections::{BTreeMap, HashSet};
use std::io::BufReader;
use std::process::Stdio;
use std::{env, fs};

use cliplog_protocol::embedding::Vector;
use cliplog_protocol::frame;
use cliplog_testbed::{Cliplog, Process};
use cliplog_text::meaning::passage;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::measure::{Spread, time, unstarted};
use crate::real_text;
use crate::scale::{describe, fill};

const PAIRS: usize = 3000;

/// Each text is sought by the description at its place.
struct Described {
    descriptions: Vec<String>,
    texts: Vec<String>,
}

impl FromIterator<(String, String)> for Described {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        let mut known = HashSet::new();
        let (descriptions, texts) = pairs.into_iter().filter(|(_, text)| known.insert(text.clone())).unzip();
        Self { descriptions, texts }
    }
}

impl Described {
    /// `find` gives the places of the first ten texts for the description at a place.
    fn report(&self, method: &str, mut find: impl FnMut(usize) -> Vec<usize>) {
        let ranks =
            Vec::from_iter((0..self.texts.len()).map(|at| find(at).iter().position(|&found| found == at)));
        let share = |limit| {
            ranks.iter().flatten().filter(|&&rank| rank < limit).count() as f64 * 100.0 / ranks.len() as f64
        };
        println!("| {method} | {:.1}% | {:.1}% |", share(1), share(10));
    }

    fn compare(&self, title: &str, models: &[&str]) {
        println!("\n| {} {title} | first | among the first ten |\n|---|---|---|", self.texts.len());
        self.by_fts5();
        let cliplog = unstarted().in_memory().online().started();
        fill(&cliplog, &self.texts);
        self.by_cliplog(&cliplog, "words", "cliplog, by words");
        self.by_cliplog(&cliplog, "meaning", "cliplog, with no model");
        for model in models {
            cliplog.run(&["model", "install", model]);
            cliplog.await_vectors();
            if *model == "minilm" {
                self.by_model_alone(&cliplog);
            }
            self.by_cliplog(&cliplog, "meaning", &format!("cliplog, with `{model}`"));
        }
    }

    fn by_cliplog(&self, cliplog: &Cliplog, mode: &str, method: &str) {
        let mut mcp = cliplog.mcp();
        self.report(method, |at| {
            let reply = mcp.call(
                "search_clipboard_history",
                json!({"query": self.descriptions[at], "mode": mode, "limit": 10}),
            );
            let entries = reply["result"]["structuredContent"]["entries"].as_array().unwrap();
            entries.iter().map(|entry| entry["id"].as_u64().unwrap() as usize - 1).collect()
        });
    }

    fn by_fts5(&self) {
        let database = Connection::open_in_memory().unwrap();
        database.execute_batch("CREATE VIRTUAL TABLE clips USING fts5(text, tokenize = porter)").unwrap();
        for text in &self.texts {
            database.execute("INSERT INTO clips VALUES (?)", [text]).unwrap();
        }
        let mut search =
            database.prepare("SELECT rowid FROM clips WHERE clips MATCH ? ORDER BY rank LIMIT 10").unwrap();
        self.report("FTS5: BM25 over any word, stemmed", |at| {
            let words = self.descriptions[at].split(|c: char| !c.is_alphanumeric());
            let query = Vec::from_iter(words.map(|word| format!("\"{word}\""))).join(" OR ");
            let rows = search.query_map([query], |row| row.get::<_, i64>(0)).unwrap();
            rows.map(|row| row.unwrap() as usize - 1).collect()
        });
    }

    fn by_model_alone(&self, cliplog: &Cliplog) {
        let mut serve = cliplog.command(&["model", "serve", cliplog.home().join("model").to_str().unwrap()]);
        let mut model = Process::spawn(serve.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let mut output = BufReader::new(model.0.stdout.take().unwrap());
        let mut embed = |text: &String| {
            frame::write(model.0.stdin.as_mut().unwrap(), &(), passage(text).as_bytes()).unwrap();
            Vector::from_bytes(frame::read(&mut output).unwrap().payload).unwrap()
        };
        let vectors = Vec::from_iter(self.texts.iter().map(&mut embed));
        self.report("MiniLM alone", |at| {
            let probe = embed(&self.descriptions[at]).probe();
            let mut found = Vec::from_iter(
                vectors.iter().map(|vector| probe.similarity(vector.as_bytes()).unwrap()).enumerate(),
            );
            found.sort_by(|a, b| b.1.total_cmp(&a.1));
            found.iter().take(10).map(|&(place, _)| place).collect()
        });
    }
}

/// Each Debian package's summary and its longer description, by the hash that their translations share.
fn package_descriptions(language: &str) -> BTreeMap<String, (String, String)> {
    let file = fs::read_to_string(real_text::folder().join(format!("descriptions-{language}"))).unwrap();
    let parse = |record: &str| {
        let (hash, rest) = record.split_once("Description-md5: ")?.1.split_once('\n')?;
        let (summary, body) = rest.split_once(": ")?.1.split_once('\n')?;
        let lines = body.lines().map(str::trim).filter(|line| *line != ".");
        Some((hash.to_owned(), (summary.to_owned(), Vec::from_iter(lines).join(" "))))
    };
    file.split("\n\n").filter_map(parse).collect()
}

/// Prose that does not repeat its summary. Packages of one source begin alike, and only one is taken.
fn prose() -> [Described; 2] {
    let german = package_descriptions("de");
    let mut starts = HashSet::new();
    let mut pairs = Vec::new();
    for (hash, (summary, body)) in package_descriptions("en") {
        let is_paraphrase = !body.to_lowercase().contains(&summary.to_lowercase());
        if let Some((translated, _)) = german.get(&hash)
            && is_paraphrase
            && starts.insert(String::from_iter(body.chars().take(60)))
        {
            pairs.push(([summary, translated.clone()], body));
        }
    }
    [0, 1].map(|language| {
        pairs
            .iter()
            .take(PAIRS)
            .map(|(summaries, body)| (summaries[language].clone(), body.clone()))
            .collect()
    })
}

pub fn quality() {
    match env::var_os("CLIPLOG_DESCRIBED") {
        Some(file) => {
            let pair = |line| {
                let pair: Value = serde_json::from_str(line).unwrap();
                ["description", "text"].map(|field| pair[field].as_str().unwrap().to_owned()).into()
            };
            let file = fs::read_to_string(file).unwrap();
            Described::from_iter(file.lines().map(pair))
                .compare("described texts", &["minilm", "english", "multilingual"]);
        }
        None => {
            println!("NOT RUN: CLIPLOG_DESCRIBED names no file of lines with a `description` and a `text`")
        }
    }
    let [english, german] = prose();
    english.compare("descriptions of packages, by their summaries", &["minilm", "english"]);
    german.compare("descriptions of packages, by their German summaries", &["multilingual"]);
}

pub fn speed() {
    // A vector is the same size for any text, and short texts are embedded sooner.
    let lines = real_text::entries(250_000).into_iter().filter(|text| text.len() <= 80);
    let texts = Vec::from_iter(lines.take(100_000));
    describe(&texts);
    let cliplog = unstarted().in_memory().online().started();
    fill(&cliplog, &texts);
    let [Described { descriptions, .. }, _] = prose();
    let mut mcp = cliplog.mcp();
    let mut search = |query: &String| {
        time(|| {
            let reply = mcp.call("search_clipboard_history", json!({"query": query, "mode": "meaning"}));
            assert!(reply["result"]["structuredContent"]["entries"].is_array());
        })
    };
    println!("with no model: {}", Spread::from_iter(descriptions[..300].iter().map(&mut search)));
    let before = cliplog.disk_use();
    cliplog.run(&["model", "install"]);
    let seconds = time(|| cliplog.await_vectors()) / 1e3;
    // The last vectors reach the index a little later.
    std::thread::sleep(std::time::Duration::from_secs(10));
    let each = (cliplog.disk_use() - before) / texts.len() as u64;
    println!(
        "embedding: {:.0} entries a second, and {each} bytes of disk each",
        texts.len() as f64 / seconds
    );
    println!("the first search, which loads the model: {:.0} ms", search(&descriptions[300]));
    println!("with the model loaded: {}", Spread::from_iter(descriptions[..300].iter().map(search)));
}
