//! The newest 20 matches, from the service and from SQLite's FTS5, both within this process.

use cliplog_service::model::{Room, Search};
use cliplog_service::{Backend, Folders, Options, Service};
use rusqlite::Connection;

use crate::corpus::{Corpus, VOCABULARY};
use crate::measure::{Spread, time};

const QUERIES: usize = 200;

pub struct Fts5(Connection);

impl Fts5 {
    pub fn build(path: &std::path::Path, texts: &[String]) -> Self {
        let database = Connection::open(path).unwrap();
        database
            .execute_batch("CREATE VIRTUAL TABLE clips USING fts5(text, tokenize = trigram); BEGIN")
            .unwrap();
        let mut insert = database.prepare("INSERT INTO clips VALUES (?)").unwrap();
        for text in texts {
            insert.execute([text]).unwrap();
        }
        drop(insert);
        database.execute_batch("COMMIT").unwrap();
        Self(database)
    }

    pub fn search(&self, query: &str) -> Vec<u64> {
        // Its index cannot answer under three characters.
        let (condition, argument) = match query.chars().count() {
            ..3 => ("instr(lower(text), ?)", query.to_lowercase()),
            _ => ("clips MATCH ?", format!("\"{}\"", query.replace('"', "\"\""))),
        };
        let sql = format!(
            "SELECT rowid, substr(text, 1, 800) FROM clips WHERE {condition} ORDER BY rowid DESC LIMIT 20"
        );
        let mut statement = self.0.prepare_cached(&sql).unwrap();
        let rows =
            statement.query_map([argument], |row| Ok((row.get::<_, i64>(0)?, row.get::<_, String>(1)?)));
        rows.unwrap().map(|row| row.unwrap().0 as u64).collect()
    }
}

fn classes(
    Corpus { random, words }: &mut Corpus,
    texts: &[String],
    peer: &Fts5,
) -> [(&'static str, Vec<String>); 6] {
    let mut draw = |make: &dyn Fn(&mut fastrand::Rng) -> Option<String>| {
        std::iter::repeat_with(|| make(random)).flatten().take(QUERIES).collect()
    };
    let absent = |query: String| peer.search(&query).is_empty().then_some(query);
    let piece = |random: &mut fastrand::Rng, length: usize| {
        let text = &texts[random.usize(..texts.len())];
        let start = random.usize(..=text.len().checked_sub(length)?);
        text.get(start..start + length).filter(|piece| piece.is_ascii()).map(String::from)
    };
    [
        ("common", draw(&|random| Some(words[random.usize(..200)].clone()).filter(|word| word.len() > 3))),
        ("rare", draw(&|random| Some(words[random.usize(VOCABULARY / 2..VOCABULARY)].clone()))),
        ("absent", draw(&|random| absent((0..8).map(|_| random.lowercase()).collect()))),
        (
            "absent, of common trigrams",
            draw(&|random| absent([(); 4].map(|()| &*words[random.usize(..60)]).join(" "))),
        ),
        (
            "1 to 2 characters",
            draw(&|random| {
                let length = random.usize(1..3);
                piece(random, length)
            }),
        ),
        ("40 characters", draw(&|random| piece(random, 40))),
    ]
}

pub fn compare(home: &std::path::Path, peer: &Fts5, corpus: &mut Corpus, texts: &[String]) {
    let folders =
        Folders { config: home.into(), data: home.join("data"), state: home.into(), is_isolated: true };
    let options =
        Options { folders, ephemeral: false, backend: Some(Backend::Memory), session: Default::default() };
    let service = Service::start(options).unwrap();
    let guest = service.guests().named("benchmark");
    let search = |query: &str| {
        let search = Search { query: Some(query.into()), ..Search::default() };
        let page = guest.search(&search, Room { entries: 20, characters: 800 }, &|| false).unwrap();
        Vec::from_iter(page.entries.iter().map(|entry| entry.id))
    };
    let mut our_worst = 0f64;
    let mut their_worst = 0f64;
    println!("\n| query | cliplog | FTS5 | ratio at p50 | at p99 |\n|---|---|---|---|---|");
    for (class, queries) in classes(corpus, texts, peer) {
        // This also warms both caches.
        for query in &queries {
            assert_eq!(search(query), peer.search(query), "{query:?}");
        }
        let ours = Spread::from_iter(queries.iter().map(|query| time(|| search(query))));
        let theirs = Spread::from_iter(queries.iter().map(|query| time(|| peer.search(query))));
        println!(
            "| {class} | {ours} | {theirs} | {:.1} | {:.1} |",
            theirs.p50 / ours.p50,
            theirs.p99 / ours.p99
        );
        our_worst = our_worst.max(ours.p99);
        their_worst = their_worst.max(theirs.p99);
    }
    let ratio = their_worst / our_worst;
    println!("\nworst p99: {our_worst:.1} ms against {their_worst:.1} ms; {ratio:.1} times better");
    service.stop();
}
