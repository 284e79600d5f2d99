//! Following the desktop's clipboard, and putting things on it.

mod board;
mod gather;
mod placing;
mod watcher;

pub(crate) use board::Board;
pub(crate) use gather::{Fetcher, Gathered};
pub(crate) use watcher::run;
