//! Checking bearer tokens: JWTs under a shared secret, or from an OAuth issuer.

use std::time::{Duration, Instant};

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde_json::Value;
use tokio::sync::Mutex;

use crate::environment;

const KEYS_LIFETIME: Duration = Duration::from_secs(600);
/// An unknown key id asks for the keys again, but no more often than this.
const REFETCH_GAP: Duration = Duration::from_secs(1);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
const DOCUMENT_LIMIT: usize = 1 << 20;

pub(super) enum Refusal {
    Invalid,
    IssuerDown,
}

pub(super) struct Verifier {
    issuer: Option<String>,
    audience: Option<String>,
    keys: Keys,
}

enum Keys {
    Shared(DecodingKey),
    Published { client: reqwest::Client, uri: Option<String>, known: Mutex<Known> },
}

#[derive(Default)]
struct Known {
    keys: Vec<Jwk>,
    fetched_at: Option<Instant>,
    tried_at: Option<Instant>,
}

impl Verifier {
    pub fn shared_secret() -> Result<Self, String> {
        let secret = environment::text("MCP_AUTH_SECRET_KEY").filter(|secret| secret.chars().count() >= 32);
        let key = secret.and_then(|secret| DecodingKey::from_secret(secret.as_bytes()).ok());
        Ok(Self {
            keys: Keys::Shared(key.ok_or("MCP_AUTH_SECRET_KEY must have 32 characters or more")?),
            issuer: environment::text("MCP_JWT_EXPECTED_ISSUER"),
            audience: environment::text("MCP_JWT_EXPECTED_AUDIENCE"),
        })
    }

    pub fn oauth() -> Result<Self, String> {
        crate::runtime::install_tls();
        for name in ["OAUTH_ISSUER_URL", "OAUTH_JWKS_URI"] {
            environment::parsed::<reqwest::Url>(name, "a URL")?;
        }
        let client =
            reqwest::Client::builder().timeout(FETCH_TIMEOUT).build().map_err(|error| error.to_string())?;
        Ok(Self {
            issuer: Some(environment::required("OAUTH_ISSUER_URL")?),
            audience: Some(environment::required("OAUTH_AUDIENCE")?),
            keys: Keys::Published {
                client,
                uri: environment::text("OAUTH_JWKS_URI"),
                known: Mutex::default(),
            },
        })
    }

    pub fn oauth_issuer(&self) -> Option<&str> {
        self.issuer.as_deref().filter(|_| matches!(self.keys, Keys::Published { .. }))
    }

    pub async fn check(&self, token: &str) -> Result<(), Refusal> {
        let header = jsonwebtoken::decode_header(token).or(Err(Refusal::Invalid))?;
        let candidates = match (&self.keys, header.alg) {
            (Keys::Shared(key), Algorithm::HS256) => vec![key.clone()],
            (
                Keys::Published { client, uri, known },
                Algorithm::RS256 | Algorithm::ES256 | Algorithm::PS256,
            ) => {
                let is_named = |key: &&Jwk| header.kid.is_none() || key.common.key_id == header.kid;
                let mut known = known.lock().await;
                let is_within = |time: Option<Instant>, span| time.is_some_and(|time| time.elapsed() < span);
                let is_usable =
                    is_within(known.fetched_at, KEYS_LIFETIME) && known.keys.iter().any(|key| is_named(&key));
                if !is_usable && !is_within(known.tried_at, REFETCH_GAP) {
                    let fetched = self.fetch_keys(client, uri.clone()).await;
                    known.tried_at = Some(Instant::now());
                    fetched
                        .into_iter()
                        .for_each(|keys| (known.keys, known.fetched_at) = (keys, known.tried_at));
                }
                if !is_usable && known.fetched_at != known.tried_at {
                    return Err(Refusal::IssuerDown);
                }
                known.keys.iter().filter(is_named).filter_map(|key| DecodingKey::from_jwk(key).ok()).collect()
            }
            _ => return Err(Refusal::Invalid),
        };
        let mut validation = Validation::new(header.alg);
        (validation.validate_nbf, validation.validate_aud, validation.leeway) =
            (true, self.audience.is_some(), 5);
        let required =
            [Some("exp"), self.issuer.as_ref().map(|_| "iss"), self.audience.as_ref().map(|_| "aud")];
        validation.set_required_spec_claims(&Vec::from_iter(required.into_iter().flatten()));
        self.issuer.iter().for_each(|issuer| validation.set_issuer(&[issuer]));
        self.audience.iter().for_each(|audience| validation.set_audience(&[audience]));
        let is_valid =
            candidates.iter().any(|key| jsonwebtoken::decode::<Value>(token, key, &validation).is_ok());
        is_valid.then_some(()).ok_or(Refusal::Invalid)
    }

    async fn fetch_keys(&self, client: &reqwest::Client, mut uri: Option<String>) -> Option<Vec<Jwk>> {
        let issuer = self.issuer.as_deref()?.trim_end_matches('/');
        for document in ["openid-configuration", "oauth-authorization-server"] {
            if uri.is_none() {
                let metadata = fetch(client, &format!("{issuer}/.well-known/{document}")).await;
                uri = metadata.and_then(|metadata| metadata["jwks_uri"].as_str().map(str::to_owned));
            }
        }
        let set = fetch(client, &uri.unwrap_or_else(|| format!("{issuer}/.well-known/jwks.json"))).await?;
        // A key of an unknown kind must not spoil the others.
        Some(
            set["keys"]
                .as_array()?
                .iter()
                .filter_map(|key| serde_json::from_value(key.clone()).ok())
                .collect(),
        )
    }
}

async fn fetch(client: &reqwest::Client, url: &str) -> Option<Value> {
    let response = client.get(url).send().await.and_then(reqwest::Response::error_for_status);
    let (mut response, mut body) =
        (response.inspect_err(|error| tracing::warn!("{error}")).ok()?, Vec::new());
    while let Some(chunk) = response.chunk().await.ok()?.filter(|_| body.len() < DOCUMENT_LIMIT) {
        body.extend_from_slice(&chunk);
    }
    serde_json::from_slice(&body).ok()
}
