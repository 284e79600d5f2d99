//! Export and import, as JSON Lines.

mod line;

mod twins;

mod export;

mod import_definitions;

mod import;

mod rescue;

pub use line::export_schema;
pub use rescue::Rescue;
