//! Work that runs behind capture, each kind on a thread of its own. Each ends when the history closes.

mod priority;

pub(crate) mod embedding;

pub(crate) mod expiry;

pub(crate) mod indexing;

pub(crate) mod resting;

pub(crate) mod tesseract;

pub(crate) mod recognition;
