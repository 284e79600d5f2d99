//! Following the daemon: that something has changed, and on request how it is doing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use cliplog_chooser::{Link, Problem};
use cliplog_protocol::model::{QueueChange, Room, Search, SyncCommand};
use cliplog_protocol::{Client, Folders, call};
use jiff::Timestamp;

use crate::signal::{Recording, Signal, Signals, State};

const RECONNECT_DELAY: Duration = Duration::from_secs(1);
/// A burst of copies then costs the daemon little.
const LEAST_INTERVAL: Duration = Duration::from_millis(100);
const DEVICES_INTERVAL: Duration = Duration::from_millis(500);
const RECENT: Room = Room { entries: 5, characters: 200 };

pub struct Watcher {
    requests: mpsc::SyncSender<()>,
    watches_devices: Arc<AtomicBool>,
}

impl Watcher {
    pub fn start(folders: &Folders, signals: Signals) -> Self {
        let (sender, requests) = mpsc::sync_channel(1);
        let (own_folders, own_signals) = (folders.clone(), signals.clone());
        thread::spawn(move || follow_events(&own_folders, &own_signals));
        let link = Link::new(folders.clone());
        let watcher = Self { requests: sender, watches_devices: Arc::default() };
        let watches_devices = watcher.watches_devices.clone();
        thread::spawn(move || report_states(link, &requests, &watches_devices, &signals));
        watcher
    }

    /// The answer comes as [`Signal::State`].
    pub fn ask(&self) {
        _ = self.requests.try_send(());
    }

    /// A device's coming and going is no event, so it is asked for while it is shown.
    pub fn watch_devices(&self, watches: bool) {
        if self.watches_devices.swap(watches, Ordering::Relaxed) != watches {
            self.ask();
        }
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

fn report_states(
    mut link: Link,
    requests: &mpsc::Receiver<()>,
    watches_devices: &AtomicBool,
    signals: &Signals,
) {
    // The end of a pause is no event.
    let mut wait = Duration::MAX;
    while requests.recv_timeout(wait) != Err(RecvTimeoutError::Disconnected) {
        let watches_devices = watches_devices.load(Ordering::Relaxed);
        let (state, paused_until) = state_of(&mut link, watches_devices).unwrap_or_else(|problem| {
            let recording =
                if let Problem::NoDaemon = problem { Recording::NoDaemon } else { Recording::Failing };
            (State { recording, ..State::default() }, None)
        });
        let pause_left =
            paused_until.map_or(Duration::MAX, |end| end.duration_since(Timestamp::now()).unsigned_abs());
        wait = if watches_devices { DEVICES_INTERVAL } else { pause_left };
        signals.send(Signal::State(state));
        thread::sleep(LEAST_INTERVAL);
    }
}

fn state_of(link: &mut Link, watches_devices: bool) -> Result<(State, Option<Timestamp>), Problem> {
    let full = link.call(call::Status)?;
    let recording = match (full.status.recording, full.status.paused) {
        (true, _) => Recording::On,
        (false, true) => Recording::Paused,
        (false, false) => Recording::Failing,
    };
    let queue = link.call(call::Queue(QueueChange::None))?;
    let recent = link.show(call::Search(Search::default(), RECENT), false)?.entries;
    let sync = if watches_devices {
        link.call(call::Sync(SyncCommand::Look)).unwrap_or(full.sync)
    } else {
        full.sync
    };
    Ok((State { recording, queue, recent, sync }, full.paused_until))
}
