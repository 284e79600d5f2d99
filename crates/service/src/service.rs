//! Building the parts, and running, restarting, stopping and joining their threads.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use cliplog_desktop::{Backend, Session};
use cliplog_protocol::{Error, Folders, Reason, Result};
use cliplog_store::{Opening, Progress, SteadyClock, WallClock};
use parking_lot::Mutex;

use crate::callers::{Guests, Joined, Owner};
use crate::clipboard::{Connect, Connection, Roaming};
use crate::history::History;
use crate::settings::ConfigFile;
use crate::workers::{embedding, expiry, indexing, recognition, resting};

const RECORDER: &str = "recorder";
const WATCHER: &str = "watcher";
const RECORDER_TIMEOUT: Duration = Duration::from_secs(15);
const WORKER_TIMEOUT: Duration = Duration::from_secs(3);
/// The watcher may be waiting for an application that is frozen.
const WATCHER_TIMEOUT: Duration = Duration::from_secs(1);
const FIRST_RESTART_DELAY: Duration = Duration::from_millis(100);
const LONGEST_RESTART_DELAY: Duration = Duration::from_secs(60);

pub struct Options {
    pub folders: Folders,
    /// Keeps the history in memory only.
    pub ephemeral: bool,
    pub backend: Option<Backend>,
    pub session: Session,
}

/// What the service takes from the machine. A test hands in its own.
pub struct Host {
    pub clock: WallClock,
    /// Tells a jump of `clock` from time that has passed.
    pub steady_clock: SteadyClock,
    pub connect: Connect,
    /// Runs an embedding model when given `model serve FOLDER`. Without it, no model is used.
    pub model_program: Option<PathBuf>,
    /// Called before each step of a migration.
    pub on_progress: Box<dyn Fn(Progress)>,
}

impl Default for Host {
    fn default() -> Self {
        Self {
            clock: Arc::new(cliplog_store::now),
            steady_clock: steady_clock(),
            connect: Box::new(cliplog_desktop::connect),
            model_program: None,
            on_progress: Box::new(|_| {}),
        }
    }
}

/// It goes on while the machine sleeps, which the standard library's clock does not.
#[cfg(unix)]
fn steady_clock() -> SteadyClock {
    use rustix::time::{ClockId, clock_gettime};
    #[cfg(target_os = "linux")]
    const CLOCK: ClockId = ClockId::Boottime;
    #[cfg(not(target_os = "linux"))]
    const CLOCK: ClockId = ClockId::Monotonic;
    Arc::new(|| {
        let time = clock_gettime(CLOCK);
        time.tv_sec * 1_000_000 + time.tv_nsec / 1000
    })
}

#[cfg(windows)]
fn steady_clock() -> SteadyClock {
    Opening::default().steady_clock
}

pub struct Service {
    parts: Arc<Joined>,
    watcher: Worker,
    recorder: Worker,
    workers: Vec<Worker>,
    _lock: Option<File>,
}

impl Service {
    /// Returns once it records, or has found that it cannot; status then says why.
    pub fn start(options: Options) -> Result<Self> {
        Self::start_on(options, Host::default())
    }

