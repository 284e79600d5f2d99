//! Export and import, as JSON Lines.

mod export;
mod import;
mod line;

pub use line::export_schema;

/// An entry at the size limit, as base64 and as escaped text, stays under this.
pub const IMPORT_LINE_LIMIT: usize = 1 << 30;
