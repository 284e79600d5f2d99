//! All of a segment's tantivy files in one file, sealed in blocks so that a query opens only what it reads.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use tantivy::directory::error::{DeleteError, OpenReadError, OpenWriteError};
use tantivy::directory::{FileHandle, FileSlice, OwnedBytes, WatchCallback, WatchHandle, WritePtr};
use tantivy::{Directory, HasLen};

use crate::disk::{File, StorageBackend};
use crate::error::{Error, Result};
use crate::sealing::{Cipher, TAG_LEN};

const BLOCK: usize = 4096;
const PLAIN: usize = BLOCK - TAG_LEN;
const CHUNK: usize = 256 * PLAIN;
const DAMAGED: Error = Error::Damaged("an index file does not open");

/// The first block holds this, and the files follow it.
type Contents = Vec<(PathBuf, Range<usize>)>;

#[derive(Clone)]
pub(super) struct SealedFile {
    blocks: Arc<Blocks>,
    contents: Arc<Contents>,
}

struct Blocks {
    file: File,
    cipher: Cipher,
    len: usize,
}

impl SealedFile {
    pub fn write(
        file: &dyn StorageBackend,
        cipher: &Cipher,
        members: Vec<(PathBuf, OwnedBytes)>,
    ) -> Result<()> {
        let (mut contents, mut end) = (Contents::new(), PLAIN);
        for (path, bytes) in &members {
            contents.push((path.clone(), end..end + bytes.len()));
            end += bytes.len().next_multiple_of(PLAIN);
        }
        file.set_len((end / PLAIN * BLOCK) as u64)?;
        let contents = postcard::to_stdvec(&contents)?;
        let (mut block, mut sealed) = (0, Vec::new());
        let runs = [&contents[..]].into_iter().chain(members.iter().map(|(_, bytes)| &bytes[..]));
        for chunk in runs.flat_map(|run| run.chunks(CHUNK)) {
            let offset = block * BLOCK as u64;
            sealed.clear();
            for plain in chunk.chunks(PLAIN) {
                let from = sealed.len();
                sealed.extend_from_slice(plain);
                sealed.resize(from + PLAIN, 0);
                cipher.seal(block, &mut sealed, from);
                block += 1;
            }
            file.write(offset, &sealed)?;
        }
        Ok(file.sync_data()?)
    }

    pub fn open(file: File, cipher: Cipher) -> Result<Self> {
        let blocks = Blocks { len: file.len()? as usize / BLOCK * PLAIN, file, cipher };
        let contents: Contents = postcard::from_bytes(&blocks.read_bytes(0..PLAIN)?)?;
        if contents.iter().any(|(_, range)| range.end > blocks.len) {
            return Err(DAMAGED);
        }
        Ok(Self { blocks: Arc::new(blocks), contents: Arc::new(contents) })
    }

    pub fn check(&self) -> Result<()> {
        let len = self.blocks.len;
        (0..len)
            .step_by(CHUNK)
            .try_for_each(|at| Ok(self.blocks.read_bytes(at..len.min(at + CHUNK)).map(drop)?))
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
        let (first, end) = (range.start / PLAIN, range.end.div_ceil(PLAIN));
        let mut buffer = vec![0; (end - first) * BLOCK];
        self.file.read((first * BLOCK) as u64, &mut buffer).map_err(|_| io::Error::other(DAMAGED))?;
        for index in 0..end - first {
            // Each block opens over the tags before it, which leaves the text in one piece.
            let window = &mut buffer[index * PLAIN..(index + 1) * BLOCK];
            let opened = self.cipher.open((first + index) as u64, window, index * TAG_LEN);
            opened.ok_or_else(|| io::Error::other(DAMAGED))?;
        }
        let start = range.start - first * PLAIN;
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
