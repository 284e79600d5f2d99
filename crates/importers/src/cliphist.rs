//! cliphist, through its own program. Only its newest versions keep types and times.

use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, Result, ensure};
use cliplog_formats::REPRESENTATION_LIMIT;
use jiff::Timestamp;

use crate::item::{Found, Item, LeftOut, Sink};
use crate::program::Program;
use crate::values::single_value;

const PROGRAM: &str = "cliphist";
/// An older version passes over the option, and gives a preview as the only other field.
const FULL_LISTING: [&str; 3] = ["list", "-fields", "id,timestamp,mime"];

pub(crate) struct Listed {
    id: u64,
    copied_at: Option<Timestamp>,
    pub mime: String,
}

pub fn read(sink: Sink) -> Result<()> {
    let listing = list()?;
    // An item without a time counts as copied now, and would stand above the later ones that have one.
    let all_have_times = listing.iter().all(|listed| listed.copied_at.is_some());
    for listed in listing.iter().rev() {
        let copied_at = listed.copied_at.filter(|_| all_have_times);
        sink(decode(listed)?.map(|item| Item { copied_at, ..item }))?;
    }
    Ok(())
}

/// Newest first.
fn list() -> Result<Vec<Listed>> {
    let listing = match list_by(&FULL_LISTING)? {
        None => list_by(&["list"])?,
        listing => listing,
    };
    listing.context("`cliphist list` failed, as it does before anything is stored; run it to see why")
}

fn list_by(arguments: &[&str]) -> Result<Option<Vec<Listed>>> {
    let mut program = Program::start(PROGRAM, arguments)?;
    let mut listing = Vec::new();
    for line in BufReader::new(&mut program).split(b'\n') {
        listing.extend(parse(&String::from_utf8_lossy(&line?)));
    }
    Ok(program.has_succeeded()?.then_some(listing))
}

pub(crate) fn parse(line: &str) -> Option<Listed> {
    let (id, rest) = line.split_once('\t')?;
    let (seconds, mime) = rest.split_once('\t').unwrap_or_default();
    let copied_at = seconds.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
    Some(Listed { id: id.parse().ok()?, copied_at, mime: mime.to_owned() })
}

fn decode(listed: &Listed) -> Result<Found> {
    let mut program = Program::start(PROGRAM, &["decode", &listed.id.to_string()])?;
    let mut bytes = Vec::new();
    (&mut program).take(REPRESENTATION_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > REPRESENTATION_LIMIT {
        return Ok(Err(LeftOut::TooLarge));
    }
    if program.has_succeeded()? && !bytes.is_empty() {
        return Ok(single_value(&listed.mime, Some(bytes)));
    }
    let is_gone = list()?.iter().all(|other| other.id != listed.id);
    ensure!(is_gone, "`cliphist decode {}` failed; run it to see why", listed.id);
    Ok(Err(LeftOut::Changed))
}
