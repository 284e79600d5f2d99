//! Reading what a tool call or a request gives.

use axum::http::{HeaderMap, header};
use cliplog_protocol::Error;

pub(crate) fn client_name_in(headers: &HeaderMap) -> String {
    let agent = headers.get(header::USER_AGENT).and_then(|agent| agent.to_str().ok());
    agent.and_then(|agent| agent.split(' ').next()).unwrap_or("an HTTP client").to_owned()
}

/// Reads arguments, and names the one that is wrong.
pub(crate) fn parse<T: serde::de::DeserializeOwned>(arguments: serde_json::Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        // serde quotes a wrong value, which may be copied text.
        let problem = error.inner().to_string();
        let problem = match problem.rsplit_once(", expected ") {
            Some((_, expected)) if problem.starts_with("unknown field") => {
                format!("it is unknown; expected {expected}")
            }
            Some((_, expected)) => format!("expected {expected}"),
            None => problem,
        };
        let path = String::from_iter(error.path().to_string().trim_matches('.').chars().take(80));
        Error::invalid(&path, problem)
    })
}
