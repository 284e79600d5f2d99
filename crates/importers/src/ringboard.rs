//! Ringboard's data folder. It keeps one value of a copy, and no times.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::host::Host;
use crate::item::{Found, Item, LeftOut, Sink};
use crate::places;
use crate::values::{read_value, single_value};

const WANTED: &str = "Ringboard's data folder, clipboard-history";
const MAGIC: [u8; 3] = [0x4D, 0x18, 0x32];
const VERSION: u8 = 0;
/// The magic, the version, and the slot that is written next.
const HEADER_SIZE: usize = 8;
const SLOT_SIZE: usize = 4;
const SLOTS_LIMIT: usize = 1 << 20;
/// A slot holds a text's length in these low bits, and its place in a bucket above them.
const LENGTH_BITS: u32 = 12;
const EMPTY: u32 = 0;

/// The number is part of a file's name.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Favourites = 0,
    Main = 1,
}

struct Ring<'a> {
    folder: &'a Path,
    kind: Kind,
    file: File,
    slots: Vec<u32>,
    oldest: usize,
}

pub fn read(host: &dyn Host, path: Option<PathBuf>, sink: Sink) -> Result<()> {
    let folder = path.map_or_else(|| usual_place(host), Ok)?;
    ensure!(!folder.is_file(), "{} is a file; give {WANTED}", folder.display());
    let main = Ring::open(&folder, Kind::Main, "main.ring")?;
    let favourites = Ring::open(&folder, Kind::Favourites, "favorites.ring")?;
    for ring in [favourites, main] {
        let indices = (ring.oldest..ring.slots.len()).chain(0..ring.oldest);
        for index in indices.filter(|&index| ring.slots[index] != EMPTY) {
            sink(ring.item(host, index))?;
        }
    }
    Ok(())
}

fn usual_place(host: &dyn Host) -> Result<PathBuf> {
    let data = host.folder("XDG_DATA_HOME", ".local/share")?;
    places::latest(host, "Ringboard", &[data.join("clipboard-history")])
}

impl<'a> Ring<'a> {
    fn open(folder: &'a Path, kind: Kind, name: &str) -> Result<Self> {
        let path = folder.join(name);
        let shown = path.display();
        let file = places::open_file(&path, WANTED)?;
        let mut bytes = Vec::new();
        let limit = (HEADER_SIZE + SLOTS_LIMIT * SLOT_SIZE) as u64;
        (&file).take(limit).read_to_end(&mut bytes).map_err(|error| places::read_error(&path, error))?;
        ensure!(bytes.starts_with(&MAGIC), "{shown} is not a ring of Ringboard; give {WANTED}");
        let version = bytes.get(MAGIC.len()).copied().unwrap_or(VERSION);
        ensure!(version == VERSION, "{shown} has ring version {version}; upgrade cliplog to read it");

        let (words, rest) = bytes.as_chunks::<SLOT_SIZE>();
        let mut words = words.iter().skip(1).map(|&word| u32::from_le_bytes(word));
        let oldest = words.next().map_or(usize::MAX, |next| next as usize);
        let slots = Vec::from_iter(words);
        let is_whole = rest.is_empty() && oldest <= slots.len();
        ensure!(is_whole, "{shown} is cut short or damaged; copy the folder again, or use a backup");
        Ok(Self { folder, kind, file, slots, oldest })
    }

    fn item(&self, host: &dyn Host, index: usize) -> Found {
        let slot = self.slots[index];
        let length = slot % (1 << LENGTH_BITS);
        let has_own_file = length == 0;
        let path = if has_own_file { self.own_file("direct", index) } else { self.bucket(length) };
        let value = File::open(&path).and_then(|file| {
            if has_own_file {
                return Ok((self.mime_of(&file, index)?, read_value(&file)?));
            }
            let text = read_in_bucket(&file, slot >> LENGTH_BITS, length)?;
            Ok((String::new(), Some(text)))
        });
        // A running server empties a slot before it reuses the room of its value.
        if self.slot_now(index).ok() != Some(slot) {
            return Err(LeftOut::Changed);
        }
        let (mime, bytes) = value.map_err(|error| {
            host.tell(&places::read_error(&path, error).to_string());
            LeftOut::Unreadable
        })?;
        Ok(Item { pinned: self.kind == Kind::Favourites, ..single_value(&mime, bytes)? })
    }

    fn slot_now(&self, index: usize) -> io::Result<u32> {
        let mut slot = [0; SLOT_SIZE];
        read_at(&self.file, (HEADER_SIZE + index * SLOT_SIZE) as u64, &mut slot)?;
        Ok(u32::from_le_bytes(slot))
    }

    fn own_file(&self, folder: &str, index: usize) -> PathBuf {
        let id = ((self.kind as u64) << 32) + index as u64;
        self.folder.join(folder).join(format!("{id:013}"))
    }

    /// It is named after the lengths that it holds.
    fn bucket(&self, length: u32) -> PathBuf {
        let name = match cell_size(length) {
            4 => "(0, 4]".to_owned(),
            4096 => "(2048, 4096)".to_owned(),
            size => format!("({}, {size}]", size / 2),
        };
        self.folder.join("buckets").join(name)
    }

    /// Empty for a plain text, and in a copy of the folder that has lost its extended attributes.
    fn mime_of(&self, file: &File, index: usize) -> io::Result<String> {
        let mime = match fs::read(self.own_file("metadata", index)) {
            Err(error) if error.kind() == ErrorKind::NotFound => mime_attribute(file),
            read => read?,
        };
        Ok(String::from_utf8_lossy(&mime).into_owned())
    }
}

/// What a text of this length takes in its bucket.
fn cell_size(length: u32) -> u32 {
    length.next_power_of_two().max(4)
}

fn read_in_bucket(bucket: &File, index: u32, length: u32) -> io::Result<Vec<u8>> {
    let mut text = vec![0; length as usize];
    read_at(bucket, u64::from(index) * u64::from(cell_size(length)), &mut text)?;
    Ok(text)
}

fn read_at(mut file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(buffer).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => io::Error::other("it is cut short"),
        _ => error,
    })
}

#[cfg(target_os = "linux")]
fn mime_attribute(file: &File) -> Vec<u8> {
    let mut mime = [0; 256];
    let length = rustix::fs::fgetxattr(file, "user.mime_type", &mut mime).unwrap_or(0);
    mime[..length].to_vec()
}

#[cfg(not(target_os = "linux"))]
fn mime_attribute(_: &File) -> Vec<u8> {
    Vec::new()
}
