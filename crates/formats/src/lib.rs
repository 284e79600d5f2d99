//! What clipboard bytes mean: raw types, formats, decoding, slicing and conversions.
//!
//! Nothing here does I/O, and every input is untrusted. Each module uses only those declared above it.

mod error;

mod format;

mod slice;

mod marks;

mod symbol_font;

pub mod html;

mod rtf;

mod files;

mod windows;

mod dib;

mod png_rows;

mod shrinking;

mod representation;

pub mod picture;

mod value;

mod content;

mod raw_types;

mod offer;

mod app_formats;

pub use app_formats::{APP_BYTES_LIMIT, APP_TYPES_LIMIT, RawValue, TYPE_NAME_LIMIT};
pub use content::Content;
pub use error::Error;
pub use format::{Format, Kind};
pub use offer::{Offer, offers};
pub use raw_types::{Platform, Source};
pub use representation::{Encoding, Representation};
pub use slice::{Excerpt, byte_slice, excerpt, text_slice};

/// Raised whenever the same bytes give another text, so that what was made from the old one is made again.
pub const EDITION: u64 = 1;
/// The most bytes of one representation.
pub const REPRESENTATION_LIMIT: usize = 64 << 20;
/// The most bytes of all the representations of one copy.
pub const COPY_LIMIT: usize = 128 << 20;
