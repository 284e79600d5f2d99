//! Putting a model in its folder, and taking it out. A failure leaves the one that was there.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use cliplog_protocol::Folders;
use cliplog_protocol::embedding::Manifest;

use crate::catalogue::Offered;
use crate::download;
use crate::error::{Error, Result};
use crate::files;
use crate::model::with_model;

pub enum Source<'a> {
    Hub {
        address: &'a str,
        model: &'a Offered,
        /// Told of each further run of bytes.
        on_progress: &'a dyn Fn(u64),
    },
    Folder(&'a Path),
}

impl Source<'_> {
    fn name(&self) -> String {
        match self {
            Self::Hub { model, .. } => model.repository.into(),
            Self::Folder(folder) => {
                let folder = fs::canonicalize(folder).unwrap_or_else(|_| folder.into());
                folder.file_name().unwrap_or_default().to_string_lossy().into()
            }
        }
    }

    fn read(&self, file: &'static str) -> Result<Vec<u8>> {
        match *self {
            Self::Hub { address, model, on_progress } => {
                download::fetch(address, model, model.file(file), on_progress)
            }
            Self::Folder(folder) => files::read(folder, file),
        }
    }
}

/// Returns the model's name.
pub fn install(source: &Source, folders: &Folders) -> Result<String> {
    let _lock = lock(folders)?;
    let target = folders.model();
    let staging = target.with_extension("partial");
    remove_folder(&staging)?;
    let installed = stage(source, &staging).and_then(|name| {
        swap_in(&staging, &target)?;
        Ok(name)
    });
    if installed.is_err() {
        drop(remove_folder(&staging));
    }
    installed
}

/// The old model is deleted last, since a deletion that fails half way cannot be undone.
fn swap_in(staging: &Path, target: &Path) -> Result<()> {
    let old = target.with_extension("old");
    remove_folder(&old)?;
    if target.exists() {
        fs::rename(target, &old).map_err(Error::at(target))?;
    }
    if let Err(error) = fs::rename(staging, target) {
        drop(fs::rename(&old, target));
        return Err(Error::at(target)(error));
    }
    drop(remove_folder(&old));
    Ok(())
}

/// Says whether there was one.
pub fn remove(folders: &Folders) -> Result<bool> {
    let _lock = lock(folders)?;
    for leftover in ["partial", "old"] {
        remove_folder(&folders.model().with_extension(leftover))?;
    }
    remove_folder(&folders.model())
}

/// Loads the installed model, and returns its name or what is wrong with it.
pub fn check(folder: &Path) -> std::result::Result<String, String> {
    let manifest = Manifest::read(folder)?;
    manifest.check_sizes(folder)?;
    try_out(folder, &manifest).map_err(|error| error.to_string())?;
    Ok(manifest.name)
}

fn try_out(folder: &Path, manifest: &Manifest) -> Result<()> {
    with_model(folder, manifest, |model| model.embed("A first text, to try the model."))?.map(drop)
}

fn stage(source: &Source, staging: &Path) -> Result<String> {
    let mut checksums = BTreeMap::new();
    for file in files::ALL {
        let bytes = source.read(file)?;
        checksums.insert(file.to_owned(), files::checksum_of(&bytes));
        write(&staging.join(file), &bytes)?;
    }
    let manifest = Manifest { name: source.name(), files: checksums };
    try_out(staging, &manifest)?;
    write(&Manifest::path_in(staging), &serde_json::to_vec(&manifest).expect("a manifest is plain data"))?;
    Ok(manifest.name)
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let write_durably = || {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut file = File::create(path)?;
        file.write_all(bytes)?;
        file.sync_all()
    };
    write_durably().map_err(Error::at(path))
}

fn remove_folder(folder: &Path) -> Result<bool> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true).map_err(Error::at(folder)),
    }
}

fn lock(folders: &Folders) -> Result<File> {
    Folders::make_private(&folders.state).map_err(Error::at(&folders.state))?;
    let path = folders.model().with_extension("lock");
    let lock = Folders::private_file().open(&path).map_err(Error::at(path))?;
    lock.try_lock().or(Err(Error::Busy))?;
    Ok(lock)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swap_that_fails_leaves_the_model_before() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("model");
        write(&target.join("weights"), b"before").unwrap();
        assert!(swap_in(&folder.path().join("gone"), &target).is_err());
        assert_eq!(fs::read(target.join("weights")).unwrap(), b"before");
    }
}
