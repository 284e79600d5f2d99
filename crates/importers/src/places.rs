//! Finding a history in its usual places, and opening it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, anyhow, bail, ensure};

use crate::host::Host;

/// The one of `places` that was written last, since an earlier installation leaves its history behind.
pub fn latest(host: &dyn Host, manager: &str, places: &[PathBuf]) -> Result<PathBuf> {
    let mut found = Vec::new();
    for place in places {
        match last_written(place) {
            Ok(time) => found.push((time, place)),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return Err(read_error(place, error));
            }
            Err(_) => {}
        }
    }
    let Some((_, place)) = found.into_iter().max() else {
        let tried = Vec::from_iter(places.iter().map(|place| place.display().to_string()));
        bail!("{manager} has no history at {}; give the path of yours", tried.join(" or "));
    };
    host.tell(&format!("reading {}", place.display()));
    Ok(place.clone())
}

fn last_written(path: &Path) -> io::Result<SystemTime> {
    let own = fs::metadata(path)?.modified()?;
    let of_log = fs::metadata(with_suffix(path, "-wal")).and_then(|log| log.modified());
    Ok(of_log.map_or(own, |time| time.max(own)))
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// `wanted` says which file to give instead.
pub fn check_file(path: &Path, wanted: &str) -> Result<()> {
    let shown = path.display();
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!("{shown} is not there; give {wanted}"),
        metadata => metadata.map_err(|error| read_error(path, error))?,
    };
    ensure!(!metadata.is_dir(), "{shown} is a folder; give {wanted}");
    ensure!(metadata.is_file(), "{shown} is not a plain file; give {wanted}");
    ensure!(metadata.len() > 0, "{shown} is empty; give {wanted}");
    Ok(())
}

pub fn open_file(path: &Path, wanted: &str) -> Result<File> {
    check_file(path, wanted)?;
    File::open(path).map_err(|error| read_error(path, error))
}

pub fn read_error(path: &Path, error: io::Error) -> anyhow::Error {
    let advice = match error.kind() {
        // It guards each application's container, even from the same user.
        ErrorKind::PermissionDenied if cfg!(target_os = "macos") => {
            "; allow your terminal to access data from other apps, or give it Full Disk Access in System \
             Settings > Privacy & Security"
        }
        ErrorKind::PermissionDenied => "; run the import as its owner",
        _ => "",
    };
    anyhow!("cannot read {}: {error}{advice}", path.display())
}
