//! The file of fixed slots, one for each blob and index file.
//!
//! redb leaves deleted bytes in freed pages, so all that could give a blob away lives here, where it
//! can be overwritten: its seed, and its address, against which a guess could be tested.

use std::collections::BTreeSet;

use hashbrown::HashTable;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::keys::{Address, Keys, Seed};
use crate::disk::File;
use crate::error::{Error, Result};

const MAGIC: &[u8; 8] = b"cliplog\0";
const FORMAT_VERSION: u32 = 2;
const VERSION_OFFSET: u64 = 8;
const HEADER_SIZE: u64 = 64;
/// A slot never crosses a sector, so a power loss cannot tear it.
const SLOT_SIZE: u64 = 32;
const GROWTH: u32 = 128;

pub(crate) type Slot = u32;

pub(crate) struct Slots {
    file: File,
    /// Loaded at the first need, so that opening costs the same at any size.
    directory: Mutex<Option<Directory>>,
}

/// Finds a slot by its address, or a free one, without reading the file.
#[derive(Default)]
struct Directory {
    /// The first four bytes of each address, beside its slot.
    used: HashTable<(u32, Slot)>,
    free: BTreeSet<Slot>,
    count: u32,
}

fn prefix(address: &Address) -> u32 {
    u32::from_le_bytes([address[0], address[1], address[2], address[3]])
}

fn hash_of(prefix: u32) -> u64 {
    u64::from(prefix) << 32 | u64::from(prefix)
}

fn offset(slot: Slot) -> u64 {
    HEADER_SIZE + u64::from(slot) * SLOT_SIZE
}

impl Directory {
    fn add(&mut self, address: &Address, slot: Slot) {
        let prefix = prefix(address);
        self.used.insert_unique(hash_of(prefix), (prefix, slot), |&(known, _)| hash_of(known));
    }
}

impl Slots {
    pub fn create(file: File, keys: &Keys) -> Result<Self> {
        let mut header = [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &keys.check].concat();
        header.resize(HEADER_SIZE as usize, 0);
        file.set_len(HEADER_SIZE)?;
        file.write(0, &header)?;
        file.sync_data()?;
        Ok(Self::unchecked(file))
    }

    /// Checks the version and the key, and writes nothing. A file that was never finished is `None`.
    pub fn open(file: File, keys: &Keys) -> Result<Option<Self>> {
        let mut header = [0; HEADER_SIZE as usize];
        if file.len()? >= HEADER_SIZE {
            file.read(0, &mut header)?;
        }
        let version = u32::from_le_bytes([header[8], header[9], header[10], header[11]]);
        if header == [0; HEADER_SIZE as usize] && file.len()? <= HEADER_SIZE {
            Ok(None)
        } else if !header.starts_with(MAGIC) {
            Err(Error::Damaged("the header of the slot file"))
        } else if version > FORMAT_VERSION {
            Err(Error::NewerFormat(version))
        } else if header[12..44] != keys.check {
            Err(Error::WrongKey)
        } else {
            Ok(Some(Self::unchecked(file)))
        }
    }

    /// For reading keys from a file whose header may be damaged.
    pub fn unchecked(file: File) -> Self {
        Self { file, directory: Mutex::default() }
    }

    /// From then on an older release refuses the store, so this comes before the first byte that it
    /// could misread.
    pub fn raise_version(&self) -> Result<()> {
        self.file.write(VERSION_OFFSET, &FORMAT_VERSION.to_le_bytes())?;
        self.sync()
    }

    pub fn was_never_used(&self) -> Result<bool> {
        Ok(self.file.len()? <= HEADER_SIZE)
    }

    pub fn read(&self, slot: Slot) -> Result<(Address, Seed)> {
        let mut halves = [[0; 16]; 2];
        self.file
            .read(offset(slot), halves.as_flattened_mut())
            .or(Err(Error::Damaged("a key is missing")))?;
        Ok(halves.into())
    }

