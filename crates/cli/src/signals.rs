//! Being asked to end.

use tokio_util::sync::CancellationToken;

/// Resolves on an interrupt, on a request to terminate, or when `stop` is cancelled.
pub async fn until_stopped(stop: &CancellationToken) -> std::io::Result<()> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_shutdown()?;
    tokio::select! {
        () = stop.cancelled() => {}
        Ok(()) = tokio::signal::ctrl_c() => {}
        _ = terminate.recv() => {}
    }
    Ok(())
}
