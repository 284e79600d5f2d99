use std::ops::ControlFlow::{Break, Continue};

use cliplog_formats::Content;
use cliplog_store::search::{Audience, Face, Hit, Pattern, Query};
use cliplog_store::{
    Document, Entry, EntryId, Lens, MasterKey, Origin, Position, Provenance, Result, Snapshot, Store,
};

pub fn master() -> MasterKey {
    MasterKey::from_hex(&"5".repeat(64)).unwrap()
}

pub fn text_of(snapshot: &Snapshot, entry: &Entry) -> String {
    snapshot.content(&entry.parts).unwrap().text().into_owned()
}

pub struct Plain;

impl Lens for Plain {
    fn edition(&self) -> u64 {
        0
    }

    fn documents(&self, snapshot: &Snapshot, entry: &Entry) -> Vec<Document> {
        let text = snapshot.content(&entry.parts).unwrap_or_default().text().into_owned();
        vec![Document { audience: None, text, kind: entry.kind, keys: Vec::new() }]
    }
}

pub fn index(store: &Store) -> Result<()> {
    while store.index_step(&Plain, true)? {}
    Ok(())
}

pub fn add(store: &Store, text: &str) -> Result<EntryId> {
    store.write(|batch| {
        let parts = batch.put(&Content::from_text(text.to_owned()))?;
        Ok(batch.add(parts, Provenance::now(Origin::Copied, Some("editor")))?.id)
    })
}

pub fn edit(store: &Store, id: EntryId, text: &str) -> Result<Entry> {
    store.write(|batch| {
        let parts = batch.put(&Content::from_text(text.to_owned()))?;
        batch.edit(id, parts, None)
    })
}

/// The owner's query, with no filter.
pub fn query<'a>(pattern: &'a Pattern, face: &'a dyn Fn(&Entry) -> Option<Face>) -> Query<'a> {
    Query {
        pattern,
        audience: Audience::Owner,
        edition: 0,
        face,
        within: Position::FIRST..=Position::LAST,
        kind: None,
        app: None,
        pinned: None,
        after: None,
    }
}

/// Every hit, fetched three at a time so that cursors are tested too.
pub fn search(store: &Store, pattern: &Pattern) -> Vec<(EntryId, String)> {
    let snapshot = store.snapshot().unwrap();
    let mut hits = Vec::new();
    let mut after = None;
    let face = |entry: &Entry| Some(Face { text: text_of(&snapshot, entry), kind: entry.kind });
    loop {
        let before = hits.len();
        let query = Query { after, ..query(pattern, &face) };
        let visit = |hit: Hit| {
            after = Some(hit.rank);
            hits.push((hit.entry.id, hit.face.text));
            if hits.len() < before + 3 { Continue(()) } else { Break(()) }
        };
        snapshot.search(&query, visit).unwrap();
        if hits.len() < before + 3 {
            return hits;
        }
    }
}

pub fn texts(store: &Store) -> Vec<String> {
    search(store, &Pattern::ANY).into_iter().map(|(_, text)| text).collect()
}
