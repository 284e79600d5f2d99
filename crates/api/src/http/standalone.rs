//! `cliplog mcp --http`, set up by clipboard-mcp-server's environment variables.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::guard::{self, bearer};
use super::problem::Problem;
use super::tokens::{Refusal, Verifier};
use super::{connections, transport};
use crate::environment;
use crate::mcp::Server;

const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

pub struct Standalone {
    host: String,
    port: u16,
    path: String,
    verifier: Option<Arc<Verifier>>,
}

impl Standalone {
    pub fn from_env() -> Result<Self, String> {
        type Make = fn() -> Result<Verifier, String>;
        let modes: [(_, Option<Make>); 3] =
            [("none", None), ("jwt", Some(Verifier::shared_secret)), ("oauth", Some(Verifier::oauth))];
        let verifier = environment::choice("MCP_AUTH_MODE", &modes)?
            .flatten()
            .map(|make| make().map(Arc::new))
            .transpose()?;
        let host = environment::text("MCP_HTTP_HOST").unwrap_or("127.0.0.1".into());
        if verifier.is_none() && !guard::is_loopback(&host) {
            return Err("MCP_HTTP_HOST must be loopback unless MCP_AUTH_MODE is jwt or oauth".into());
        }
        let path = environment::text("MCP_HTTP_ENDPOINT_PATH").unwrap_or("/mcp".into());
        let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "/-_.~".contains(c));
        if !path.starts_with('/') || !is_plain || path.starts_with(METADATA_PATH) {
            return Err("MCP_HTTP_ENDPOINT_PATH must be a plain path such as /mcp".into());
        }
        Ok(Self {
            host,
            port: environment::parsed("MCP_HTTP_PORT", "a port number")?.unwrap_or(3010),
            path,
            verifier,
        })
    }

    /// History is never served without a credential.
    pub fn is_authenticated(&self) -> bool {
        self.verifier.is_some()
    }

    pub async fn serve(self, server: Server, stop: CancellationToken) -> Result<(), String> {
        let listener = tokio::net::TcpListener::bind((self.host.trim_matches(['[', ']']), self.port)).await;
        let bound = listener.and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) =
            bound.map_err(|error| format!("MCP_HTTP_HOST and MCP_HTTP_PORT cannot be used: {error}"))?;
        let mut router = Router::new()
            .route(&self.path, transport::route(move || server.clone()))
            .layer(from_fn(guard::take_body));
        if let Some(verifier) = &self.verifier {
            router = router.layer(from_fn_with_state(verifier.clone(), require_token));
        }
        if let Some(issuer) =
            self.verifier.as_ref().and_then(|verifier| verifier.oauth_issuer()).map(str::to_owned)
        {
            let path = self.path.clone();
            let metadata = get(move |headers: HeaderMap| async move {
                let resource = format!("{}{path}", origin(&headers));
                let document = json!({"resource": resource, "authorization_servers": [issuer], "bearer_methods_supported": ["header"]});
                ([(header::CONTENT_TYPE, "application/json")], document.to_string())
            });
            router = router
                .route(METADATA_PATH, metadata.clone())
                .route(&format!("{METADATA_PATH}{}", self.path), metadata);
        }
        let router = router.fallback(guard::no_route).method_not_allowed_fallback(guard::no_method);
        let router = router.layer(from_fn_with_state(address.ip().is_loopback(), guard::keep_pages_out));
        eprintln!("cliplog: listening on http://{address}{}", self.path);
        connections::serve(listener, router, stop).await;
        Ok(())
    }
}

/// Where the client reached this server, which may be through a proxy that ends TLS.
fn origin(headers: &HeaderMap) -> String {
    let scheme = if headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https") {
        "https"
    } else {
        "http"
    };
    let host =
        headers.get(header::HOST).and_then(|host| axum::http::uri::Authority::try_from(host.as_bytes()).ok());
    format!("{scheme}://{}", host.as_ref().map_or("localhost", |host| host.as_str()))
}

async fn require_token(State(verifier): State<Arc<Verifier>>, request: Request, next: Next) -> Response {
    let token = bearer(request.headers()).map(str::to_owned);
    match verifier.check(token.as_deref().unwrap_or_default()).await {
        Ok(()) => next.run(request).await,
        Err(Refusal::IssuerDown) => {
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, "busy", "The issuer's keys cannot be fetched.")
                .into_response()
        }
        Err(Refusal::Invalid) => {
            let mut challenge = String::from(r#"Bearer realm="cliplog""#);
            challenge.extend(token.map(|_| r#", error="invalid_token""#));
            let metadata =
                |_| format!(r#", resource_metadata="{}{METADATA_PATH}""#, origin(request.headers()));
            challenge.extend(verifier.oauth_issuer().map(metadata));
            let detail = "Send a valid bearer token in the Authorization header.";
            (
                [(header::WWW_AUTHENTICATE, challenge)],
                Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", detail),
            )
                .into_response()
        }
    }
}
