//! The errors of decoding and converting.

/// Markdown is refused for HTML that nests deeper than this.
pub(crate) const HTML_DEPTH_LIMIT: usize = 256;

/// Why bytes have no value in a format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the bytes are not valid in their format")]
    Undecodable,
    #[error("the image has {0} pixels, over the limit of 100 megapixels")]
    TooManyPixels(u64),
    #[error("the HTML is nested more than {} elements deep", HTML_DEPTH_LIMIT)]
    TooDeep,
}
