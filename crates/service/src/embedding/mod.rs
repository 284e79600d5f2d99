//! The embedding model: which is installed, and the processes that run it. It knows nothing of the history.

mod embedder;

mod model;

pub(crate) use embedder::Priority;
pub(crate) use model::{Installed, Model};
