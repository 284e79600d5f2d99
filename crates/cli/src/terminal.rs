//! Showing copied text on a terminal, where it must stay text.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

pub use cliplog_chooser::text::{age, block, local_time, one_line, plural};
use cliplog_chooser::text::{is_cut_at_end, visible};
use cliplog_protocol::Pattern;
use cliplog_protocol::model::{EntryId, Room, Summary};

/// As much of each entry as [`print_entry`] shows.
pub const LINE_ROOM: Room = Room { characters: 100, ..Room::WHOLE };

/// Writes to standard error, which may be closed.
pub fn tell(message: impl Display) {
    drop(writeln!(io::stderr(), "cliplog: {}", block(&message.to_string())));
}

/// Asks on the terminal. Anything but a yes is a no.
pub fn agrees(question: impl Display) -> io::Result<bool> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

pub fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

/// JSON leaves some characters raw that a terminal acts on.
pub fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    let escape = |c: char| if visible(c) == c { c.to_string() } else { format!("\\u{:04x}", c as u32) };
    let json = serde_json::to_string(value)?;
    print(if io::stdout().is_terminal() { json.chars().map(escape).collect() } else { json })
}

/// Exact bytes for a pipe, and harmless text for a terminal.
pub fn print_value(bytes: &[u8]) -> io::Result<()> {
    if io::stdout().is_terminal() {
        return print(block(&String::from_utf8_lossy(bytes)).trim_end_matches('\n'));
    }
    io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
}

pub fn allows_colour() -> bool {
    // Asking turns the codes on in the classic console.
    #[cfg(windows)]
    if !ratatui::crossterm::ansi_support::supports_ansi() {
        return false;
    }
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// As a command takes them.
pub fn id_list(ids: &[EntryId]) -> String {
    Vec::from_iter(ids.iter().map(u64::to_string)).join(" ")
}

/// A sign for each of: on the clipboard, pinned, hidden.
pub fn marks(entry: &Summary) -> String {
    let marks = [(entry.current, '>'), (entry.pinned, '*'), (entry.hidden, 'h')];
    marks.into_iter().filter(|&(is_set, _)| is_set).map(|(_, mark)| mark).collect()
}

/// An entry's text as runs for one line, each with whether it is a match.
pub fn runs(entry: &Summary, pattern: &Pattern) -> Vec<(String, bool)> {
    let text = &entry.text;
    let is_blank = text.trim().is_empty();
    let show = |part: &str| if is_blank { one_line(part).replace(' ', "·") } else { one_line(part) };
    let mut runs = Vec::new();
    if let Some(name) = &entry.name {
        runs.push((format!("{}: ", one_line(name)), false));
    }
    if entry.text_offset.is_some() {
        runs.push(("…".to_owned(), false));
    }
    let mut done = 0;
    for found in pattern.find_all(text) {
        runs.push((show(&text[done..found.start]), false));
        runs.push((show(&text[found.clone()]), true));
        done = found.end;
    }
    let rest = if text.is_empty() { format!("[{}]", entry.kind) } else { show(&text[done..]) };
    runs.push((rest, false));
    if is_cut_at_end(entry) {
        runs.push(("…".to_owned(), false));
    }
    runs
}

pub fn print_entry(entry: &Summary, pattern: &Pattern) -> io::Result<()> {
    let colour = io::stdout().is_terminal() && allows_colour();
    let paint = |(run, is_match)| if is_match && colour { format!("\x1b[1;31m{run}\x1b[0m") } else { run };
    let text = String::from_iter(runs(entry, pattern).into_iter().map(paint));
    print(format_args!(
        "{:>5} {:<2} {:>4} {:<5} {text}",
        entry.id,
        marks(entry),
        age(entry.copied_at),
        entry.kind
    ))
}