    pub fn load(&self) -> Result<()> {
        self.directory().map(drop)
    }

    fn directory(&self) -> Result<MappedMutexGuard<'_, Directory>> {
        let mut guard = self.directory.lock();
        if guard.is_none() {
            *guard = Some(self.read_directory()?);
        }
        Ok(MutexGuard::map(guard, Option::get_or_insert_default))
    }

    fn read_directory(&self) -> Result<Directory> {
        let count = (self.file.len()?.saturating_sub(HEADER_SIZE) / SLOT_SIZE) as u32;
        let used = HashTable::with_capacity(count as usize);
        let mut directory = Directory { used, count, ..Directory::default() };
        let mut chunk = [[[0; 16]; 2]; 1024];
        for first in (0..count).step_by(chunk.len()) {
            let chunk = &mut chunk[..(count - first).min(1024) as usize];
            self.file.read(offset(first), chunk.as_flattened_mut().as_flattened_mut())?;
            for (slot, [address, seed]) in (first..).zip(chunk) {
                if *seed == Seed::default() {
                    directory.free.insert(slot);
                } else {
                    directory.add(address, slot);
                }
            }
        }
        Ok(directory)
    }

    /// The slots that hold `address`. One may belong to a blob that is gone, or was never committed.
    pub fn find(&self, address: &Address) -> Result<Vec<Slot>> {
        let directory = self.directory()?;
        let prefix = prefix(address);
        let candidates = directory.used.iter_hash(hash_of(prefix)).filter(|(known, _)| *known == prefix);
        let holds = |slot: &Slot| self.read(*slot).is_ok_and(|(known, _)| known == *address);
        Ok(candidates.map(|&(_, slot)| slot).filter(holds).collect())
    }

    pub fn used(&self) -> Result<Vec<Slot>> {
        Ok(self.directory()?.used.iter().map(|&(_, slot)| slot).collect())
    }

    /// Fills a free slot. Damage can make one look free that `is_in_use`, whose entry would then show
    /// another's bytes.
    pub fn allocate(
        &self,
        address: &Address,
        seed: &Seed,
        is_in_use: impl Fn(Slot) -> Result<bool>,
    ) -> Result<Slot> {
        let mut directory = self.directory()?;
        let slot = loop {
            match directory.free.first().copied() {
                Some(slot) if is_in_use(slot)? => {
                    directory.free.remove(&slot);
                }
                Some(slot) => break slot,
                None => self.grow(&mut directory)?,
            }
        };
        self.write(slot, address, seed)?;
        directory.free.remove(&slot);
        directory.add(address, slot);
        Ok(slot)
    }

    fn grow(&self, directory: &mut Directory) -> Result<()> {
        let count = directory.count + GROWTH;
        self.file.set_len(offset(count))?;
        directory.free.extend(directory.count..count);
        directory.count = count;
        Ok(())
    }

    pub fn write(&self, slot: Slot, address: &Address, seed: &Seed) -> Result<()> {
        Ok(self.file.write(offset(slot), [*address, *seed].as_flattened())?)
    }

    /// Overwrites slots for good. None becomes free unless all are erased.
    pub fn erase(&self, slots: &[Slot]) -> Result<()> {
        let mut directory = self.directory()?;
        let slots = Vec::from_iter(slots.iter().copied().filter(|&slot| slot < directory.count));
        for &slot in &slots {
            let (address, _) = self.read(slot)?;
            let prefix = prefix(&address);
            self.write(slot, &Address::default(), &Seed::default())?;
            if let Ok(found) = directory.used.find_entry(hash_of(prefix), |&known| known == (prefix, slot)) {
                found.remove();
            }
        }
        self.sync()?;
        directory.free.extend(slots);
        Ok(())
    }

    pub fn sync(&self) -> Result<()> {
        Ok(self.file.sync_data()?)
    }
}
