//! A mailbox that does to files all that a synced folder can.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use cliplog_protocol::{Error, Result};
use fastrand::Rng;

use crate::mailbox::files::{File, Files};

#[derive(Default)]
pub struct FlakyMailbox {
    /// By the order of writing.
    files: RefCell<BTreeMap<i64, (String, Vec<u8>)>>,
    deleted: RefCell<Vec<(String, Vec<u8>)>>,
    last_change: Cell<i64>,
    /// While there is one, files are late and the mailbox is now and then full.
    pub trouble: RefCell<Option<Rng>>,
}

impl FlakyMailbox {
    fn has_trouble(&self, one_in: u8) -> bool {
        self.trouble.borrow_mut().as_mut().is_some_and(|random| random.u8(..one_in) == 0)
    }

    fn store(&self, name: String, bytes: Vec<u8>) {
        self.last_change.set(self.last_change.get() + 1);
        let mut files = self.files.borrow_mut();
        files.retain(|_, (other, _)| *other != name);
        files.insert(self.last_change.get(), (name, bytes));
    }

    pub fn names(&self) -> Vec<String> {
        self.files.borrow().values().map(|(name, _)| name.clone()).collect()
    }

    pub fn damage_a_file(&self, random: &mut Rng) {
        let (kind, share) = (random.u8(..6), random.f64());
        let Some((name, mut bytes)) = random.choice(self.files.borrow().values()).cloned() else { return };
        let place = (bytes.len() as f64 * share) as usize;
        let conflict_copy = name.replace(".bin", ".sync-conflict-20260301.bin");
        match kind {
            0 => self.store(name, bytes[..place].into()),
            1 if place < bytes.len() => {
                bytes[place] ^= 0x10;
                self.store(name, bytes);
            }
            2 => self.store(conflict_copy, bytes),
            3 => {
                self.delete(&name).unwrap();
                self.store(conflict_copy, bytes);
            }
            4 => self.delete(&name).unwrap(),
            _ => {
                let replayed = random.choice(self.deleted.borrow().iter()).cloned();
                replayed.into_iter().for_each(|(name, bytes)| self.store(name, bytes));
            }
        }
    }
}

impl Files for FlakyMailbox {
    fn list(&self) -> Result<Vec<File>> {
        let files = self.files.borrow();
        let arrived = files.iter().filter(|_| !self.has_trouble(8));
        Ok(arrived
            .map(|(&changed_at, (name, bytes))| File {
                name: name.clone(),
                size: bytes.len() as u64,
                changed_at,
            })
            .collect())
    }

    fn get(&self, name: &str, _: usize) -> Result<Option<Vec<u8>>> {
        Ok(self.files.borrow().values().find(|(own, _)| own == name).map(|(_, bytes)| bytes.clone()))
    }

    fn put(&self, name: &str, bytes: Vec<u8>) -> Result<()> {
        if self.has_trouble(12) {
            return Err(Error::disk_full());
        }
        self.store(name.into(), bytes);
        Ok(())
    }

    fn delete(&self, name: &str) -> Result<()> {
        let mut files = self.files.borrow_mut();
        self.deleted
            .borrow_mut()
            .extend(files.extract_if(.., |_, (own, _)| own == name).map(|(_, file)| file));
        Ok(())
    }
}
