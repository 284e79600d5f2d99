//! What the index is told about an entry.

use cliplog_formats::Kind;

/// Who is searching. A guest reads some entries masked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Owner,
    Guest,
}

/// An entry as one audience reads it.
pub struct Document {
    /// `None` for everyone.
    pub audience: Option<Audience>,
    pub text: String,
    pub kind: Kind,
    /// Further values to find the entry by. They may collide.
    pub keys: Vec<u32>,
}
