//! HTTP: the daemon's keyed listener, and `cliplog mcp --http`.

mod connections;
mod guard;
mod keyed;
mod openapi;
mod problem;
mod rest;
mod standalone;
mod tokens;
mod transport;

use axum::http::{HeaderMap, header};
pub use keyed::KeyedListener;
pub use openapi::document as openapi_document;
pub use standalone::Standalone;

pub(crate) fn client_name(headers: &HeaderMap) -> String {
    let agent = headers.get(header::USER_AGENT).and_then(|agent| agent.to_str().ok());
    agent.and_then(|agent| agent.split(' ').next()).unwrap_or("an HTTP client").to_owned()
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
