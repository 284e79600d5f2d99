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

use super::guard::{self, Hosts, bearer};
use super::problem::Problem;
use super::public_address::PublicAddress;
use super::tokens::{Refusal, Verifier};
use super::{connections, transport};
use crate::environment;
use crate::mcp::Server;

const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

pub struct Standalone {
    host: String,
    port: u16,
    path: String,
    auth: Option<Arc<TokenAuth>>,
}

/// What lets a request with a token in, and tells any other where to get one.
struct TokenAuth {
    verifier: Verifier,
    address: PublicAddress,
}

#[derive(Clone, Copy)]
enum AuthMode {
    None,
    Jwt,
    Oauth,
}

impl Standalone {
    pub fn from_env() -> Result<Self, String> {
        let modes = [("none", AuthMode::None), ("jwt", AuthMode::Jwt), ("oauth", AuthMode::Oauth)];
        let verifier = match environment::choice("MCP_AUTH_MODE", &modes)? {
            None | Some(AuthMode::None) => None,
            Some(AuthMode::Jwt) => Some(Verifier::shared_secret()?),
            Some(AuthMode::Oauth) => Some(Verifier::oauth()?),
        };
        let host = environment::text("MCP_HTTP_HOST").unwrap_or("127.0.0.1".into());
        if verifier.is_none() && !guard::is_loopback(&host) {
            return Err("MCP_HTTP_HOST must be loopback unless MCP_AUTH_MODE is jwt or oauth".into());
        }
        let path = environment::text("MCP_HTTP_ENDPOINT_PATH").unwrap_or("/mcp".into());
        let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "/-_.~".contains(c));
        if !path.starts_with('/') || !is_plain || path.starts_with(METADATA_PATH) {
            return Err("MCP_HTTP_ENDPOINT_PATH must be a plain path such as /mcp".into());
        }
        let mut auth = None;
        if let Some(verifier) = verifier {
            let address = PublicAddress::from_env(&path, verifier.audience())?;
            auth = Some(Arc::new(TokenAuth { verifier, address }));
        }
        let port = environment::parsed("MCP_HTTP_PORT", "a port number")?.unwrap_or(3010);
        Ok(Self { host, port, path, auth })
    }

    /// History is never served without a credential.
    pub fn is_authenticated(&self) -> bool {
        self.auth.is_some()
    }

    pub async fn serve(self, server: Server, stop: CancellationToken) -> Result<(), String> {
        let listener = tokio::net::TcpListener::bind((self.host.trim_matches(['[', ']']), self.port)).await;
        let bound = listener.and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) =
            bound.map_err(|error| format!("MCP_HTTP_HOST and MCP_HTTP_PORT cannot be used: {error}"))?;
        let mut router = Router::new()
            .route(&self.path, transport::route(move || server.clone()))
            .layer(from_fn(guard::buffer_body));
        if let Some(auth) = &self.auth {
            router = router.layer(from_fn_with_state(auth.clone(), require_token));
        }
        if let Some(auth) = self.auth.clone().filter(|auth| auth.verifier.oauth_issuer().is_some()) {
            let metadata = get(metadata).with_state(auth);
            router = router
                .route(METADATA_PATH, metadata.clone())
                .route(&format!("{METADATA_PATH}{}", self.path), metadata);
        }
        let router = router.fallback(guard::no_route).method_not_allowed_fallback(guard::no_method);
        let public_host = self.auth.as_ref().and_then(|auth| auth.address.host());
        let hosts = if address.ip().is_loopback() { Hosts::Loopback(public_host) } else { Hosts::Any };
        let router = router.layer(from_fn_with_state(hosts, guard::refuse_browsers));
        eprintln!("cliplog: listening on http://{address}{}", self.path);
        connections::serve(listener, router, stop).await;
        Ok(())
    }
}

async fn metadata(State(auth): State<Arc<TokenAuth>>, headers: HeaderMap) -> impl IntoResponse {
    let document = json!({
        "resource": auth.address.resource(&headers),
        "authorization_servers": [auth.verifier.oauth_issuer()],
        "bearer_methods_supported": ["header"],
    });
    ([(header::CONTENT_TYPE, "application/json")], document.to_string())
}

async fn require_token(State(auth): State<Arc<TokenAuth>>, request: Request, next: Next) -> Response {
    let TokenAuth { verifier, address } = &*auth;
    let token = bearer(request.headers()).map(str::to_owned);
    match verifier.check(token.as_deref().unwrap_or_default()).await {
        Ok(()) => next.run(request).await,
        Err(Refusal::IssuerDown) => {
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, "busy", "The issuer's keys cannot be fetched.")
                .into_response()
        }
        Err(Refusal::Invalid) => {
            let mut challenge = String::from(r#"Bearer realm="cliplog""#);
            if token.is_some() {
                challenge += r#", error="invalid_token""#;
            }
            if verifier.oauth_issuer().is_some() {
                let base = address.base(request.headers());
                challenge += &format!(r#", resource_metadata="{base}{METADATA_PATH}""#);
            }
            Problem::unauthorized(&challenge, "Send a valid bearer token in the Authorization header.")
        }
    }
}
