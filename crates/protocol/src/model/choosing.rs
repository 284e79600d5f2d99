//! What the window and the picker need beside a search.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::EntryId;

/// Pins an entry, and changes those parts of its pin that are given.
#[derive(Default, Serialize, Deserialize)]
pub struct Arrangement {
    /// An empty one takes the name away.
    pub name: Option<String>,
    /// Among the pins, from 1. One past the end puts it last.
    pub position: Option<usize>,
    /// It takes the place of this pin, which steps aside.
    pub in_place_of: Option<EntryId>,
}

#[derive(Serialize, Deserialize)]
pub enum QueueChange {
    None,
    /// Each later copy joins it.
    Start,
    Add(Vec<EntryId>),
    Remove(Vec<EntryId>),
    /// Empties it, and no copy joins it any more.
    Clear,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PasteQueue {
    pub is_collecting: bool,
    /// The next one first.
    pub ids: Vec<EntryId>,
}

/// An entry's image, made smaller.
#[derive(Clone, Serialize, Deserialize)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    /// The width and height of the image itself.
    pub full_size: (u32, u32),
    /// Red, green and blue, row by row.
    #[serde(skip)]
    pub pixels: Bytes,
}

impl Picture {
    /// A picture within this box is stored, and so is quick to get again.
    pub const THUMBNAIL: (u32, u32) = (128, 96);
}
