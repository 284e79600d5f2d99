//! `forget` and `prune`.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};

use anyhow::{Result, bail, ensure};
use cliplog_protocol::model::{Chosen, EntryId, Filter, Forgotten, Pruning, Search};
use cliplog_protocol::{Error, Pattern, call};
use serde::Serialize;

use crate::arguments::Forget;
use crate::client::Link;
use crate::exit::NothingFound;
use crate::terminal::{LINE_ROOM, agrees, id_list, plural, print, print_entry, print_json, tell};

/// How many entries a dry run shows, and how many ids a message names.
const SHOWN: usize = 20;

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    outcome: Forgotten,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    spared: &'a [EntryId],
}

pub fn forget(arguments: Forget, json: bool, masks: bool) -> Result<()> {
    let Forget { ids, matching, last, kind, app, until, unpinned, pinned_too, dry_run, yes, all: _ } =
        arguments;
    let spares_pins = last.is_some() || kind.is_some() || app.is_some() || until.is_some() || unpinned;
    let within = last.as_ref().map_or(String::new(), |span| format!(" of the last {}", span.in_words()));
    let named_ids = ids.clone();
    let listing = Search { kind, app: app.clone(), until: until.clone(), ..Search::default() };
    let filter = Filter { ids, matching, last, kind, app, until, takes_pins: pinned_too || !spares_pins };
    let mut link = Link::open()?;
    let chosen = link.call(call::Choose(filter))?;
    if chosen.ids.is_empty() {
        return nothing_to_forget(named_ids.first().copied(), &chosen.spared);
    }
    tell_of_unknown(&named_ids, &chosen);
    let mut what = format!("{}{within}", entries(chosen.ids.len()));
    if !chosen.pinned.is_empty() {
        what += &format!(" ({} pinned: {})", chosen.pinned.len(), first_ids(&chosen.pinned));
    }
    // A mistyped id must not cost a snippet. Scripts that name one pin are not asked.
    let asks_about_pin = !chosen.pinned.is_empty() && io::stdin().is_terminal();
    let needs_confirming = (chosen.ids.len() > 1 || asks_about_pin) && !yes;
    if (dry_run || needs_confirming) && has_other_devices(&mut link) {
        what += " on all your devices";
    }
    if dry_run && json {
        return Ok(print_json(&chosen)?);
    }
    if dry_run {
        list(&mut link, &chosen, listing, masks)?;
        print(format_args!("This would erase {what}."))?;
        return print_spared(&chosen.spared);
    }
    if needs_confirming {
        confirm(&what)?;
    }
    let outcome = link.call(call::Forget(chosen.ids.into_iter().collect()))?;
    if json {
        return Ok(print_json(&Report { outcome, spared: &chosen.spared })?);
    }
    print(format_args!("Forgot {}.", entries(outcome.forgotten)))?;
    print_spared(&chosen.spared)?;
    if !outcome.still_in.is_empty() {
        let others = id_list(&outcome.still_in);
        print(format_args!(
            "The same text is still in other entries. To erase them too: cliplog forget {others}"
        ))?;
    }
    Ok(())
}

fn tell_of_unknown(named_ids: &[EntryId], chosen: &Chosen) {
    let known = BTreeSet::from_iter(chosen.ids.iter().chain(&chosen.spared));
    let unknown = Vec::from_iter(named_ids.iter().filter(|id| !known.contains(id)).copied());
    if !unknown.is_empty() {
        tell(format_args!("no entry matches {}", first_ids(&unknown)));
    }
}

fn has_other_devices(link: &mut Link) -> bool {
    link.call(call::Status).is_ok_and(|status| !status.sync.devices.is_empty())
}

fn nothing_to_forget(first_id: Option<EntryId>, spared: &[EntryId]) -> Result<()> {
    match first_id {
        Some(id) => bail!(Error::no_entry(id)),
        None if spared.is_empty() => tell("no entry matches"),
        None => {
            tell(format_args!("only pinned entries match: {}; --pinned-too takes them", first_ids(spared)))
        }
    }
    bail!(NothingFound)
}

fn print_spared(spared: &[EntryId]) -> Result<()> {
    if !spared.is_empty() {
        let count = plural(spared.len(), "pinned entry is", "pinned entries are");
        print(format_args!("{count} spared: {}. --pinned-too takes pins as well.", first_ids(spared)))?;
    }
    Ok(())
}

/// Prints the newest of the chosen entries, which are all in `listing`.
fn list(link: &mut Link, chosen: &Chosen, listing: Search, masks: bool) -> Result<()> {
    let ids = BTreeSet::from_iter(&chosen.ids);
    let mut left = ids.len().min(SHOWN);
    let mut search = Search { limit: Some(LINE_ROOM.entries), ..listing };
    loop {
        let page = link.list(call::Search(search.clone(), LINE_ROOM), masks)?;
        for entry in page.entries.iter().filter(|entry| ids.contains(&entry.id)).take(left) {
            print_entry(entry, &Pattern::ANY)?;
            left -= 1;
        }
        search.cursor = page.next_cursor;
        if left == 0 || search.cursor.is_none() {
            break;
        }
    }
    if ids.len() > SHOWN {
        print(format_args!("... and {} more", ids.len() - SHOWN))?;
    }
    Ok(())
}

pub fn prune(yes: bool, json: bool) -> Result<()> {
    let mut link = Link::open()?;
    let mut pruning = link.call(call::Prune(false))?;
    let is_waiting = pruning.limits.iter().any(|limit| limit.waiting);
    let has_work = is_waiting || pruning.over_the_limits > 0;
    if !json {
        print_pruning(&pruning)?;
    } else if !yes || !has_work {
        print_json(&pruning)?;
    }
    if !has_work {
        return Ok(());
    }
    if !yes {
        confirm(&entries(pruning.over_the_limits))?;
    }
    pruning = link.call(call::Prune(true))?;
    if json {
        return Ok(print_json(&pruning)?);
    }
    Ok(print(format_args!("Erased {}. The limits are in force.", entries(pruning.erased)))?)
}

fn print_pruning(pruning: &Pruning) -> io::Result<()> {
    for limit in &pruning.limits {
        let state = if limit.waiting { " (not in force yet)" } else { "" };
        print(format_args!("{:<12} {}{state}", limit.name, limit.read_as))?;
    }
    print(format_args!("Over the limits: {} of {}.", pruning.over_the_limits, entries(pruning.entries)))
}

pub fn confirm(what: &str) -> Result<()> {
    ensure!(io::stdin().is_terminal(), "this would erase {what}; pass --yes to go on");
    ensure!(agrees(format_args!("Erase {what} for good?"))?, "nothing was erased");
    Ok(())
}

fn entries(count: impl std::fmt::Display) -> String {
    plural(count, "entry", "entries")
}

fn first_ids(ids: &[EntryId]) -> String {
    if ids.len() > SHOWN { format!("{} ...", id_list(&ids[..SHOWN])) } else { id_list(ids) }
}
