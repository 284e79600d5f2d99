//! Reading other managers' histories as items for `import`, oldest first. No source is changed.
//!
//! Each manager has a module with a function `read`. Each module uses only those declared above it.

mod host;

mod item;

mod places;

mod values;

mod titles;

mod program;

mod locks;

mod snapshot;

mod database;

mod core_data;

pub mod cliphist;

pub mod copyq;

pub mod ditto;

pub mod gpaste;

pub mod maccy;

pub mod ringboard;

#[cfg(feature = "fuzzing")]
pub mod fuzzing;

pub use host::Host;
pub use item::{Found, Item, LeftOut, Sink};
