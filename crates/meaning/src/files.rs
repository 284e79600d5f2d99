//! A model's files, as sentence-transformers lays them out.

use std::fs;
use std::path::Path;

use cliplog_protocol::embedding::{Checksum, Manifest};

use crate::error::{Error, Result};

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const POOLING: &str = "1_Pooling/config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const ALL: [&str; 4] = [CONFIG, POOLING, TOKENIZER, WEIGHTS];

/// Many times a small model. It keeps a wrong folder from filling the memory.
const SIZE_LIMIT: u64 = 2 << 30;

/// Every load takes it, and BLAKE3 is many times quicker than the SHA-256 that pins a download.
pub(crate) fn checksum_of(bytes: &[u8]) -> Checksum {
    Checksum { size: bytes.len() as u64, blake3: blake3::hash(bytes).to_string() }
}

pub(crate) fn read(folder: &Path, file: &'static str) -> Result<Vec<u8>> {
    let path = folder.join(file);
    let metadata = fs::metadata(&path).map_err(Error::at(&path))?;
    if !metadata.is_file() || metadata.len() > SIZE_LIMIT {
        return Err(Error::unusable(file, "it must be a file of at most 2 GiB"));
    }
    fs::read(&path).map_err(Error::at(path))
}

/// Damaged weights would still give vectors, and nothing would show that they are wrong.
pub(crate) fn read_checked(folder: &Path, manifest: &Manifest, file: &'static str) -> Result<Vec<u8>> {
    let bytes = read(folder, file)?;
    if manifest.files.get(file) != Some(&checksum_of(&bytes)) {
        return Err(Error::Changed(folder.join(file)));
    }
    Ok(bytes)
}

/// Some editors put a byte order mark before JSON.
pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
