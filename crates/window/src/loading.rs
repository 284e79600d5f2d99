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
    /// Each with what it is working on.
    workers: Vec<(mpsc::Sender<Wanted>, Option<Wanted>)>,
    /// `None` for what could not be loaded.
    loaded: HashMap<Wanted, Option<Loaded>>,
    wanted: Vec<Wanted>,
}

impl Loader {
    pub fn start(folders: &Folders, signals: &Signals) -> Self {
        let start_worker = |_| {
            let (sender, jobs) = mpsc::channel();
            let (mut link, signals) = (Link::new(folders.clone()), signals.clone());
            thread::spawn(move || {
                jobs.iter().for_each(|job| signals.send(Signal::Loaded(job, load(&mut link, job))))
            });
            (sender, None)
        };
        Self { workers: (0..THREADS).map(start_worker).collect(), loaded: HashMap::new(), wanted: Vec::new() }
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
            let is_started =
                self.loaded.contains_key(&job) || self.workers.iter().any(|(_, busy)| *busy == Some(job));
            if !is_started
                && let Some((worker, busy)) = self.workers.iter_mut().find(|(_, busy)| busy.is_none())
            {
                *busy = worker.send(job).is_ok().then_some(job);
            }
        }
    }

    pub fn take_in(&mut self, wanted: Wanted, loaded: Result<Loaded, Problem>) {
        for (_, busy) in &mut self.workers {
            busy.take_if(|busy| *busy == wanted);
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
