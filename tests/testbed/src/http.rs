use std::io::{BufRead, BufReader};

use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::{HeaderMap, HeaderName};
use serde_json::{Value, json};

/// A client of one server that a test has started.
#[derive(Clone)]
pub struct Http {
    pub url: String,
    pub headers: HeaderMap,
    client: Client,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("{} is not JSON", self.text()))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

impl Http {
    pub fn at(url: &str) -> Self {
        #[expect(deprecated, reason = "reqwest wants a provider, though no test speaks TLS")]
        drop(rustls::crypto::ring::default_provider().install_default());
        let client = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { url: url.into(), headers: HeaderMap::new(), client }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut changed = self.clone();
        changed.headers.insert(HeaderName::from_static(name), value.parse().unwrap());
        changed
    }

    fn request(&self, method: &str, path: &str) -> RequestBuilder {
        self.client
            .request(method.parse().unwrap(), format!("{}{path}", self.url))
            .headers(self.headers.clone())
    }

    pub fn send(&self, method: &str, path: &str, body: impl ToString) -> Reply {
        let response = self.request(method, path).body(body.to_string()).send().unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Reply { status, headers, body: response.bytes().unwrap().into() }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "")
    }

    /// One JSON-RPC request to `/mcp`.
    pub fn rpc(&self, method: &str, params: Value) -> Reply {
        self.send("POST", "/mcp", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.rpc("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The data of `/v1/events`, until the server cuts the stream.
    pub fn events(&self) -> impl Iterator<Item = Value> + use<> {
        let lines = BufReader::new(self.request("GET", "/v1/events").send().unwrap()).lines();
        lines.map_while(Result::ok).filter_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok())
    }
}
