//! What the index is told about an entry.

use cliplog_formats::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Owner,
    Guest,
}

pub struct Document {
    /// `None` for everyone.
    pub audience: Option<Audience>,
    pub text: String,
    pub kind: Kind,
    /// Further values to find the entry by. They may collide.
    pub keys: Vec<u32>,
}
