//! The values of a Core Data store whose model lets large ones lie in files beside it.

use std::path::{Path, PathBuf};

use crate::host::Host;
use crate::item::LeftOut;
use crate::values::read_file;

/// Each value of such a store starts with one of these.
const INLINE: u8 = 1;
const IN_FILE: u8 = 2;

pub struct ExternalStorage<'h> {
    host: &'h dyn Host,
    folder: PathBuf,
}

impl<'h> ExternalStorage<'h> {
    pub fn beside(host: &'h dyn Host, store: &Path) -> Self {
        let name = store.file_stem().unwrap_or_default().display();
        let folder = store.with_file_name(format!(".{name}_SUPPORT")).join("_EXTERNAL_DATA");
        Self { host, folder }
    }

    /// `None` is a value that is too large.
    pub fn resolve(&self, stored: Option<Vec<u8>>) -> Result<Option<Vec<u8>>, LeftOut> {
        match stored.as_deref() {
            Some([INLINE, value @ ..]) => Ok(Some(value.to_vec())),
            Some([IN_FILE, name @ ..]) => self.read(String::from_utf8_lossy(name).trim_end_matches('\0')),
            _ => Ok(stored),
        }
    }

    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, LeftOut> {
        let is_uuid = name.len() == 36 && name.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
        if !is_uuid {
            return Err(LeftOut::Unreadable);
        }
        read_file(self.host, &self.folder.join(name))
    }
}
