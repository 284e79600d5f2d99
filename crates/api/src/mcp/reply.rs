//! The shapes of tool results.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use cliplog_formats::picture::Fitted;
use cliplog_service::{Error, Reason};
use serde_json::{Value, json};

fn text_block(text: String) -> Value {
    json!({"type": "text", "text": text})
}

/// Clients show the model either the structure or the text, so both say the same.
pub(super) fn structured(result: impl serde::Serialize) -> Value {
    let result = json!(result);
    json!({"content": [text_block(result.to_string())], "structuredContent": result})
}

/// Some clients drop an image that has `structuredContent` beside it.
pub(super) fn picture(image: &Fitted, mut fields: Value) -> Value {
    if image.scaled {
        fields["scaled"] = true.into();
    }
    let block =
        json!({"type": "image", "data": BASE64_STANDARD.encode(&image.bytes), "mimeType": image.mime_type});
    json!({"content": [block, text_block(fields.to_string())]})
}

pub(super) fn data(error: &Error) -> Value {
    let mut data = json!({"reason": error.reason, "recovery": {"hint": error.hint}});
    for (name, value) in error.details.iter() {
        data[name] = value.clone();
    }
    data
}

pub(super) fn failure(error: &Error) -> Value {
    let code = match error.reason {
        Reason::ClipboardUnavailable | Reason::Busy => -32000,
        Reason::FormatUnavailable | Reason::NotFound => -32001,
        Reason::RepresentationChanged => -32002,
        Reason::ContentWithheld | Reason::NotAllowed => -32005,
        Reason::ContentTooLarge => -32007,
        Reason::InspectUnreadable => -32070,
        Reason::InvalidArguments => -32602,
        Reason::StorageFailed => -32603,
    };
    let error_object = json!({"code": code, "message": error.message, "data": data(error)});
    json!({"isError": true, "content": [text_block(error.to_string())], "structuredContent": {"error": error_object}})
}
