//! The model in its folder, and what is wrong with it. Its processes start on need, and end when idle.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use cliplog_protocol::embedding::{Manifest, Vector};
use cliplog_protocol::model::ModelStatus;
use parking_lot::{Mutex, MutexGuard};

use super::embedder::{Embedder, Priority};

const IDLE_TIME: Duration = Duration::from_secs(30);
/// How soon a process that is at work is looked at again.
const BUSY_DELAY: Duration = Duration::from_secs(1);
const RETRY_DELAY: Duration = Duration::from_secs(60);

pub(crate) struct Model {
    /// What to run, and the model's folder.
    place: Option<(PathBuf, PathBuf)>,
    state: Mutex<State>,
    /// By priority.
    embedders: [Mutex<Option<Embedder>>; 2],
    /// Called when there is another model, or a process to end in time.
    on_change: Box<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct State {
    found: Option<Found>,
    /// Why its process last failed, and when.
    failure: Option<(String, Instant)>,
}

/// What is in the folder. Installing the same model again changes the time.
#[derive(Clone, PartialEq)]
struct Found {
    manifest: Option<Manifest>,
    installed_at: Option<SystemTime>,
    problem: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Installed {
    None,
    /// It may be worth trying again after this long.
    Unusable(Option<Duration>),
    /// With its edition.
    Usable(u64),
}

impl Model {
    pub fn new(place: Option<(PathBuf, PathBuf)>, on_change: Box<dyn Fn() + Send + Sync>) -> Self {
        Self { place, state: Mutex::default(), embedders: Default::default(), on_change }
    }

    /// Where none can run, the vectors that a fuller build has made are left alone.
    pub fn can_run(&self) -> bool {
        self.place.is_some()
    }

    /// It looks in the folder each time, so the daemon need not be told of an install.
    fn current_state(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock();
        let found = self.read_folder();
        if found != state.found {
            *state = State { found, failure: None };
            (self.on_change)();
        }
        state
    }

    pub fn installed(&self) -> Installed {
        let state = self.current_state();
        let Some(found) = &state.found else { return Installed::None };
        let retry_in = state.failure.as_ref().and_then(|(_, at)| RETRY_DELAY.checked_sub(at.elapsed()));
        match &found.manifest {
            Some(manifest) if found.problem.is_none() && retry_in.is_none() => {
                Installed::Usable(manifest.edition())
            }
            _ => Installed::Unusable(retry_in),
        }
    }

    fn read_folder(&self) -> Option<Found> {
        let (_, folder) = self.place.as_ref().filter(|(_, folder)| folder.exists())?;
        let manifest = Manifest::read(folder);
        let problem = manifest.clone().and_then(|manifest| manifest.check_sizes(folder)).err();
        let installed_at = fs::metadata(Manifest::path_in(folder)).and_then(|file| file.modified()).ok();
        Some(Found { manifest: manifest.ok(), installed_at, problem })
    }

    /// `None` where no model is installed.
    pub fn status(&self) -> Option<ModelStatus> {
        let state = self.current_state();
        let Found { manifest, problem, .. } = state.found.clone()?;
        let failure = state.failure.as_ref().map(|(problem, _)| problem.clone());
        Some(ModelStatus { name: manifest.map(|manifest| manifest.name), problem: problem.or(failure) })
    }

    /// `None` where it fails, and the status then says why; or where the model is no longer of `edition`.
    pub fn embed(
        &self,
        edition: u64,
        passage: &str,
        priority: Priority,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Option<Vector> {
        let mut slot = self.embedders[priority as usize].lock();
        let running = slot.as_mut().filter(|embedder| embedder.edition == edition);
        if let Some(vector) = running.and_then(|embedder| embedder.embed(passage, is_cancelled)) {
            return Some(vector);
        }
        // One that was idle may have been killed, which says nothing against the model.
        *slot = None;
        let embedder = slot.insert(self.start(edition, priority, is_cancelled)?);
        if let Some(vector) = embedder.embed(passage, is_cancelled) {
            return Some(vector);
        }
        // It has just embedded another text, so the fault is this one's, and must not stop the rest.
        let blank = slot.take()?.blank.clone();
        (priority == Priority::Background && !is_cancelled()).then_some(blank)
    }

    fn start(&self, edition: u64, priority: Priority, is_cancelled: &dyn Fn() -> bool) -> Option<Embedder> {
        let (program, folder) = self.place.as_ref()?;
        // A caller that waited for the slot while a start failed must not wait for the same failure again.
        if is_cancelled() || self.installed() != Installed::Usable(edition) {
            return None;
        }
        match Embedder::start(program, folder, priority, is_cancelled) {
            Ok(embedder) if embedder.edition == edition => {
                self.state.lock().failure = None;
                (self.on_change)();
                return Some(embedder);
            }
            Ok(_) => self.fail(edition, "this program was upgraded, and the daemon needs a restart".into()),
            Err(_) if is_cancelled() => {}
            Err(problem) => self.fail(edition, problem),
        }
        None
    }

    fn fail(&self, edition: u64, problem: String) {
        if self.installed() == Installed::Usable(edition) {
            tracing::warn!("the embedding model cannot be used: {problem}");
            self.state.lock().failure = Some((problem, Instant::now()));
            (self.on_change)();
        }
    }

    /// Ends the processes that are idle or of another model, and says when to do so again.
    pub fn end_idle(&self, installed: Installed) -> Option<Duration> {
        self.embedders.iter().filter_map(|slot| end_if_idle(slot, installed)).min()
    }
}

/// Says when to look again, where the slot still has a process.
fn end_if_idle(slot: &Mutex<Option<Embedder>>, installed: Installed) -> Option<Duration> {
    let Some(mut slot) = slot.try_lock() else { return Some(BUSY_DELAY) };
    let embedder = slot.as_ref()?;
    let time_left = IDLE_TIME.checked_sub(embedder.used_at.elapsed());
    if time_left.is_none() || installed != Installed::Usable(embedder.edition) {
        *slot = None;
        return None;
    }
    time_left
}
