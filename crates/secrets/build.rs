//! Hashes the sources, so that nobody has to remember to say that detection has changed.

use std::collections::BTreeSet;
use std::fs;
use std::io::Result;
use std::path::Path;

fn main() -> Result<()> {
    let mut hasher = blake3::Hasher::new();
    add(Path::new("src"), &mut hasher)?;
    println!("cargo::rustc-env=SOURCE_HASH={}", hasher.finalize());
    println!("cargo::rerun-if-changed=src");
    Ok(())
}

fn add(path: &Path, hasher: &mut blake3::Hasher) -> Result<()> {
    if !path.is_dir() {
        hasher.update(&fs::read(path)?);
        return Ok(());
    }
    let paths: BTreeSet<_> = fs::read_dir(path)?.map(|file| Ok(file?.path())).collect::<Result<_>>()?;
    for path in &paths {
        add(path, hasher)?;
    }
    Ok(())
}
