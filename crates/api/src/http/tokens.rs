//! Checking bearer tokens: JWTs under a shared secret, or from an OAuth issuer.

use jsonwebtoken::{Algorithm, DecodingKey, Header, Validation};
use serde_json::Value;

use super::issuer::Issuer;
use crate::environment;

const LEEWAY_SECONDS: u64 = 5;

pub(super) enum Refusal {
    Invalid,
    IssuerDown,
}

pub(super) struct Verifier {
    issuer: Option<String>,
    audience: Option<String>,
    /// A token must be for this too, where it is set.
    resource: Option<String>,
    keys: Keys,
}

enum Keys {
    Shared(DecodingKey),
    Published(Box<Issuer>),
}

impl Verifier {
    pub fn shared_secret() -> Result<Self, String> {
        let secret = environment::text("MCP_AUTH_SECRET_KEY").filter(|secret| secret.chars().count() >= 32);
        let key = secret.and_then(|secret| DecodingKey::from_secret(secret.as_bytes()).ok());
        Ok(Self {
            keys: Keys::Shared(key.ok_or("MCP_AUTH_SECRET_KEY must have 32 characters or more")?),
            issuer: environment::text("MCP_JWT_EXPECTED_ISSUER"),
            audience: environment::text("MCP_JWT_EXPECTED_AUDIENCE"),
            resource: None,
        })
    }

    pub fn oauth() -> Result<Self, String> {
        Ok(Self {
            keys: Keys::Published(Box::new(Issuer::from_env()?)),
            issuer: Some(environment::required("OAUTH_ISSUER_URL")?),
            audience: Some(environment::required("OAUTH_AUDIENCE")?),
            resource: environment::text("MCP_SERVER_RESOURCE_IDENTIFIER"),
        })
    }

    pub fn oauth_issuer(&self) -> Option<&str> {
        self.issuer.as_deref().filter(|_| matches!(self.keys, Keys::Published(_)))
    }

    pub fn audience(&self) -> Option<&str> {
        self.audience.as_deref()
    }

    pub async fn check(&self, token: &str) -> Result<(), Refusal> {
        let header = jsonwebtoken::decode_header(token).or(Err(Refusal::Invalid))?;
        let is_valid = match (&self.keys, header.alg) {
            (Keys::Shared(key), Algorithm::HS256) => self.is_valid(token, header.alg, key),
            (Keys::Published(issuer), Algorithm::RS256 | Algorithm::ES256 | Algorithm::PS256) => {
                self.is_valid_at_issuer(issuer, token, &header).await?
            }
            _ => false,
        };
        if is_valid { Ok(()) } else { Err(Refusal::Invalid) }
    }

    /// Fetches the keys again only for a token that none of the known ones has signed.
    async fn is_valid_at_issuer(
        &self,
        issuer: &Issuer,
        token: &str,
        header: &Header,
    ) -> Result<bool, Refusal> {
        let is_valid_by = |keys: &[DecodingKey]| keys.iter().any(|key| self.is_valid(token, header.alg, key));
        let known = issuer.keys_for(header);
        if is_valid_by(&known) {
            return Ok(true);
        }
        if known.iter().any(|key| is_signed_by(token, header.alg, key)) {
            return Ok(false);
        }
        if issuer.refresh().await {
            return Ok(is_valid_by(&issuer.keys_for(header)));
        }
        if known.is_empty() { Err(Refusal::IssuerDown) } else { Ok(false) }
    }

    fn is_valid(&self, token: &str, algorithm: Algorithm, key: &DecodingKey) -> bool {
        let mut validation = Validation::new(algorithm);
        validation.validate_nbf = true;
        validation.validate_aud = self.audience.is_some();
        validation.leeway = LEEWAY_SECONDS;
        let mut required = vec!["exp"];
        if let Some(issuer) = &self.issuer {
            required.push("iss");
            validation.set_issuer(&[issuer]);
        }
        if let Some(audience) = &self.audience {
            required.push("aud");
            validation.set_audience(&[audience]);
        }
        validation.set_required_spec_claims(&required);
        let decoded = jsonwebtoken::decode::<Value>(token, key, &validation);
        decoded.is_ok_and(|token| self.is_for_resource(&token.claims))
    }

    fn is_for_resource(&self, claims: &Value) -> bool {
        let Some(resource) = &self.resource else { return true };
        let named = claims.get("resource").unwrap_or(&claims["aud"]);
        named == resource || named.as_array().is_some_and(|all| all.iter().any(|one| one == resource))
    }
}

/// Checks the signature alone. The key's id would not do, as an issuer may reuse it for a new key.
fn is_signed_by(token: &str, algorithm: Algorithm, key: &DecodingKey) -> bool {
    let mut validation = Validation::new(algorithm);
    validation.validate_exp = false;
    validation.validate_aud = false;
    validation.required_spec_claims.clear();
    jsonwebtoken::decode::<Value>(token, key, &validation).is_ok()
}
