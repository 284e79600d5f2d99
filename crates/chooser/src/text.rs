//! Copied text as a list shows it, where it must stay text.

use std::fmt::Display;

use cliplog_formats::Kind;
use cliplog_protocol::model::Summary;
use jiff::Timestamp;

/// Control characters become their pictures, and those that reorder text a replacement mark.
pub fn visible(c: char) -> char {
    match c {
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or('\u{fffd}'),
        '\x7f' => '\u{2421}',
        '\u{80}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => c,
    }
}

/// As [`visible`] for a whole text, which keeps its lines and tabs.
pub fn block(text: &str) -> String {
    text.chars().map(|c| if "\n\t".contains(c) { c } else { visible(c) }).collect()
}

/// As [`visible`] for a whole text, with a sign for each line end and tab.
pub fn one_line(text: &str) -> String {
    // Few fonts have the pictures of these two, which are in ordinary text.
    let shown = |c| match c {
        '\n' => '↵',
        '\t' => '→',
        _ => visible(c),
    };
    text.chars().map(shown).collect()
}

/// In its largest unit, such as `3h`.
pub fn age(time: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(time).as_secs().max(0);
    let units = [(31_536_000, 'y'), (86_400, 'd'), (3600, 'h'), (60, 'm')];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / size)
}

pub fn local_time(time: Timestamp) -> impl Display {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// The site of a link, or else of the page that the entry came from.
pub fn site_of(entry: &Summary) -> Option<String> {
    let address = if entry.kind == Kind::Url { entry.text.trim() } else { entry.source_url.as_deref()? };
    let link = url::Url::parse(address).ok()?;
    Some(link.host_str()?.trim_start_matches("www.").to_owned())
}

/// Whether `entry.text` ends before the entry's whole text does.
pub fn is_cut_at_end(entry: &Summary) -> bool {
    entry.text_offset.unwrap_or(0) + entry.text.chars().count() < entry.length
}

pub fn plural(count: impl Display, one: &str, many: &str) -> String {
    let count = count.to_string();
    format!("{count} {}", if count == "1" { one } else { many })
}
