//! Pictures and long texts, which come after the rows that need them.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::thread;

use cliplog_chooser::{Link, Problem};
use cliplog_protocol::model::{Room, Window};
use cliplog_protocol::{Folders, call};
use vello_cpu::Pixmap;

use crate::signal::{Loaded, Signal, Signals, Wanted};

/// A longer text is previewed in part.
pub const PREVIEW_LIMIT: usize = 1_000_000;
/// With two, a slow picture or text does not hold up all the others.
const THREADS: usize = 2;

/// It keeps only what the last frame asked for.
pub struct Loader {
    workers: Vec<Worker>,
    /// `None` for what could not be loaded.
    loaded: HashMap<Wanted, Option<Loaded>>,
    /// What this frame has asked for so far.
    wanted: Vec<Wanted>,
}

struct Worker {
    jobs: mpsc::Sender<Wanted>,
    busy_with: Option<Wanted>,
}

impl Worker {
    fn start(folders: &Folders, signals: Signals) -> Self {
        let (jobs, receiver) = mpsc::channel();
        let mut link = Link::new(folders.clone());
        thread::spawn(move || {
            for job in receiver {
                signals.send(Signal::Loaded(job, load(&mut link, job)));
            }
        });
        Self { jobs, busy_with: None }
    }
}

impl Loader {
    pub fn start(folders: &Folders, signals: &Signals) -> Self {
        let workers = (0..THREADS).map(|_| Worker::start(folders, signals.clone())).collect();
        Self { workers, loaded: HashMap::new(), wanted: Vec::new() }
    }

    /// `None` while it is on its way.
    pub fn get(&mut self, wanted: Wanted) -> Option<Loaded> {
        self.wanted.push(wanted);
        self.loaded.get(&wanted).cloned().flatten()
    }

    pub fn finish_frame(&mut self) {
        let wanted = std::mem::take(&mut self.wanted);
        self.loaded.retain(|known, _| wanted.contains(known));
        for job in wanted {
            let is_under_way = self.workers.iter().any(|worker| worker.busy_with == Some(job));
            if is_under_way || self.loaded.contains_key(&job) {
                continue;
            }
            let idle = self.workers.iter_mut().find(|worker| worker.busy_with.is_none());
            if let Some(worker) = idle
                && worker.jobs.send(job).is_ok()
            {
                worker.busy_with = Some(job);
            }
        }
    }

    pub fn take_in(&mut self, wanted: Wanted, loaded: Result<Loaded, Problem>) {
        for worker in &mut self.workers {
            if worker.busy_with == Some(wanted) {
                worker.busy_with = None;
            }
        }
        self.loaded.insert(wanted, loaded.ok());
    }

    /// An edit can leave a text's length as it was.
    pub fn drop_texts(&mut self) {
        self.loaded.retain(|wanted, _| matches!(wanted, Wanted::Picture { .. }));
    }
}

fn load(link: &mut Link, wanted: Wanted) -> Result<Loaded, Problem> {
    match wanted {
        Wanted::Picture { id, width, height } => {
            let picture = link.call(call::Picture(id, width, height))?;
            let mut pixels = Pixmap::new(picture.width as u16, picture.height as u16);
            let targets = pixels.data_as_u8_slice_mut().as_chunks_mut::<4>().0;
            for (target, &[red, green, blue]) in targets.iter_mut().zip(picture.pixels.as_chunks().0) {
                *target = [red, green, blue, u8::MAX];
            }
            Ok(Loaded::Picture { pixels: Arc::new(pixels), full_size: picture.full_size })
        }
        Wanted::Text { id, offset, is_revealed, .. } => {
            let window =
                Window { offset, characters: PREVIEW_LIMIT, earlier: Room { entries: 0, characters: 0 } };
            Ok(Loaded::Text(Arc::new(link.show(call::Entry(id, window), is_revealed)?.summary)))
        }
    }
}
