//! The tool that reads the clipboard.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use cliplog_formats::Format;
use cliplog_formats::picture::{self, Fitted};
use cliplog_service::{Error, Guest, Result, model};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::errors::no_history;
use super::slice::{Slice, TEXT_LIMIT};
use crate::mcp::budget::Budget;
use crate::mcp::reply;

const IMAGE_LIMIT: usize = 5 << 20;
/// Up to this size, a reply that holds an image twice as base64 stays under the 10 MiB that clients take.
const DOUBLED_IMAGE_LIMIT: usize = (5 << 20) / 4 * 3 - 4096;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ReadFormat {
    Auto,
    Text,
    Markdown,
    Html,
    Rtf,
    Image,
    Files,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Read {
    /// auto (default) takes the richest on offer.
    format: Option<ReadFormat>,
    /// First byte of a slice: 0, then each nextOffset.
    offset: Option<usize>,
    /// Most bytes in the slice.
    #[schemars(range(min = 4))]
    limit: Option<usize>,
    /// From an earlier result; the read fails if the value has changed.
    representation_id: Option<String>,
    /// Read representationId from the history instead.
    from_history: Option<bool>,
    /// The client fills every unset argument, so an offset of 0 may not ask for a slice.
    #[serde(skip)]
    fills_blanks: bool,
}

pub(crate) fn fit(image: &model::Value) -> Result<Fitted> {
    picture::fit(image.bytes.clone())
        .map_err(|error| Error::of_format(Format::Image, image.bytes.len(), error))
}

fn too_large(value: &model::Value, limit: usize) -> Error {
    let hint = "Read it in slices: pass offset 0, then each nextOffset.";
    Error::too_large(value.format, value.bytes.len(), limit, hint)
}

/// The image, scaled to what a model takes.
fn fitted_image(image: &model::Value) -> Result<Value> {
    let fitted = fit(image)?;
    let fields = Slice::beside_image(image, fitted.bytes.len());
    Ok(reply::picture(&fitted, json!(fields)))
}

/// The image byte for byte, as a server with the live tools alone gives it.
fn exact_image(image: &model::Value, budget: Budget) -> Result<Value> {
    let size = image.bytes.len();
    if size > IMAGE_LIMIT {
        return Err(too_large(image, IMAGE_LIMIT));
    }
    let mut fields = Slice::beside_image(image, size);
    let exact = Fitted { bytes: image.bytes.clone(), mime_type: "image/png", scaled: false };
    let mut result = reply::picture(&exact, json!(fields));
    let size_in_base64 = size.div_ceil(3) * 4;
    if size <= DOUBLED_IMAGE_LIMIT && size_in_base64 <= budget.left() {
        fields.content = Some(BASE64_STANDARD.encode(&image.bytes));
    }
    result["structuredContent"] = json!(fields);
    Ok(result)
}

impl Read {
    pub fn with_blanks(self, fills_blanks: bool) -> Self {
        Self { fills_blanks, ..self }
    }

    pub fn run(self, guest: &Guest, has_history: bool, budget: Budget) -> Result<Value> {
        if self.limit.is_some_and(|limit| limit < 4) {
            return Err(Error::invalid("limit", "it must be 4 or more"));
        }
        let value = self.value(guest, has_history)?;
        let size = value.bytes.len();
        let is_image = value.format == Format::Image;
        let is_blank_offset = self.offset == Some(0) && is_image && self.fills_blanks;
        let offset = if is_blank_offset { None } else { self.offset };
        let is_over_budget = !is_image && budget.bytes_of(&value.bytes) < size;
        if offset.is_some() || self.limit.is_some() || is_over_budget {
            let slice = Slice::within(&value, offset.unwrap_or(0), self.limit.unwrap_or(usize::MAX), budget);
            return Ok(reply::structured(slice));
        }
        if is_image && size > 0 {
            return if has_history { fitted_image(&value) } else { exact_image(&value, budget) };
        }
        if size > TEXT_LIMIT {
            return Err(too_large(&value, TEXT_LIMIT));
        }
        Ok(reply::structured(Slice::of(&value, 0, size)))
    }

    fn value(&self, guest: &Guest, has_history: bool) -> Result<model::Value> {
        let format = match self.format.unwrap_or(ReadFormat::Auto) {
            ReadFormat::Auto => None,
            ReadFormat::Text => Some(Format::Text),
            ReadFormat::Markdown => Some(Format::Markdown),
            ReadFormat::Html => Some(Format::Html),
            ReadFormat::Rtf => Some(Format::Rtf),
            ReadFormat::Image => Some(Format::Image),
            ReadFormat::Files => Some(Format::Files),
        };
        match (self.from_history, self.representation_id.as_deref()) {
            (Some(true), _) if !has_history => Err(no_history("fromHistory")),
            (Some(true), None) => Err(Error::invalid("representationId", "fromHistory needs it")),
            (Some(true), Some(id)) => guest.representation(id, format == Some(Format::Markdown)),
            (_, expected) if has_history => guest.read(format, expected),
            (_, expected) => guest.read_live_only(format, expected),
        }
    }
}
