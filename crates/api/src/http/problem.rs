//! Errors as `application/problem+json`.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use cliplog_service::{Error, Reason};
use serde_json::{Value, json};

pub(super) struct Problem {
    status: StatusCode,
    body: Value,
}

impl Problem {
    pub fn new(status: StatusCode, reason: &str, detail: &str) -> Self {
        let title = status.canonical_reason();
        let body = json!({"title": title, "status": status.as_u16(), "detail": detail, "reason": reason});
        Self { status, body }
    }

    /// `challenge` tells the client which credential to send.
    pub fn unauthorized(challenge: &str, detail: &str) -> Response {
        let problem = Self::new(StatusCode::UNAUTHORIZED, "unauthorized", detail);
        ([(header::WWW_AUTHENTICATE, challenge)], problem).into_response()
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error.reason {
            Reason::FormatUnavailable | Reason::NotFound => StatusCode::NOT_FOUND,
            Reason::ContentTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Reason::RepresentationChanged => StatusCode::CONFLICT,
            Reason::ClipboardUnavailable | Reason::InspectUnreadable => StatusCode::SERVICE_UNAVAILABLE,
            Reason::ContentWithheld | Reason::NotAllowed => StatusCode::FORBIDDEN,
            Reason::InvalidArguments => StatusCode::BAD_REQUEST,
            Reason::Busy => StatusCode::TOO_MANY_REQUESTS,
            Reason::StorageFailed => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let mut body = Self::new(status, "", &error.to_string()).body;
        body["reason"] = json!(error.reason);
        for (name, value) in *error.details {
            body[name] = value;
        }
        Self { status, body }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let headers = [(header::CONTENT_TYPE, "application/problem+json")];
        (self.status, headers, format!("{:#}\n", self.body)).into_response()
    }
}
