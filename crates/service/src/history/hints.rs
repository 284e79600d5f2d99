//! What a caller can do about a search that gave less than it may expect.

use cliplog_protocol::model::{Mode, Search};

use super::listing::has_query;

const PAUSED: &str = "Recording is paused, so new copies are not in the history.";
const MODEL_FAILED: &str =
    "The embedding model cannot be used, so only the words counted. `cliplog status` says why.";

pub(super) fn hint(search: &Search, has_entries: bool, is_paused: bool) -> Option<String> {
    join([(!has_entries).then(|| why_none(search)), is_paused.then_some(PAUSED)])
}

pub(crate) fn with_failed_model(hint: Option<String>) -> Option<String> {
    join([Some(MODEL_FAILED), hint.as_deref()])
}

fn join(hints: [Option<&str>; 2]) -> Option<String> {
    let joined = Vec::from_iter(hints.into_iter().flatten()).join(" ");
    (!joined.is_empty()).then_some(joined)
}

pub(super) fn has_filter(search: &Search) -> bool {
    let texts = [&search.app, &search.site, &search.device, &search.since, &search.until];
    search.kind.is_some() || search.pinned.is_some() || texts.iter().any(|text| text.is_some())
}

fn why_none(search: &Search) -> &'static str {
    let is_literal = search.mode.unwrap_or_default() == Mode::Substring;
    match (has_query(search), has_filter(search)) {
        _ if search.cursor.is_some() => "There are no more entries.",
        _ if search.after.is_some() => {
            "No such copy has been made since. To wait for one, pass latest as after."
        }
        (true, true) if is_literal => {
            "Nothing matches. Try without the filters, or mode words, which allows typos."
        }
        (true, false) if is_literal => {
            "Nothing holds this exact text. Try a part of it, mode words for typos, mode meaning, or site for a web page."
        }
        (_, true) => "Nothing matches. Try without the filters.",
        (true, false) => "Nothing matches. Try fewer or other words.",
        (false, false) => "The history is empty.",
    }
}
