//! Embedding models: installing one, and turning a text into a vector with it.
//!
//! The daemon runs none of this. It starts a process that calls [`serve`]. Each module uses only
//! those declared above it.

mod error;

mod files;

mod config;

mod weights;

mod linear;

mod encoder;

mod model;

mod catalogue;

mod download;

mod install;

mod serving;

#[doc(hidden)]
pub mod fuzzing;

pub use catalogue::{OFFERED, Offered};
pub use download::DEFAULT_HUB;
pub use error::{Error, Result};
pub use install::{Source, check, install, remove};
pub use serving::serve;