    pub fn start_on(options: Options, host: Host) -> Result<Self> {
        crate::allocator::fix_thresholds();
        let Options { folders, ephemeral, backend, session } = options;
        let config = ConfigFile::open(folders.config_file()).map_err(|problem| {
            Error::new(Reason::InvalidArguments, format!("{problem}."), "Correct the file.")
        })?;
        let opening = Opening {
            clock: host.clock,
            steady_clock: host.steady_clock,
            on_progress: &*host.on_progress,
            ..Opening::default()
        };
        let (history, lock) = if ephemeral {
            (History::in_memory(config, opening)?, None)
        } else {
            let (history, lock) = History::open(&folders, config, opening)?;
            (history, Some(lock))
        };
        let roaming = Roaming {
            file: folders.state.join("session.json"),
            is_started_remotely: cfg!(target_os = "linux") && Session::is_remote_here(),
        };
        let connection =
            Connection::new(host.connect, backend, session, (!folders.is_isolated).then_some(roaming));
        let model = host.model_program.map(|program| (program, folders.model()));
        let parts = Arc::new(Joined::new(history, connection, model, (!ephemeral).then_some(folders)));
        let recorder = Worker::start(RECORDER, &parts, |parts| parts.history.keep_recording())?;
        let workers = vec![
            Worker::start("indexing", &parts, |parts| indexing::run(&parts.history))?,
            Worker::start("expiry", &parts, |parts| expiry::run(&parts.history))?,
            Worker::start("recognition", &parts, |parts| recognition::run(&parts.history))?,
            Worker::start("embedding", &parts, |parts| embedding::run(&parts.history, &parts.model))?,
            Worker::start("resting", &parts, |parts| resting::run(&parts.history))?,
            Worker::start("erasures", &parts, Joined::keep_passing_on_erasures)?,
        ];
        parts.clipboard.connection.connect();
        let watcher = Worker::start(WATCHER, &parts, |parts| parts.clipboard.keep_watching())?;
        parts.start_sync();
        Ok(Self { parts, watcher, recorder, workers, _lock: lock })
    }

    pub fn owner(&self) -> Owner {
        Owner::of(self.parts.clone())
    }

    pub fn guests(&self) -> Guests {
        Guests::of(self.parts.clone())
    }

    /// Serves again what the daemon before this one served, on any desktop. For a start that follows it at once.
    pub fn put_clipboard_back(&self) {
        self.parts.clipboard.put_back_last_served();
    }

    /// Makes every copy that was taken durable. An index build is given up, as it is disposable.
    pub fn stop(self) {
        self.parts.clipboard.catch_up();
        self.parts.stop_sync();
        self.parts.clipboard.close();
        self.watcher.join_within(WATCHER_TIMEOUT);
        self.parts.history.close();
        let mut have_ended = self.recorder.join_within(RECORDER_TIMEOUT);
        for worker in self.workers {
            have_ended &= worker.join_within(WORKER_TIMEOUT);
        }
        // A thread that is stuck may be in a write, for which this would wait.
        if have_ended {
            self.parts.history.flush_reads();
            self.parts.history.save_clock();
        }
    }
}

/// A thread whose work is begun again after a panic.
struct Worker {
    thread: JoinHandle<()>,
    /// Nothing is sent: it is disconnected when the thread ends.
    ended: Mutex<mpsc::Receiver<()>>,
}

impl Worker {
    fn start(name: &'static str, parts: &Arc<Joined>, work: fn(&Joined)) -> Result<Self> {
        let parts = parts.clone();
        let (running, ended) = mpsc::channel();
        let supervise = move || {
            let _running = running;
            let mut delay = FIRST_RESTART_DELAY;
            loop {
                let began = Instant::now();
                if catch_unwind(AssertUnwindSafe(|| work(&parts))).is_ok() || parts.history.is_closing() {
                    return;
                }
                if began.elapsed() > LONGEST_RESTART_DELAY {
                    delay = FIRST_RESTART_DELAY;
                }
                tracing::error!("the {name} thread failed, and starts again");
                let stops_recording = [RECORDER, WATCHER].contains(&name);
                parts.failed_workers.lock().extend(stops_recording.then_some(name));
                parts.history.sleep(delay);
                parts.failed_workers.lock().remove(name);
                delay = (delay * 2).min(LONGEST_RESTART_DELAY);
            }
        };
        let thread = thread::Builder::new().name(name.into()).spawn(supervise).map_err(Error::storage)?;
        Ok(Self { thread, ended: Mutex::new(ended) })
    }

    /// Says whether it has ended.
    fn join_within(self, timeout: Duration) -> bool {
        let is_busy = self.ended.lock().recv_timeout(timeout) == Err(mpsc::RecvTimeoutError::Timeout);
        if !is_busy && self.thread.join().is_err() {
            tracing::error!("a thread had failed");
        }
        !is_busy
    }
}
