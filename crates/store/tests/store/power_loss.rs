//! The power fails at each write and sync point. Whatever was not synced survives or not, at random.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use cliplog_store::disk::{BackendError, Disk, File, Memory, StorageBackend};
use cliplog_store::search::Pattern;
use cliplog_store::{Result, Store};
use fastrand::Rng;

use crate::common::*;
use crate::forgetting::recoverable;

const SECTOR: usize = 512;

#[derive(Debug, Default)]
struct State {
    /// Each file as it reads, and as it was when last synced.
    files: BTreeMap<String, [Vec<u8>; 2]>,
    steps_left: usize,
}

#[derive(Debug, Clone, Default)]
struct Unreliable(Arc<Mutex<State>>);

#[derive(Debug)]
struct Handle(Unreliable, String);

impl Unreliable {
    fn step<T>(&self, work: impl FnOnce(&mut BTreeMap<String, [Vec<u8>; 2]>) -> T) -> io::Result<T> {
        let mut state = self.0.lock().unwrap();
        state.steps_left = state.steps_left.checked_sub(1).ok_or(io::Error::other("the power is off"))?;
        Ok(work(&mut state.files))
    }

    fn after_the_loss(&self, random: &mut Rng) -> Arc<Memory> {
        let (disk, odds) = (Memory::default(), [0, 1, 5, 9, 10][random.usize(..5)]);
        for (name, [written, synced]) in &self.0.lock().unwrap().files {
            let mut bytes = synced.clone();
            let mut survives = || random.u8(..10) < odds;
            bytes.resize(if survives() { written.len() } else { synced.len() }, 0);
            for (kept, new) in bytes.chunks_mut(SECTOR).zip(written.chunks(SECTOR)).filter(|_| survives()) {
                kept.iter_mut().zip(new).for_each(|(kept, new)| *kept = *new);
            }
            let file = disk.create(name).unwrap();
            file.set_len(bytes.len() as u64).and_then(|()| file.write(0, &bytes)).unwrap();
        }
        Arc::new(disk)
    }
}

impl Disk for Unreliable {
    fn open(&self, name: &str) -> io::Result<File> {
        let is_there = self.0.lock().unwrap().files.contains_key(name);
        if is_there {
            Ok(Arc::new(Handle(self.clone(), name.into())))
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }

    fn create(&self, name: &str) -> io::Result<File> {
        self.step(|files| files.insert(name.into(), Default::default())).and_then(|_| self.open(name))
    }

    /// A removed file's blocks stay on a real disk, so here it is only renamed.
    fn remove(&self, name: &str) -> io::Result<()> {
        self.step(|files| files.remove(name).map(|file| files.insert(format!("removed-{name}"), file)))
            .map(drop)
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.0.lock().unwrap().files.keys().cloned().collect())
    }
}

impl Handle {
    fn change(&self, work: impl FnOnce(&mut [Vec<u8>; 2])) -> std::result::Result<(), BackendError> {
        Ok(self.0.step(|files| work(files.get_mut(&self.1).unwrap()))?)
    }
}

impl StorageBackend for Handle {
    fn len(&self) -> std::result::Result<u64, BackendError> {
        Ok(self.0.0.lock().unwrap().files[&self.1][0].len() as u64)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> std::result::Result<(), BackendError> {
        let state = self.0.0.lock().unwrap();
        let bytes = state.files[&self.1][0].get(offset as usize..offset as usize + out.len());
        out.copy_from_slice(bytes.ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?);
        Ok(())
    }

    fn set_len(&self, len: u64) -> std::result::Result<(), BackendError> {
        self.change(|[written, _]| written.resize(len as usize, 0))
    }

    fn sync_data(&self) -> std::result::Result<(), BackendError> {
        self.change(|[written, synced]| synced.clone_from(written))
    }

    fn write(&self, offset: u64, data: &[u8]) -> std::result::Result<(), BackendError> {
        self.change(|[written, _]| written[offset as usize..][..data.len()].copy_from_slice(data))
    }
}

/// Counts the steps that were acknowledged.
fn live(disk: Unreliable, done: &mut usize) -> Result<()> {
    let store = Store::open(Arc::new(disk), &master())?;
    let steps: [&dyn Fn() -> Result<()>; 5] = [
        &|| add(&store, "first zanzibar").map(drop),
        &|| add(&store, "second").map(drop),
        &|| index(&store),
        &|| store.write(|batch| batch.forget(1)),
        &|| add(&store, "third").map(drop),
    ];
    steps.iter().try_for_each(|step| step().map(|()| *done += 1))
}

#[test]
fn nothing_acknowledged_is_lost_or_comes_back() {
    let both: &[&str] = &["second", "first zanzibar"];
    let states = [&[], &both[1..], both, both, &both[..1], &["third", "second"]];
    let mut random = Rng::with_seed(1);
    for steps_left in 0.. {
        let (disk, mut done) =
            (Unreliable(Arc::new(Mutex::new(State { steps_left, ..State::default() }))), 0);
        let outcome = live(disk.clone(), &mut done);
        for _ in 0..3 {
            let survivor = disk.after_the_loss(&mut random);
            let store = Store::open(survivor.clone(), &master())
                .unwrap_or_else(|error| panic!("step {steps_left}: {error}"));
            let texts = texts(&store);
            assert!(
                states[done..].iter().take(2).any(|state| texts == *state),
                "step {steps_left}: {texts:?}"
            );
            assert!(store.verify().unwrap().is_sound(), "step {steps_left}");
            if done >= 3 && !texts.contains(&both[1].into()) {
                assert!(!recoverable(&*survivor, "zanzibar"), "step {steps_left}");
            }
            add(&store, "after the loss").and_then(|_| index(&store)).unwrap();
            assert_eq!(
                search(&store, &Pattern::substring("s")).len(),
                1 + texts.iter().filter(|text| text.contains('s')).count()
            );
        }
        if outcome.is_ok() {
            return assert!(steps_left > 30);
        }
    }
}
