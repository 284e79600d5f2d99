//! The trait that every backend has, and what passes through it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use bytes::Bytes;
use cliplog_formats::{Offer, Platform, RawValue};

use crate::{Backend, Result};

/// A clipboard. Every method may be called from any thread.
pub trait Desktop: Send + Sync {
    fn backend(&self) -> Backend;

    /// The present state's serial. It asks the system, and not the owner, which may be frozen.
    fn serial(&self) -> Result<Serial>;

    /// What is on offer now, and never what was on offer before the call.
    fn list(&self, deadline: Instant) -> Result<Listing>;

    /// The bytes of one listed type. They belong to `serial`, or the result is `Error::Changed`.
    /// The deadline is for the first byte.
    fn read(&self, serial: Serial, name: &str, deadline: Instant) -> Result<Bytes>;

    /// As [`Self::list`]. Where the state is still `serial` and it saves time, the listing comes with the
    /// bytes of one type, as [`Self::read`] would give them right after it.
    fn list_with_value(
        &self,
        _serial: Serial,
        _name: &str,
        deadline: Instant,
    ) -> Result<(Listing, Option<Bytes>)> {
        Ok((self.list(deadline)?, None))
    }

    /// As [`Self::list`], for the one thread that records. It may give a state that has passed, where that
    /// was asked about in time.
    fn list_to_capture(&self, deadline: Instant) -> Result<Listing> {
        self.list(deadline)
    }

    /// As [`Self::read`], for the state that [`Self::list_to_capture`] last gave. It does not wait for
    /// that to settle, so the bytes must be held back until it has.
    fn read_to_capture(&self, serial: Serial, name: &str, deadline: Instant) -> Result<Bytes> {
        self.read(serial, name, deadline)
    }

    /// Waits until a marker is no longer expected to join the state. [`Self::read`] does so by itself.
    fn await_settled(&self, _serial: Serial, _deadline: Instant) -> Result<()> {
        Ok(())
    }

    /// Whether further states wait for [`Self::list_to_capture`]. Asking says that the last one is done with.
    fn has_backlog(&self) -> bool {
        false
    }

    /// Takes the clipboard, or gives it up where there are no offers.
    /// With `replacing`, a later copy is left alone and the result is `Error::Changed`.
    fn write(&self, offers: Vec<Offer>, replacing: Option<Serial>) -> Result<Serial>;

    /// As [`Self::write`], with an application's own formats beside the offers.
    fn write_with(
        &self,
        offers: Vec<Offer>,
        _app_formats: Vec<RawValue>,
        replacing: Option<Serial>,
    ) -> Result<Serial> {
        self.write(offers, replacing)
    }

    /// Whether the owner is known to be a browser that was started for private browsing.
    fn is_owner_private(&self) -> bool {
        false
    }

    /// Looks for a copy that was not announced, as an owner that was just listed may make. It announces
    /// one that it finds, and says when to look again.
    fn look_for_unannounced(&self) -> Option<Duration> {
        None
    }

    /// Whether listings name the application of a copy, as a rule.
    fn names_applications(&self) -> bool {
        true
    }

    /// Why the system lets no value be read, and what to allow.
    fn refusal(&self) -> Option<String> {
        None
    }

    /// Something that does not work, and that the user could put right.
    fn problem(&self) -> Option<String> {
        None
    }
}

/// Names one state of the clipboard. It grows with every change, across reconnections too.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Serial(u64);

impl Serial {
    pub(crate) fn next() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

/// What one state of the clipboard offers, and whose it is, with none of its values.
#[derive(Debug, Clone, Default)]
pub struct Listing {
    pub serial: Serial,
    /// In the platform's order; none where the clipboard is empty.
    pub types: Vec<String>,
    /// Whether the application asks not to be recorded.
    pub marked: bool,
    /// It lies on another device, from which a read would fetch it. It counts as marked too.
    pub is_remote: bool,
    pub app: Option<String>,
    /// A name of the application that is the same in every language: a bundle id.
    pub app_id: Option<String>,
    /// Tells one owner from another, where the platform can.
    pub owner: Option<u64>,
    /// The owner announces no further copy until it has lost the clipboard, and loses nothing by that.
    pub needs_takeover: bool,
}

impl Listing {
    pub(crate) fn new(platform: Platform, serial: Serial, types: Vec<String>) -> Self {
        let marked = types.iter().any(|name| platform.is_marker(name));
        Self { serial, types, marked, ..Self::default() }
    }
}

pub enum Event {
    Changed,
    /// The clipboard went from `was` to the empty `now` because its owner left.
    /// Where `certain` is false, it may as well have been cleared.
    OwnerLeft {
        was: Serial,
        now: Serial,
        certain: bool,
    },
    /// The owner is about to exit, and waits for this call so that it can be read first.
    Leaving(Box<dyn FnOnce() + Send>),
    /// The connection is gone for good.
    Lost(String),
}

/// Receives events on the backend's own thread, and must not block.
pub type Listener = Arc<dyn Fn(Event) + Send + Sync>;
