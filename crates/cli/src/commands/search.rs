//! `search`, `watch` and `log`.

use anyhow::{Result, ensure};
use cliplog_api::local::Request;
use cliplog_service::Pattern;
use cliplog_service::model::{Happening, Mode, Page, Room, Search, Summary};

use crate::link::Link;
use crate::terminal::{local_time, one_line, print, print_entry, print_json, runs};
use crate::{NothingFound, arguments};

const LINE_ROOM: Room = Room { characters: 100, ..Room::WHOLE };
/// Wide enough that a credential which starts within a line is seen whole, and so masked.
pub const MASKING_ROOM: Room = Room { characters: 4000, ..Room::WHOLE };

pub fn search(arguments: arguments::Search, json: bool) -> Result<()> {
    let arguments::Search { query, words, regex, kind, app, since, until, pinned, count, menu } = arguments;
    let mode = words.then_some(Mode::Words).or(regex.then_some(Mode::Regex));
    let wanted = count.map_or(if menu { 500 } else { 20 }, usize::from);
    let mut search =
        Search { query, mode, kind, app, since, until, pinned: pinned.then_some(true), ..Search::default() };
    let (pattern, mut link, mut printed) = (search.pattern()?, Link::open()?, 0);
    let room = if json {
        Room::WHOLE
    } else if menu {
        MASKING_ROOM
    } else {
        LINE_ROOM
    };
    loop {
        search.limit = Some(wanted - printed);
        let mut page: Page = link.ask(Request::Search(search.clone(), room))?;
        if menu {
            mask(&mut link, &mut page.entries)?;
        }
        for entry in &page.entries {
            if json {
                print_json(entry)?;
            } else if menu {
                let text = runs(entry, &Pattern::ANY).into_iter().map(|(run, _)| run).collect::<String>();
                // Spaces, since fuzzel draws a tab as a box.
                print(format_args!("{}  {}", entry.id, String::from_iter(text.chars().take(200))))?;
            } else {
                print_entry(entry, &pattern)?;
            }
        }
        (printed, search.cursor) = (printed + page.entries.len(), page.next_cursor);
        if printed >= wanted || search.cursor.is_none() {
            ensure!(printed > 0, NothingFound);
            return Ok(());
        }
    }
}

/// For lists that others may see on the screen.
pub fn mask(link: &mut Link, entries: &mut [Summary]) -> Result<()> {
    let masked: Vec<Option<String>> =
        link.ask(Request::Mask(entries.iter().map(|entry| entry.text.clone()).collect()))?;
    for (entry, text) in entries.iter_mut().zip(masked).filter_map(|(entry, text)| Some((entry, text?))) {
        entry.length = (entry.length + text.chars().count()).saturating_sub(entry.text.chars().count());
        entry.text = text;
    }
    Ok(())
}

pub fn watch(json: bool) -> Result<()> {
    let (mut link, room) = (Link::open()?, if json { Room::WHOLE } else { LINE_ROOM });
    let mut search = Search { wait_seconds: Some(50.0), limit: Some(room.entries), ..Search::default() };
    loop {
        let Page { mut entries, mut next_cursor, latest, .. } =
            link.ask(Request::Search(search.clone(), room))?;
        while let (Some(cursor), Some(_)) = (next_cursor, &search.after) {
            let older = Search { cursor: Some(cursor), wait_seconds: None, ..search.clone() };
            let page: Page = link.ask(Request::Search(older, room))?;
            entries.extend(page.entries);
            next_cursor = page.next_cursor;
        }
        entries
            .iter()
            .rev()
            .try_for_each(|entry| if json { print_json(entry) } else { print_entry(entry, &Pattern::ANY) })?;
        search.after = Some(latest);
    }
}

pub fn log(reads: bool, count: usize, json: bool) -> Result<()> {
    for event in Link::open()?.ask::<Vec<Happening>>(Request::Log { reads, count })? {
        let ids = Vec::from_iter(event.entry_ids.iter().map(u64::to_string)).join(" ");
        let ids = (!ids.is_empty())
            .then(|| format!("{} {ids}", if event.entry_ids.len() == 1 { "entry" } else { "entries" }));
        let facts = Vec::from_iter(
            [&event.client, &event.detail, &ids].into_iter().flatten().map(|fact| one_line(fact)),
        );
        let line = format!("{}  {:<11} {}", local_time(event.at), event.what, facts.join(", "));
        if json { print_json(&event)? } else { print(line.trim_end())? }
    }
    Ok(())
}
