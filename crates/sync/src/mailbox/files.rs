//! All that is asked of a mailbox.

use cliplog_protocol::Result;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct File {
    pub name: String,
    pub size: u64,
    /// Tells one content of a name from the next, as far as the mailbox can.
    pub changed_at: i64,
}

pub trait Files {
    fn list(&self) -> Result<Vec<File>>;
    /// `None` where it is gone. It gives up after `limit` bytes.
    fn get(&self, name: &str, limit: usize) -> Result<Option<Vec<u8>>>;
    fn put(&self, name: &str, bytes: Vec<u8>) -> Result<()>;
    /// One that is gone is no error.
    fn delete(&self, name: &str) -> Result<()>;
}
