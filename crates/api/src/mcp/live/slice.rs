//! A part of a value, as a read returns it.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use cliplog_formats::{Format, byte_slice, text_slice};
use cliplog_service::model;
use schemars::JsonSchema;
use serde::Serialize;

use crate::mcp::budget::Budget;

pub(super) const TEXT_LIMIT: usize = 512 << 10;
/// A reply holds a slice twice as base64, and must stay under the 10 MiB that clients take.
const IMAGE_SLICE_LIMIT: usize = 3 << 20;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Slice {
    format: Format,
    /// Base64 for an image. Absent where an image block carries it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) content: Option<String>,
    byte_size: usize,
    total_byte_size: usize,
    complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    representation_id: String,
    available_formats: Vec<Format>,
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<u32>,
    /// A credential in it was replaced.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    masked: bool,
}

impl Slice {
    pub fn of(value: &model::Value, offset: usize, limit: usize) -> Self {
        let bytes = &value.bytes;
        let is_image = value.format == Format::Image;
        let range =
            if is_image { byte_slice(bytes.len(), offset, limit) } else { text_slice(bytes, offset, limit) };
        let part = &bytes[range.clone()];
        let content =
            if is_image { BASE64_STANDARD.encode(part) } else { String::from_utf8_lossy(part).into() };
        Self {
            format: value.format,
            content: Some(content),
            byte_size: part.len(),
            total_byte_size: bytes.len(),
            complete: range.end == bytes.len(),
            next_offset: (range.end < bytes.len()).then_some(range.end),
            representation_id: value.representation_id.clone(),
            available_formats: value.available_formats.clone(),
            width: value.dimensions.map(|(width, _)| width),
            height: value.dimensions.map(|(_, height)| height),
            masked: value.masked,
        }
    }

    /// The fields that go with an image block of `byte_size` bytes.
    pub(super) fn beside_image(image: &model::Value, byte_size: usize) -> Self {
        let at_the_end = Self::of(image, image.bytes.len(), 0);
        Self { content: None, byte_size, ..at_the_end }
    }

    pub(super) fn within(value: &model::Value, offset: usize, limit: usize, budget: Budget) -> Self {
        if value.format == Format::Image {
            let in_base64 = (budget.left() / 4).max(1).saturating_mul(3);
            return Self::of(value, offset, limit.min(IMAGE_SLICE_LIMIT).min(in_base64));
        }
        let range = text_slice(&value.bytes, offset, limit.min(TEXT_LIMIT));
        Self::of(value, range.start, budget.bytes_of(&value.bytes[range]))
    }
}
