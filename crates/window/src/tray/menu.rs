//! What the tray shows, on every system.

use cliplog_chooser::Highlighted;
use cliplog_chooser::text::{one_line, plural};
use cliplog_formats::Kind;
use cliplog_protocol::Pattern;
use cliplog_protocol::model::Summary;

use crate::paint::{Icon, tray_pixels};
use crate::signal::{Recording, State, TrayAction};

pub const ICON_SIDE: u16 = 48;
const LABEL_LENGTH: usize = 40;

#[derive(PartialEq)]
pub enum Item {
    /// One with no action is only read.
    Line(String, Option<TrayAction>),
    Separator,
}

pub fn title(state: &State) -> &'static str {
    match state.recording {
        Recording::On => "cliplog is recording",
        Recording::Paused => "cliplog is paused",
        Recording::Failing => "cliplog is not recording; see `cliplog doctor`",
        Recording::NoDaemon => "cliplog is not running",
    }
}

/// Red, green, blue and alpha.
pub fn icon(state: &State) -> Vec<u8> {
    let icon = match state.recording {
        Recording::On => Icon::Clipboard,
        Recording::Paused => Icon::Pause,
        Recording::Failing | Recording::NoDaemon => Icon::Off,
    };
    tray_pixels(icon, ICON_SIDE)
}

pub fn items(state: &State) -> Vec<Item> {
    let line = |label: &str, action| Item::Line(label.to_owned(), Some(action));
    let mut items =
        vec![Item::Line(title(state).to_owned(), None), line("Open the history", TrayAction::Open)];
    if !state.recent.is_empty() {
        items.push(Item::Separator);
    }
    items.extend(state.recent.iter().map(|entry| line(&label_of(entry), TrayAction::Copy(entry.id))));
    items.push(Item::Separator);
    items.push(match state.recording {
        Recording::On | Recording::Failing => line("Pause recording", TrayAction::Pause),
        Recording::Paused => line("Resume recording", TrayAction::Resume),
        Recording::NoDaemon => line("Start recording", TrayAction::StartDaemon),
    });
    if state.has_queue() {
        let label = format!("End the paste queue ({})", plural(state.queue.ids.len(), "entry", "entries"));
        items.push(line(&label, TrayAction::EndQueue));
    } else if state.recording != Recording::NoDaemon {
        items.push(line("Start a paste queue", TrayAction::StartQueue));
    }
    items.push(line("Settings…", TrayAction::Settings));
    items.push(line("Quit, and keep recording", TrayAction::Quit));
    items
}

/// The menu goes to another program, and on Linux any on the session's bus can read it.
fn label_of(entry: &Summary) -> String {
    match &entry.name {
        _ if entry.hidden => "A hidden entry".into(),
        Some(name) => one_line(name).chars().take(LABEL_LENGTH).collect(),
        None if entry.kind == Kind::Image => "An image".into(),
        None => Highlighted::row(entry, &Pattern::ANY, 0, LABEL_LENGTH, |_| true).text,
    }
}
