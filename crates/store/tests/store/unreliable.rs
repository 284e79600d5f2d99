//! A disk that fails from some write on. After a power loss, what was not synced survives or not, at random.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use cliplog_store::disk::{BackendError, Disk, File, Memory, StorageBackend};
use fastrand::Rng;

const SECTOR: usize = 512;

#[derive(Debug, Default)]
struct State {
    /// Each file as it reads, and as it was when last synced.
    files: BTreeMap<String, [Vec<u8>; 2]>,
    steps_left: usize,
    is_full: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Unreliable(Arc<Mutex<State>>);

#[derive(Debug)]
struct Handle(Unreliable, String);

impl Unreliable {
    pub fn losing_power_after(steps: usize) -> Self {
        Self(Arc::new(Mutex::new(State { steps_left: steps, ..State::default() })))
    }

    pub fn full_after(steps: usize) -> Self {
        Self(Arc::new(Mutex::new(State { steps_left: steps, is_full: true, ..State::default() })))
    }

    pub fn holding(self, files: &[(String, Vec<u8>)]) -> Self {
        let synced = files.iter().map(|(name, bytes)| (name.clone(), [bytes.clone(), bytes.clone()]));
        self.0.lock().unwrap().files.extend(synced);
        self
    }

    pub fn make_room(&self) {
        self.0.lock().unwrap().steps_left = usize::MAX;
    }

    fn step<T>(&self, work: impl FnOnce(&mut BTreeMap<String, [Vec<u8>; 2]>) -> T) -> io::Result<T> {
        let mut state = self.0.lock().unwrap();
        let failure = if state.is_full { io::ErrorKind::StorageFull } else { io::ErrorKind::Other };
        state.steps_left = state.steps_left.checked_sub(1).ok_or(failure)?;
        Ok(work(&mut state.files))
    }

    pub fn after_the_loss(&self, random: &mut Rng) -> Arc<Memory> {
        let disk = Memory::default();
        let odds = [0, 1, 5, 9, 10][random.usize(..5)];
        for (name, [written, synced]) in &self.0.lock().unwrap().files {
            let mut bytes = synced.clone();
            let mut survives = || random.u8(..10) < odds;
            bytes.resize(if survives() { written.len() } else { synced.len() }, 0);
            for (kept, new) in bytes.chunks_mut(SECTOR).zip(written.chunks(SECTOR)) {
                if survives() {
                    let length = kept.len().min(new.len());
                    kept[..length].copy_from_slice(&new[..length]);
                }
            }
            let file = disk.create(name).unwrap();
            file.set_len(bytes.len() as u64).unwrap();
            file.write(0, &bytes).unwrap();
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
        self.step(|files| files.insert(name.into(), Default::default()))?;
        self.open(name)
    }

    /// A removed file's blocks stay on a real disk, so here it is only renamed.
    fn remove(&self, name: &str) -> io::Result<()> {
        self.step(|files| {
            if let Some(file) = files.remove(name) {
                files.insert(format!("removed-{name}"), file);
            }
        })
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
