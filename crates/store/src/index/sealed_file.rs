//! All of a segment's tantivy files in one file, sealed in blocks so that a query opens only what it reads.
//!
//! The pieces of a long text are tantivy segments too. Each is a part of the file, before the main one.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use tantivy::directory::error::{DeleteError, OpenReadError, OpenWriteError};
use tantivy::directory::{FileHandle, FileSlice, OwnedBytes, WatchCallback, WatchHandle, WritePtr};
use tantivy::{Directory, HasLen};

use crate::disk::File;
use crate::error::{Error, Result};
use crate::sealing::{Cipher, TAG_LEN};

const BLOCK_SIZE: usize = 4096;
/// What a block holds beside its tag.
const PLAIN_SIZE: usize = BLOCK_SIZE - TAG_LEN;
/// How much is written or checked at a time.
const CHUNK_SIZE: usize = 256 * PLAIN_SIZE;
const DAMAGED: Error = Error::Damaged("an index file does not open");

/// A part's first block holds this, and its files follow.
type Contents = Vec<(PathBuf, Range<usize>)>;

/// The files of one part, each with its bytes.
pub(super) type Members = Vec<(PathBuf, OwnedBytes)>;

/// Appends parts to a new file.
pub(crate) struct Sealer {
    file: File,
    cipher: Cipher,
    next_block: u64,
}

/// One part of a file.
#[derive(Clone)]
pub(crate) struct SealedFile {
    blocks: Arc<Blocks>,
    contents: Arc<Contents>,
}

/// The whole file as tantivy reads it: unsealed, and without the tags.
struct Blocks {
    file: File,
    cipher: Cipher,
    len: usize,
}

impl Sealer {
    pub fn new(file: File, cipher: Cipher) -> Self {
        Self { file, cipher, next_block: 0 }
    }

    pub fn append(&mut self, members: Members) -> Result<()> {
        let mut contents = Contents::new();
        let mut end = (self.next_block as usize + 1) * PLAIN_SIZE;
        for (path, bytes) in &members {
            contents.push((path.clone(), end..end + bytes.len()));
            end += bytes.len().next_multiple_of(PLAIN_SIZE);
        }
        self.file.set_len((end / PLAIN_SIZE * BLOCK_SIZE) as u64)?;
        let contents = postcard::to_stdvec(&contents)?;
        let mut sealed = Vec::new();
        let runs = [&contents[..]].into_iter().chain(members.iter().map(|(_, bytes)| &bytes[..]));
        for chunk in runs.flat_map(|run| run.chunks(CHUNK_SIZE)) {
            let offset = self.next_block * BLOCK_SIZE as u64;
            sealed.clear();
            for plain in chunk.chunks(PLAIN_SIZE) {
                let from = sealed.len();
                sealed.extend_from_slice(plain);
                sealed.resize(from + PLAIN_SIZE, 0);
                self.cipher.seal(self.next_block, &mut sealed, from);
                self.next_block += 1;
            }
            self.file.write(offset, &sealed)?;
        }
        Ok(())
    }

    pub fn sync(&self) -> Result<()> {
        Ok(self.file.sync_data()?)
    }
}

impl SealedFile {
    /// The file's first part.
    pub fn open(file: File, cipher: Cipher) -> Result<Self> {
        let len = file.len()? as usize / BLOCK_SIZE * PLAIN_SIZE;
        Self::part_at(Arc::new(Blocks { file, cipher, len }), 0)
    }

    pub fn next_part(&self) -> Result<Self> {
        let (_, last) = self.contents.last().ok_or(DAMAGED)?;
        Self::part_at(self.blocks.clone(), last.end.next_multiple_of(PLAIN_SIZE))
    }

    fn part_at(blocks: Arc<Blocks>, start: usize) -> Result<Self> {
        let contents: Contents = postcard::from_bytes(&blocks.read_bytes(start..start + PLAIN_SIZE)?)?;
        if contents.iter().any(|(_, range)| range.end > blocks.len) {
            return Err(DAMAGED);
        }
        Ok(Self { blocks, contents: Arc::new(contents) })
    }

    pub fn member(&self, name: &str) -> Result<Option<OwnedBytes>> {
        Ok(self.lazy_member(name).map(|slice| slice.read_bytes()).transpose()?)
    }

    pub fn lazy_member(&self, name: &str) -> Option<FileSlice> {
        self.slice(Path::new(name)).ok()
    }

    /// Reads every part through.
    pub fn check(&self) -> Result<()> {
        let len = self.blocks.len;
        for start in (0..len).step_by(CHUNK_SIZE) {
            self.blocks.read_bytes(start..len.min(start + CHUNK_SIZE))?;
        }
        Ok(())
    }

    fn slice(&self, path: &Path) -> std::result::Result<FileSlice, OpenReadError> {
        let (_, range) = self
            .contents
            .iter()
            .find(|(known, _)| known == path)
            .ok_or_else(|| OpenReadError::FileDoesNotExist(path.into()))?;
        Ok(FileSlice::new(self.blocks.clone()).slice(range.clone()))
    }
}

impl FileHandle for Blocks {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        let first = range.start / PLAIN_SIZE;
        let end = range.end.div_ceil(PLAIN_SIZE);
        let mut buffer = vec![0; (end - first) * BLOCK_SIZE];
        self.file.read((first * BLOCK_SIZE) as u64, &mut buffer).map_err(|_| io::Error::other(DAMAGED))?;
        for index in 0..end - first {
            // Each block opens over the tags before it, which leaves the text in one piece.
            let window = &mut buffer[index * PLAIN_SIZE..(index + 1) * BLOCK_SIZE];
            let opened = self.cipher.open((first + index) as u64, window, index * TAG_LEN);
            opened.ok_or_else(|| io::Error::other(DAMAGED))?;
        }
        let start = range.start - first * PLAIN_SIZE;
        Ok(OwnedBytes::new(buffer).slice(start..start + range.len()))
    }
}

impl HasLen for Blocks {
    fn len(&self) -> usize {
        self.len
    }
}

impl fmt::Debug for Blocks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} sealed bytes", self.len)
    }
}

impl fmt::Debug for SealedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.blocks.fmt(f)
    }
}

fn read_only() -> io::Error {
    io::ErrorKind::ReadOnlyFilesystem.into()
}

impl Directory for SealedFile {
    fn get_file_handle(&self, path: &Path) -> std::result::Result<Arc<dyn FileHandle>, OpenReadError> {
        Ok(Arc::new(self.slice(path)?))
    }

    fn open_read(&self, path: &Path) -> std::result::Result<FileSlice, OpenReadError> {
        self.slice(path)
    }

    fn exists(&self, path: &Path) -> std::result::Result<bool, OpenReadError> {
        Ok(self.slice(path).is_ok())
    }

    fn atomic_read(&self, path: &Path) -> std::result::Result<Vec<u8>, OpenReadError> {
        let bytes = self.slice(path)?.read_bytes();
        bytes.map(|bytes| bytes.to_vec()).map_err(|error| OpenReadError::wrap_io_error(error, path.into()))
    }

    fn delete(&self, path: &Path) -> std::result::Result<(), DeleteError> {
        Err(DeleteError::IoError { io_error: Arc::new(read_only()), filepath: path.into() })
    }

    fn open_write(&self, path: &Path) -> std::result::Result<WritePtr, OpenWriteError> {
        Err(OpenWriteError::wrap_io_error(read_only(), path.into()))
    }

    fn atomic_write(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(read_only())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}
