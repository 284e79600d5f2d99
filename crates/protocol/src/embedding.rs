//! What the daemon and the embedding model's process agree on.
//!
//! The daemon sends a frame whose raw bytes are a text. It gets one with an [`Answer`] and a [`Vector`].

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

pub use cliplog_text::vector::{DIMENSION_LIMIT, Vector};
use serde::{Deserialize, Serialize};

/// The edition of the model that made the vector, or why there is none.
pub type Answer = Result<u64, String>;

/// Raised with any change that gives a text another vector.
const EMBEDDING_VERSION: u64 = 1;

/// Says which model is installed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    pub files: BTreeMap<String, Checksum>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Checksum {
    pub size: u64,
    pub blake3: String,
}

impl Manifest {
    pub fn path_in(folder: &Path) -> PathBuf {
        folder.join("manifest.json")
    }

    pub fn read(folder: &Path) -> Result<Self, String> {
        let path = Self::path_in(folder);
        let json = fs::read(&path).map_err(|error| format!("{} cannot be read: {error}", path.display()))?;
        serde_json::from_slice(&json).map_err(|_| format!("{} is damaged", path.display()))
    }

    /// A quick look for a file that is missing or cut. Only loading the model checks the hashes.
    pub fn check_sizes(&self, folder: &Path) -> Result<(), String> {
        for (file, Checksum { size, .. }) in &self.files {
            let path = folder.join(file);
            let found = fs::metadata(&path).map_err(|_| format!("{} is missing", path.display()))?.len();
            if found != *size {
                return Err(format!("{} has {found} bytes, and should have {size}", path.display()));
            }
        }
        Ok(())
    }

    /// Vectors of different editions cannot be compared.
    pub fn edition(&self) -> u64 {
        let head = |file: &Checksum| u64::from_str_radix(file.blake3.get(..16)?, 16).ok();
        self.files.values().filter_map(head).fold(EMBEDDING_VERSION, u64::wrapping_add)
    }
}
