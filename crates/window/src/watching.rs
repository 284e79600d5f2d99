//! Following the daemon: that something has changed, and on request how it is doing.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use cliplog_chooser::{Link, Problem};
use cliplog_protocol::model::{QueueChange, Room, Search};
use cliplog_protocol::{Client, Folders, call};
use jiff::Timestamp;

use crate::signal::{Recording, Signal, Signals, State};

const RECONNECT_DELAY: Duration = Duration::from_secs(1);
/// A burst of copies then costs the daemon little.
const LEAST_INTERVAL: Duration = Duration::from_millis(100);
const RECENT: Room = Room { entries: 5, characters: 200 };

pub struct Watcher(mpsc::SyncSender<()>);

impl Watcher {
    pub fn start(folders: &Folders, signals: Signals) -> Self {
        let (sender, requests) = mpsc::sync_channel(1);
        let (own_folders, own_signals) = (folders.clone(), signals.clone());
        thread::spawn(move || follow_events(&own_folders, &own_signals));
        let link = Link::new(folders.clone());
        thread::spawn(move || report_states(link, &requests, &signals));
        Self(sender)
    }

    /// The answer comes as [`Signal::State`].
    pub fn ask(&self) {
        _ = self.0.try_send(());
    }
}

fn follow_events(folders: &Folders, signals: &Signals) {
    loop {
        if let Ok(subscription) = Client::connect(folders).and_then(|client| client.subscribe(None)) {
            subscription.map_while(Result::ok).for_each(|_| signals.send(Signal::Changed));
            signals.send(Signal::Changed);
        }
        thread::sleep(RECONNECT_DELAY);
    }
}

fn report_states(mut link: Link, requests: &mpsc::Receiver<()>, signals: &Signals) {
    // The end of a pause is no event.
    let mut pause_left = Duration::MAX;
    while requests.recv_timeout(pause_left) != Err(RecvTimeoutError::Disconnected) {
        let (state, paused_until) = state_of(&mut link).unwrap_or_else(|problem| {
            let recording =
                if let Problem::NoDaemon = problem { Recording::NoDaemon } else { Recording::Failing };
            (State { recording, ..State::default() }, None)
        });
        pause_left =
            paused_until.map_or(Duration::MAX, |end| end.duration_since(Timestamp::now()).unsigned_abs());
        signals.send(Signal::State(state));
        thread::sleep(LEAST_INTERVAL);
    }
}

fn state_of(link: &mut Link) -> Result<(State, Option<Timestamp>), Problem> {
    let full = link.call(call::Status)?;
    let recording = match (full.status.recording, full.status.paused) {
        (true, _) => Recording::On,
        (false, true) => Recording::Paused,
        (false, false) => Recording::Failing,
    };
    let queue = link.call(call::Queue(QueueChange::None))?;
    let recent = link.show(call::Search(Search::default(), RECENT), false)?.entries;
    Ok((State { recording, queue, recent }, full.paused_until))
}
