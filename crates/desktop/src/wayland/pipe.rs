//! Moving a value through a pipe whose other end may never move.

use std::io::{ErrorKind, PipeReader, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes};
use cliplog_formats::REPRESENTATION_LIMIT;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use crate::{Error, Result};

/// How soon a waiting read notices a new copy.
const POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
const READER_TIMEOUT: Timespec = Timespec { tv_sec: 60, tv_nsec: 0 };
/// Past so many pastes that stand still, they are cut off.
const SENDER_LIMIT: usize = 16;
const CHUNK_TIMEOUT: Duration = Duration::from_secs(2);
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(30);
/// An unwanted value is read to its end, and taken to be endless past this.
const DRAIN_LIMIT: u64 = 16 * REPRESENTATION_LIMIT as u64;

fn is_ready(pipe: &impl AsFd, flags: PollFlags, timeout: &Timespec) -> bool {
    poll(&mut [PollFd::new(pipe, flags)], Some(timeout)).is_ok_and(|ready| ready > 0)
}

pub(super) fn read(mut pipe: PipeReader, deadline: Instant, is_wanted: impl Fn() -> bool) -> Result<Vec<u8>> {
    let mut value = Vec::new();
    let mut chunk = vec![0; 1 << 16];
    let mut until = deadline;
    let error = loop {
        if is_ready(&pipe, PollFlags::IN, &POLL_INTERVAL) {
            match pipe.read(&mut chunk) {
                Ok(0) => return Ok(value),
                Ok(len) => {
                    value.extend(&chunk[..len]);
                    until = (Instant::now() + CHUNK_TIMEOUT).min(deadline + TRANSFER_TIMEOUT);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(_) => return Err(Error::Refused),
            }
        }
        if value.len() > REPRESENTATION_LIMIT {
            break Error::TooLarge(value.len());
        } else if !is_wanted() {
            break Error::Changed;
        } else if Instant::now() >= until {
            break Error::Silent;
        }
    };
    crate::spawn("wayland-drain", move || drain(pipe, &mut chunk))?;
    Err(error)
}

/// Writing to a closed pipe kills an owner that does not expect it, and its copy with it.
fn drain(pipe: PipeReader, chunk: &mut [u8]) {
    let mut rest = pipe.take(DRAIN_LIMIT);
    while is_ready(rest.get_ref(), PollFlags::IN, &READER_TIMEOUT) {
        if matches!(rest.read(chunk), Ok(0) | Err(_)) {
            break;
        }
    }
}

/// A closed pipe tells the reader that the value is whole, so one that pauses, as a pager does, is waited for.
pub(super) fn send(pipe: OwnedFd, mut bytes: Bytes) {
    static SENDERS: AtomicUsize = AtomicUsize::new(0);
    let sending = crate::spawn("wayland-send", move || {
        SENDERS.fetch_add(1, Ordering::Relaxed);
        let is_nonblocking = rustix::io::ioctl_fionbio(&pipe, true).is_ok();
        let is_worth_trying = || {
            is_ready(&pipe, PollFlags::OUT, &READER_TIMEOUT)
                || SENDERS.load(Ordering::Relaxed) <= SENDER_LIMIT
        };
        while is_nonblocking && !bytes.is_empty() && is_worth_trying() {
            match rustix::io::write(&pipe, &bytes) {
                Ok(len) => bytes.advance(len),
                Err(Errno::AGAIN | Errno::INTR) => {}
                Err(_) => break,
            }
        }
        SENDERS.fetch_sub(1, Ordering::Relaxed);
    });
    if let Err(error) = sending {
        tracing::warn!("a paste was not served: {error}");
    }
}
