//! MCP over HTTP: one message for each POST, answered in JSON, with no session.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, post};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};

use super::guard::BODY_LIMIT;
use crate::mcp::{Server, surrogates};

pub(super) fn route(server: impl Fn() -> Server + Send + Sync + 'static) -> MethodRouter {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(BODY_LIMIT)
        .disable_allowed_hosts();
    let service =
        StreamableHttpService::new(move || Ok(server()), Arc::new(NeverSessionManager::default()), config);
    post(move |request: Request| async move {
        let (mut parts, body) = request.into_parts();
        let mut body = Vec::from(axum::body::to_bytes(body, BODY_LIMIT).await.unwrap_or_default());
        surrogates::replace_lone(&mut body);
        if serde_json::from_slice::<ClientJsonRpcMessage>(&body).is_err() {
            return refusal(serde_json::from_slice(&body).ok());
        }
        // rmcp insists on headers that a plain curl does not send.
        parts.headers.insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        service.handle(Request::from_parts(parts, Body::from(body))).await.into_response()
    })
}

fn refusal(message: Option<Value>) -> Response {
    let (code, text) = match message {
        Some(_) => (-32600, "Send one JSON-RPC message in each request; batches are not taken."),
        None => (-32700, "The body is not JSON."),
    };
    let id = message.as_ref().and_then(|message| message.get("id"));
    let body = json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": text}});
    (StatusCode::BAD_REQUEST, [(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}
