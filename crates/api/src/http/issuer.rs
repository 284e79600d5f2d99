//! An OAuth issuer's signing keys: finding them, and following their rotation.

use std::time::{Duration, Instant};

use jsonwebtoken::jwk::{Jwk, KeyOperations, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header};
use parking_lot::Mutex;
use reqwest::Url;
use serde_json::{Value, json};

use super::guard::is_loopback;
use crate::environment;

const KEYS_LIFETIME: Duration = Duration::from_secs(600);
/// A token that no known key signed asks for the keys again, but no more often than this.
const REFETCH_GAP: Duration = Duration::from_secs(1);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
const DOCUMENT_LIMIT: usize = 1 << 20;

pub(super) struct Issuer {
    url: Url,
    keys_url: Option<Url>,
    client: reqwest::Client,
    known: Mutex<KeyCache>,
    /// Held during a fetch, which must not hold up a token whose key is known. It has the last try's time.
    fetching: tokio::sync::Mutex<Option<Instant>>,
}

#[derive(Default)]
struct KeyCache {
    keys: Vec<Jwk>,
    fetched_at: Option<Instant>,
}

impl Issuer {
    pub fn from_env() -> Result<Self, String> {
        crate::runtime::install_tls();
        let url = environment::web_address("OAUTH_ISSUER_URL")?.ok_or("OAUTH_ISSUER_URL must be set")?;
        let keys_url = environment::web_address("OAUTH_JWKS_URI")?;
        let first = keys_url.as_ref().unwrap_or(&url);
        let is_secure = first.scheme() == "https";
        if !is_secure && !first.host_str().is_some_and(is_loopback) {
            tracing::warn!(
                "the issuer's keys come over plain HTTP, so whoever is on that path can forge tokens"
            );
        }
        // What starts out secure cannot be led off it by a document or a redirect.
        let client = reqwest::Client::builder().timeout(FETCH_TIMEOUT).https_only(is_secure).build();
        let client = client.map_err(|error| error.to_string())?;
        Ok(Self { url, keys_url, client, known: Mutex::default(), fetching: Default::default() })
    }

    /// Those that may have signed a token with this header. There are none once they are old.
    pub fn keys_for(&self, header: &Header) -> Vec<DecodingKey> {
        let known = self.known.lock();
        let are_fresh = known.fetched_at.is_some_and(|time| time.elapsed() < KEYS_LIFETIME);
        let fitting = known.keys.iter().filter(|key| are_fresh && may_have_signed(key, header));
        fitting.filter_map(|key| DecodingKey::from_jwk(key).ok()).collect()
    }

    /// Says whether the keys are now as the issuer has them.
    pub async fn refresh(&self) -> bool {
        let mut tried_at = self.fetching.lock().await;
        if tried_at.is_none_or(|time| time.elapsed() >= REFETCH_GAP) {
            let keys = self.fetch_keys().await;
            *tried_at = Some(Instant::now());
            if let Some(keys) = keys {
                *self.known.lock() = KeyCache { keys, fetched_at: *tried_at };
            }
        }
        self.known.lock().fetched_at == *tried_at
    }

    async fn fetch_keys(&self) -> Option<Vec<Jwk>> {
        let url = match &self.keys_url {
            Some(url) => url.to_string(),
            None => self.discover().await,
        };
        let set = self.fetch(&url).await?;
        let keys = set["keys"].as_array()?;
        // A key of an unknown kind must not spoil the others.
        Some(keys.iter().filter_map(|key| serde_json::from_value(key.clone()).ok()).collect())
    }

    /// RFC 8414 puts the well-known part before an issuer's path, and OpenID after it.
    async fn discover(&self) -> String {
        let origin = self.url.origin().ascii_serialization();
        let path = self.url.path().trim_end_matches('/');
        let issuer = format!("{origin}{path}");
        let documents = ["openid-configuration", "oauth-authorization-server"];
        let after = documents.map(|name| format!("{issuer}/.well-known/{name}"));
        let before = documents.map(|name| format!("{origin}/.well-known/{name}{path}"));
        for url in after.iter().chain(before.iter().filter(|_| !path.is_empty())) {
            let Some(metadata) = self.fetch(url).await else { continue };
            let is_ours =
                |named: &str| Url::parse(named).is_ok_and(|url| url.as_str().trim_end_matches('/') == issuer);
            if !metadata["issuer"].as_str().is_none_or(is_ours) {
                tracing::warn!("{url} describes another issuer than OAUTH_ISSUER_URL");
            } else if let Some(keys_url) = metadata["jwks_uri"].as_str() {
                return keys_url.to_owned();
            }
        }
        format!("{issuer}/.well-known/jwks.json")
    }

    async fn fetch(&self, url: &str) -> Option<Value> {
        let response = self.client.get(url).send().await.and_then(reqwest::Response::error_for_status);
        let mut response = response.inspect_err(|error| tracing::warn!("{error}")).ok()?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.ok()? {
            if body.len() >= DOCUMENT_LIMIT {
                break;
            }
            body.extend_from_slice(&chunk);
        }
        serde_json::from_slice(&body).ok()
    }
}

fn may_have_signed(key: &Jwk, header: &Header) -> bool {
    let key = &key.common;
    (header.kid.is_none() || key.key_id == header.kid)
        && key.public_key_use.as_ref().is_none_or(|purpose| *purpose == PublicKeyUse::Signature)
        && key.key_operations.as_ref().is_none_or(|allowed| allowed.contains(&KeyOperations::Verify))
        && key.key_algorithm.as_ref().is_none_or(|algorithm| json!(algorithm) == json!(header.alg))
}
