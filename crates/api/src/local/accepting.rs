//! What both sockets do with a connection.

use std::io;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use cliplog_protocol::address::{self, Stream};

use super::place::Place;

const RETRY_DELAY: Duration = Duration::from_millis(100);

/// Serves each connection on a thread of its own, for ever. Past `limit` at once, the next is closed.
pub(super) fn accept_all(
    mut place: Place,
    limit: usize,
    converse: impl Fn(&Stream) -> io::Result<()> + Send + Sync + 'static,
) {
    let converse = Arc::new(converse);
    loop {
        let stream = place.accept();
        let open_connections = Arc::strong_count(&converse) - 1;
        let converse = converse.clone();
        let served = match stream {
            Ok(_) if open_connections >= limit => Err(io::Error::other("too many are connected")),
            Ok(stream) => thread::Builder::new().name("client".into()).spawn(move || converse(&stream)),
            Err(error) => Err(error),
        };
        if let Err(error) = served {
            tracing::warn!("a client was turned away: {error}");
            thread::sleep(RETRY_DELAY);
        }
    }
}

/// A client sends nothing while it waits, so anything to read means that it has left. A request that it
/// gave up on, while the daemon was suspended, must not be carried out later.
pub(super) fn has_left(stream: &Stream) -> bool {
    address::is_readable(stream, Duration::ZERO) == Some(true)
}
