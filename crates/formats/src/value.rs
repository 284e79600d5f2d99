//! A representation's value in the form that callers are given.

use std::borrow::Cow;

use bytes::Bytes;

use crate::{Error, Format, Representation, html, picture};

impl Representation {
    /// The value as it is served: UTF-8, or PNG for an image.
    pub fn value(&self, format: Format) -> Result<Bytes, Error> {
        match format {
            _ if self.bytes.is_empty() => Ok(Bytes::new()),
            Format::Image => picture::to_png(self),
            Format::Markdown => Ok(html::to_markdown(&self.decode()?)?.into()),
            _ => Ok(match self.decode()? {
                Cow::Borrowed(text) => self.bytes.slice_ref(text.as_bytes()),
                Cow::Owned(text) => text.into(),
            }),
        }
    }
}
