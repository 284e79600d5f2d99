//! What the asynchronous transports share.

/// Runs a call into the service, which blocks, off the asynchronous threads.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(failure) if failure.is_panic() => std::panic::resume_unwind(failure.into_panic()),
        Err(_) => std::future::pending().await,
    }
}

/// Must come before the first HTTP client is made.
#[expect(deprecated, reason = "TLS carries only public files and traces, and ring builds with no CMake")]
pub fn install_tls() {
    drop(rustls::crypto::ring::default_provider().install_default());
}
