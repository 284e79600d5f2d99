//! The address by which clients reach `cliplog mcp --http`, which behind a proxy is not the one that it binds.

use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use reqwest::Url;

use crate::environment;

pub(super) struct PublicAddress {
    /// The endpoint's path follows it. `None` where each request tells.
    base: Option<Url>,
    path: String,
    identifier: Option<String>,
    audience: Option<String>,
}

impl PublicAddress {
    pub fn from_env(path: &str, audience: Option<&str>) -> Result<Self, String> {
        let given = environment::web_address("MCP_PUBLIC_URL")?;
        let identifier = environment::text("MCP_SERVER_RESOURCE_IDENTIFIER");
        // An audience is often only a name. One that ends as the endpoint does is its address.
        let of_tokens = identifier.as_deref().into_iter().chain(audience).filter(|name| name.ends_with(path));
        let mut base = given.or_else(|| of_tokens.filter_map(environment::parse_web_address).next());
        if let Some(base) = &mut base {
            let whole = base.path().trim_end_matches('/').to_owned();
            base.set_path(whole.strip_suffix(path).unwrap_or(&whole));
            base.set_query(None);
            base.set_fragment(None);
        }
        Ok(Self { base, path: path.to_owned(), identifier, audience: audience.map(str::to_owned) })
    }

    pub fn host(&self) -> Option<String> {
        Some(self.base.as_ref()?.host_str()?.to_owned())
    }

    /// With no slash at its end.
    pub fn base(&self, headers: &HeaderMap) -> String {
        if let Some(base) = &self.base {
            return base.as_str().trim_end_matches('/').to_owned();
        }
        let is_secure = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
        let named = |name| Authority::try_from(headers.get(name)?.as_bytes()).ok();
        let host = named("x-forwarded-host").or_else(|| named(header::HOST.as_str()));
        let host = host.as_ref().map_or("localhost", Authority::as_str);
        let scheme = if is_secure { "https" } else { "http" };
        format!("{scheme}://{host}")
    }

    /// What a client asks its token for, and which then is the token's audience.
    pub fn resource(&self, headers: &HeaderMap) -> String {
        let endpoint = self.base(headers) + &self.path;
        // A client refuses a resource that its address does not begin with.
        let is_start = |audience: &&String| {
            let rest = endpoint.strip_prefix(audience.trim_end_matches('/'));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let named = self.identifier.as_ref().or(self.audience.as_ref().filter(is_start));
        named.cloned().unwrap_or(endpoint)
    }
}
