//! Standard input and output for the MCP server.
//!
//! tokio's own hand every read and write to another thread, which a pipe or a socket does not need.

use tokio::io::{AsyncRead, AsyncWrite};
#[cfg(unix)]
use tokio::net::unix::pipe;

pub fn input() -> Box<dyn AsyncRead + Send + Unpin> {
    #[cfg(unix)]
    if let Some(Ok(pipe)) = pollable(std::io::stdin()).map(pipe::Receiver::from_file_unchecked) {
        return Box::new(pipe);
    }
    Box::new(tokio::io::stdin())
}

pub fn output() -> Box<dyn AsyncWrite + Send + Unpin> {
    #[cfg(unix)]
    if let Some(Ok(pipe)) = pollable(std::io::stdout()).map(pipe::Sender::from_file_unchecked) {
        return Box::new(pipe);
    }
    Box::new(tokio::io::stdout())
}

/// A terminal is left blocking, since the shell shares it.
#[cfg(unix)]
fn pollable(stream: impl std::os::fd::AsFd) -> Option<std::fs::File> {
    use std::os::unix::fs::FileTypeExt;
    let file = std::fs::File::from(stream.as_fd().try_clone_to_owned().ok()?);
    let kind = file.metadata().ok()?.file_type();
    ((kind.is_fifo() || kind.is_socket()) && rustix::io::ioctl_fionbio(&file, true).is_ok()).then_some(file)
}
