//! `search`, `watch` and `log`.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use cliplog_protocol::Pattern;
use cliplog_protocol::call;
use cliplog_protocol::model::{Mode, ModelStatus, OwnerStatus, Page, Room, Search, Summary};

use super::menu;
use crate::arguments;
use crate::client::Link;
use crate::exit::NothingFound;
use crate::terminal::{
    LINE_ROOM, id_list, local_time, one_line, plural, print, print_entry, print_json, tell,
};

const NO_EXACT_MATCH: &str = "nothing holds this exact text; --words allows typos and accents, and filters are \
    options here, such as --site and --kind";

pub fn search(arguments: arguments::Search, json: bool, masks: bool) -> Result<()> {
    let arguments::Search {
        query,
        words,
        meaning,
        regex,
        kind,
        app,
        site,
        device,
        since,
        until,
        pinned,
        count,
        menu,
    } = arguments;
    let modes = [(words, Mode::Words), (meaning, Mode::Meaning), (regex, Mode::Regex)];
    let mode = modes.into_iter().find_map(|(is_chosen, mode)| is_chosen.then_some(mode));
    let wanted = count.map_or(if menu { 500 } else { 20 }, usize::from);
    let mut search = Search {
        query,
        mode,
        kind,
        app,
        site,
        device,
        since,
        until,
        pinned: pinned.then_some(true),
        ..Search::default()
    };
    let pattern = search.pattern()?;
    let mut link = Link::open()?;
    let room = match (json, menu) {
        (true, _) => Room::WHOLE,
        (false, true) => menu::ROOM,
        (false, false) => LINE_ROOM,
    };
    let show = |entry: &Summary| match (json, menu) {
        (true, _) => print_json(entry),
        (false, true) => print(menu::line(entry)),
        (false, false) => print_entry(entry, &pattern),
    };
    let mut printed = 0;
    // A menu lists the snippets first, in their own order.
    if menu {
        printed = each_entry(&search, wanted, |search| link.list(call::Snippets(search, room), masks), show)?;
        search.pinned = Some(false);
    }
    let has_shown_all = menu && pinned;
    if !has_shown_all {
        let fetch = |search| link.list(call::Search(search, room), masks);
        printed += each_entry(&search, wanted - printed, fetch, show)?;
    }
    if pattern.is_by_meaning() {
        tell_of_model(&mut link, printed > 0)?;
    }
    let is_literal = search.mode.is_none() && search.query.is_some();
    if printed == 0 && is_literal && io::stderr().is_terminal() {
        tell(NO_EXACT_MATCH);
    }
    ensure!(printed > 0, NothingFound);
    Ok(())
}

/// Says why a search by meaning may have found less than it could.
fn tell_of_model(link: &mut Link, has_found: bool) -> Result<()> {
    let OwnerStatus { model, embedding_pending, .. } = link.call(call::Status)?;
    match model {
        None if has_found => {}
        None => tell("with no model, an entry must hold one of the words; `cliplog model install` adds one"),
        Some(ModelStatus { problem: Some(problem), .. }) => {
            tell(format_args!("only the words counted, as {problem}; run `cliplog model install`"));
        }
        Some(_) if embedding_pending > 0 => {
            let count = plural(embedding_pending as usize, "entry is", "entries are");
            tell(format_args!("{count} not embedded yet, and can be found only by their words"));
        }
        Some(_) => {}
    }
    Ok(())
}

/// Returns how many there were.
fn each_entry(
    search: &Search,
    wanted: usize,
    mut fetch: impl FnMut(Search) -> Result<Page>,
    show: impl Fn(&Summary) -> io::Result<()>,
) -> Result<usize> {
    let mut shown = 0;
    let mut cursor = None;
    while shown < wanted {
        let page = fetch(Search { limit: Some(wanted - shown), cursor, ..search.clone() })?;
        page.entries.iter().try_for_each(&show)?;
        shown += page.entries.len();
        cursor = page.next_cursor;
        if cursor.is_none() {
            break;
        }
    }
    Ok(shown)
}

pub fn watch(json: bool, masks: bool) -> Result<()> {
    let mut link = Link::open()?;
    let room = if json { Room::WHOLE } else { LINE_ROOM };
    let mut search = Search { wait_seconds: Some(50.0), limit: Some(room.entries), ..Search::default() };
    loop {
        let Page { mut entries, mut next_cursor, latest, .. } =
            link.list(call::Search(search.clone(), room), masks)?;
        // The first answer only sets the point to watch from, so its older pages are not wanted.
        while search.after.is_some()
            && let Some(cursor) = next_cursor
        {
            let older = Search { cursor: Some(cursor), wait_seconds: None, ..search.clone() };
            let page = link.list(call::Search(older, room), masks)?;
            entries.extend(page.entries);
            next_cursor = page.next_cursor;
        }
        for entry in entries.iter().rev() {
            if json { print_json(entry)? } else { print_entry(entry, &Pattern::ANY)? }
        }
        search.after = Some(latest);
    }
}

pub fn log(reads: bool, count: usize, json: bool) -> Result<()> {
    for event in Link::open()?.call(call::Log(reads, count))? {
        let ids = match event.entry_ids.as_slice() {
            [] => None,
            [id] => Some(format!("entry {id}")),
            ids => Some(format!("entries {}", id_list(ids))),
        };
        let facts = Vec::from_iter(
            [&event.client, &event.detail, &ids].into_iter().flatten().map(|fact| one_line(fact)),
        );
        let line = format!("{}  {:<11} {}", local_time(event.at), event.what, facts.join(", "));
        if json { print_json(&event)? } else { print(line.trim_end())? }
    }
    Ok(())
}
