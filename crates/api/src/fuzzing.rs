//! What the fuzz targets need of this crate: its transports, with no socket.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::Request;
use cliplog_protocol::guest::{Tool, ToolCall};
use cliplog_service::Guests;
use futures_util::{FutureExt, StreamExt};
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::http::rest;
use crate::mcp::{dispatch, surrogates};

/// A request may ask to wait for a copy.
const PATIENCE: Duration = Duration::from_millis(200);

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub fn replace_lone_surrogates(json: &mut [u8]) {
    surrogates::replace_lone(json);
}

/// The result or the error, as JSON.
pub fn call_tool(guests: &Guests, tool: Tool, arguments: Value, max_chars: Option<NonZeroUsize>) -> Vec<u8> {
    let call = ToolCall { tool, arguments, client: "fuzzer".into(), has_history: true, max_chars };
    let deadline = Instant::now() + PATIENCE;
    let answer = dispatch::run(call, guests, &|| Instant::now() > deadline);
    json!(answer).to_string().into()
}

/// `head` is a method and a path, and then a header a line. Of a stream, it returns what has come at once.
pub fn request(guests: &Guests, head: &str, body: &[u8]) -> Option<Vec<u8>> {
    let mut lines = head.lines();
    let (method, path) = lines.next()?.split_once(' ')?;
    let mut request = Request::builder().method(method).uri(path);
    for (name, value) in lines.filter_map(|line| line.split_once(": ")) {
        request = request.header(name, value);
    }
    let request = request.body(Body::from(body.to_vec())).ok()?;
    let routes = TowerToHyperService::new(rest::routes(guests.clone()));
    RUNTIME.block_on(async {
        let response = tokio::time::timeout(PATIENCE, routes.call(request)).await.ok()?.ok()?;
        let mut chunks = response.into_body().into_data_stream();
        let mut answer = Vec::new();
        while let Some(Some(chunk)) = chunks.next().now_or_never() {
            answer.extend(chunk.unwrap());
        }
        Some(answer)
    })
}
