//! The rules that every request passes, whatever it is for.

use std::net::IpAddr;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use super::problem::Problem;

/// A write of 1 MiB of control characters is six times that as JSON.
pub(super) const BODY_LIMIT: usize = 7 << 20;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

/// The names that a request may call the server by.
#[derive(Clone)]
pub(super) enum Hosts {
    Any,
    /// Also the public name that a proxy in front passes on.
    Loopback(Option<String>),
}

impl Hosts {
    fn allow(&self, host: Option<&str>) -> bool {
        let Self::Loopback(public) = self else { return true };
        let is_public = |host: &str| public.as_ref().is_some_and(|public| public.eq_ignore_ascii_case(host));
        host.is_some_and(|host| is_loopback(host) || is_public(host))
    }
}

fn forbidden(detail: &str) -> Problem {
    Problem::new(StatusCode::FORBIDDEN, "not_allowed", detail)
}

/// A browser sends `Origin`, and a page that has rebound its name to loopback sends its own `Host`.
pub(super) async fn refuse_browsers(
    State(hosts): State<Hosts>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let host = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    if request.headers().contains_key(header::ORIGIN) {
        return Err(forbidden("A request with an Origin header is refused."));
    }
    if !hosts.allow(host.as_ref().map(Authority::host)) {
        return Err(forbidden(
            "The Host header must name loopback, or with `mcp --http` and tokens the host of MCP_PUBLIC_URL.",
        ));
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    Ok(response)
}

/// It runs after authentication, so that a stranger's body is never held.
pub(super) async fn buffer_body(request: Request, next: Next) -> Result<Response, Problem> {
    let too_large = || {
        Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "content_too_large",
            "The body is over the limit of 7 MiB.",
        )
    };
    let too_slow =
        |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "invalid_arguments", "The body took over 30 seconds.");
    let (parts, body) = request.into_parts();
    if body.size_hint().lower() > 2 * BODY_LIMIT as u64 {
        return Err(too_large());
    }
    // A little more is read, since a client that is cut off while it sends never sees the answer.
    let reading = axum::body::to_bytes(body, 2 * BODY_LIMIT);
    let body = tokio::time::timeout(BODY_TIMEOUT, reading).await.map_err(too_slow)?;
    let body = body.ok().filter(|body| body.len() <= BODY_LIMIT).ok_or_else(too_large)?;
    Ok(next.run(Request::from_parts(parts, Body::from(body))).await)
}

pub(super) async fn no_route() -> Problem {
    Problem::new(StatusCode::NOT_FOUND, "not_found", "There is no such route.")
}

pub(super) async fn no_method() -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, "invalid_arguments", "The route does not take this method.")
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
