//! Showing how far a migration is. The daemon answers nobody until it is done, so it keeps a note.

use std::cell::Cell;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use cliplog_protocol::Folders;
use cliplog_service::Progress;
use indicatif::{ProgressBar, ProgressStyle};

use crate::terminal::tell;

const DOING: &str = "upgrading the history";
const POLL: Duration = Duration::from_millis(200);
/// Where there is no terminal, a line is written for each such step.
const PERCENT_PER_LINE: u64 = 10;

/// Says which percentages are worth a line.
#[derive(Default)]
struct Lines(Cell<Option<u64>>);

impl Lines {
    fn is_due(&self, percent: u64) -> bool {
        let step = Some(percent / PERCENT_PER_LINE);
        self.0.replace(step) != step
    }
}

/// The daemon's side. A note that cannot be written costs only the showing.
pub(super) fn reporter(folders: &Folders) -> impl Fn(Progress) + use<> {
    let note = folders.migration_note();
    let lines = Lines::default();
    move |Progress { done, total }| {
        let percent = done * 100 / total.max(1);
        drop(fs::write(&note, percent.to_string()));
        if lines.is_due(percent) {
            tracing::info!("{DOING}: {percent}%");
        }
    }
}

pub(super) fn remove_note(folders: &Folders) {
    drop(fs::remove_file(folders.migration_note()));
}

pub fn is_under_way(folders: &Folders) -> bool {
    folders.migration_note().exists()
}

/// Does `work`, which waits for the daemon, and meanwhile shows a migration's progress.
pub fn show_during<T>(folders: &Folders, work: impl FnOnce() -> T) -> T {
    let (working, done) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope
            .spawn(move || show_until(folders, || done.recv_timeout(POLL) != Err(RecvTimeoutError::Timeout)));
        let value = work();
        drop(working);
        value
    })
}

fn show_until(folders: &Folders, is_done: impl Fn() -> bool) {
    let mut bar = None;
    let lines = Lines::default();
    while !is_done() {
        let noted = fs::read_to_string(folders.migration_note()).ok();
        let Some(percent) = noted.and_then(|text| text.parse().ok()) else { continue };
        let bar = bar.get_or_insert_with(new_bar);
        bar.set_position(percent);
        if bar.is_hidden() && lines.is_due(percent) {
            tell(format_args!("{DOING}: {percent}%"));
        }
    }
    if let Some(bar) = bar {
        bar.finish_and_clear();
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%").expect("the template is valid");
    ProgressBar::new(100).with_style(style).with_message(DOING)
}
