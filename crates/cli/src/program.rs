//! This program's version, and a path to it that is safe to save.
//!
//! npx and uvx run it from a cache, and other installers from a folder that is named for its version.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use cliplog_protocol::{Folders, VERSION};
use semver::Version;

const VERSION_FILE: &str = "version";

/// Whether another cliplog is older than this one. Only then is it replaced, so two never take turns.
pub fn is_older(version: &str) -> bool {
    let own = Version::parse(VERSION).expect("Cargo has checked it");
    Version::parse(version).is_ok_and(|other| other < own)
}

/// False under sudo with the user's home. What root then started or saved would lock the user out.
#[cfg(unix)]
pub fn runs_as_owner(folders: &Folders) -> bool {
    use std::os::unix::fs::MetadataExt;
    let user = rustix::process::geteuid().as_raw();
    !fs::metadata(&folders.state).is_ok_and(|state| state.uid() != user)
}

#[cfg(windows)]
pub fn runs_as_owner(_: &Folders) -> bool {
    true
}

/// The path that it was started by, where an upgrade in place has since put the new version.
pub fn own_path() -> io::Result<&'static Path> {
    static PATH: OnceLock<Option<PathBuf>> = OnceLock::new();
    // Asked after such an upgrade, Linux would add " (deleted)".
    let path = PATH.get_or_init(|| env::current_exe().ok());
    path.as_deref().ok_or_else(|| io::Error::other("the program's own path is not known"))
}

/// A path that outlives a cache and an upgrade. It may be that of a copy, which [`keep`] makes.
pub fn lasting_path(folders: &Folders) -> Result<PathBuf> {
    let own = own_path()?;
    if !is_temporary(own) {
        return Ok(own.to_owned());
    }
    Ok(link_to(own).unwrap_or_else(|| copy_path(folders)))
}

/// Returns the lasting path, with the program there.
pub fn keep(folders: &Folders) -> Result<PathBuf> {
    let path = lasting_path(folders)?;
    if path == copy_path(folders) {
        save_copy(folders)?;
    }
    Ok(path)
}

/// As [`keep`], for a path that the user has not chosen. Off the `PATH`, this program may be here only for a try.
pub fn keep_unasked(folders: &Folders) -> Result<PathBuf> {
    if let Some(link) = link_to(own_path()?) {
        return Ok(link);
    }
    save_copy(folders)?;
    Ok(copy_path(folders))
}

/// What the daemon and the window are run from. On a full disk that is the cache after all.
pub fn path_to_run(folders: &Folders) -> Result<PathBuf> {
    keep(folders).or_else(|_| Ok(own_path()?.to_owned()))
}

/// A copy that was saved before follows an upgrade, however this version was installed.
pub fn update_copy(folders: &Folders) -> Result<()> {
    if copy_path(folders).exists() { save_copy(folders) } else { Ok(()) }
}

fn copy_folder(folders: &Folders) -> PathBuf {
    folders.state.join("bin")
}

fn copy_path(folders: &Folders) -> PathBuf {
    copy_folder(folders).join("cliplog").with_extension(env::consts::EXE_EXTENSION)
}

fn is_temporary(program: &Path) -> bool {
    let is_temporary_folder = |name: &OsStr| {
        let name = name.to_string_lossy().to_lowercase();
        let is_cache = ["cache", "caches"].contains(&name.trim_start_matches('.'));
        // uv's cache can have any name, but its layout is its own.
        let is_uvs = name.starts_with("archive-v") || name.starts_with("environments-v");
        is_cache || is_uvs || name == "node_modules" || name.contains(VERSION)
    };
    program.iter().any(is_temporary_folder)
}

/// Homebrew and Nix keep a link on the path, which they move at an upgrade.
fn link_to(program: &Path) -> Option<PathBuf> {
    let program = fs::canonicalize(program).ok()?;
    let leads_here = |link: &PathBuf| fs::canonicalize(link).is_ok_and(|target| target == program);
    let mut candidates = which::which_all_global("cliplog").ok()?;
    candidates.find(|link| link.is_absolute() && !is_temporary(link) && leads_here(link))
}

/// A copy of this version, or of a newer one, stays.
fn save_copy(folders: &Folders) -> Result<()> {
    let path = copy_path(folders);
    let version_file = path.with_file_name(VERSION_FILE);
    let save = || -> Result<()> {
        ensure!(runs_as_owner(folders), "the folder is another user's");
        Folders::make_private(&folders.state)?;
        Folders::make_private(&copy_folder(folders))?;
        let lock = Folders::private_file().open(path.with_file_name("lock"))?;
        lock.lock()?;
        let is_current = fs::read_to_string(&version_file).is_ok_and(|version| !is_older(&version));
        if is_current && path.exists() {
            return Ok(());
        }
        copy_over(own_path()?, &path)?;
        crate::files::replace(&version_file, VERSION)
    };
    save().with_context(|| format!("cannot copy the program to {}", path.display()))
}

fn copy_over(program: &Path, target: &Path) -> Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(target.parent().context("it has no folder")?)?;
    let mut program = fs::File::open(program)?;
    io::copy(&mut program, draft.as_file_mut())?;
    draft.as_file().set_permissions(program.metadata()?.permissions())?;
    draft.as_file().sync_all()?;
    // Linux runs no file that is open for writing.
    let draft = draft.into_temp_path();
    // Windows replaces no program that runs, but lets it be renamed. One of these names is free.
    if cfg!(windows) {
        _ = (1..=9).any(|number| fs::rename(target, target.with_extension(format!("old{number}"))).is_ok());
    }
    Ok(draft.persist(target)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_compared_as_numbers() {
        assert!(is_older("0.1.0") && is_older("0.1.99") && is_older(&format!("{VERSION}-rc.1")));
        assert!(!is_older(VERSION) && !is_older("100.0.0") && !is_older("no version"));
    }

    #[test]
    fn caches_and_versioned_folders_are_temporary() {
        let homebrew = format!("/opt/homebrew/Cellar/cliplog/{VERSION}/bin/cliplog");
        let archive = format!("/home/a/cliplog-{VERSION}-x86_64-unknown-linux-gnu/cliplog");
        for path in [
            "/home/a/.npm/_npx/1a2b/node_modules/@cliplog/linux-x64/bin/cliplog",
            "/tmp/.tmpX/archive-v0/AbC/bin/cliplog",
            "/Users/a/Library/Caches/pipx/1a2b/bin/cliplog",
            "/home/a/.cache/pipx/1a2b/bin/cliplog",
            &homebrew,
            &archive,
        ] {
            assert!(is_temporary(Path::new(path)), "{path}");
        }
        for path in [
            "/usr/bin/cliplog",
            "/home/a/.cargo/bin/cliplog",
            "/home/a/.local/share/uv/tools/cliplog/bin/cliplog",
        ] {
            assert!(!is_temporary(Path::new(path)), "{path}");
        }
    }
}
