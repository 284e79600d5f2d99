//! Changing a file of settings that the user edits too.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

const BOM: &str = "\u{feff}";

/// A file's text, without its byte-order mark. A missing file is empty.
pub struct Saved {
    pub text: String,
    bom: &'static str,
}

impl Saved {
    pub fn read(path: &Path) -> Result<Self> {
        let saved = match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read?,
        };
        let bom = if saved.starts_with(BOM) { BOM } else { "" };
        Ok(Self { text: saved[bom.len()..].to_owned(), bom })
    }

    /// Saves another text as this one was saved.
    pub fn replace(&self, path: &Path, text: &str) -> Result<()> {
        replace(path, &[self.bom, text].concat())
    }
}

/// Gives an edited text the line ends of the original.
pub fn with_line_ends_of(original: &str, edited: String) -> String {
    if original.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited }
}

pub fn replace(path: &Path, text: &str) -> Result<()> {
    // Dotfiles are often links, which a rename would replace.
    let path = &fs::canonicalize(path).unwrap_or(path.to_owned());
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}
