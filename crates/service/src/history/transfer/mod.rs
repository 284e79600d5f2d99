//! Export and import, as JSON Lines.

mod line;

mod export;

mod import;

pub use line::export_schema;
