//! The doors to the service: the owner's local socket, the MCP tools and the REST API.
//!
//! Only [`local`] is ever handed the owner. The others get [`cliplog_service::Guests`].

pub mod environment;
pub mod http;
pub mod local;
pub mod mcp;
pub mod telemetry;

use cliplog_service::Error;

/// Reads arguments, and names the one that is wrong.
fn parse<T: serde::de::DeserializeOwned>(arguments: serde_json::Value) -> Result<T, Error> {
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
        Error::invalid(
            &String::from_iter(error.path().to_string().trim_matches('.').chars().take(80)),
            problem,
        )
    })
}

/// Runs a call into the service, which blocks, off the asynchronous threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(failure) if failure.is_panic() => std::panic::resume_unwind(failure.into_panic()),
        Err(_) => std::future::pending().await,
    }
}

#[expect(deprecated, reason = "TLS carries only public keys and traces, and ring builds with no CMake")]
fn install_tls() {
    drop(rustls::crypto::ring::default_provider().install_default());
}
