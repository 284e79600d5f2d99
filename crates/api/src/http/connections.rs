//! Accepting connections, within bounds that no caller can pass.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

const CONNECTION_LIMIT: usize = 256;
/// It also ends connections that stay idle.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
const RETRY_DELAY: Duration = Duration::from_millis(100);

/// Cancelling `stop` also cuts the connections that are open.
pub(super) async fn serve(listener: TcpListener, router: Router, stop: CancellationToken) {
    disable_inheritance(&listener);
    let room = Arc::new(Semaphore::new(CONNECTION_LIMIT));
    let accept = async {
        while let Ok(permit) = room.clone().acquire_owned().await {
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(RETRY_DELAY).await;
                continue;
            };
            disable_inheritance(&stream);
            drop(stream.set_nodelay(true));
            let mut builder = hyper::server::conn::http1::Builder::new();
            builder.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(64 << 10);
            let connection =
                builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()));
            let converse = async move {
                // A connection that fails concerns its client alone.
                drop(connection.await);
                drop(permit);
            };
            tokio::spawn(stop.clone().run_until_cancelled_owned(converse));
        }
    };
    stop.run_until_cancelled(accept).await;
}

/// Windows lets a child inherit a cloned or accepted socket, which then stays open while that child runs.
#[cfg(windows)]
pub(super) fn disable_inheritance(socket: &impl std::os::windows::io::AsSocket) {
    drop(socket2::SockRef::from(socket).set_no_inherit(true));
}

#[cfg(not(windows))]
pub(super) fn disable_inheritance<T>(_socket: &T) {}
