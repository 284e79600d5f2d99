//! An application that offers whatever a test says, as slowly as it says.

mod wayland;
mod x11;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[derive(Clone)]
pub struct Offer {
    name: String,
    bytes: Arc<[u8]>,
    delay: Duration,
}

pub fn offer(name: &str, bytes: impl AsRef<[u8]>) -> Offer {
    Offer { name: name.into(), bytes: bytes.as_ref().into(), delay: Duration::ZERO }
}

impl Offer {
    /// The whole application freezes for this long when it is asked.
    pub fn taking(self, seconds: u64) -> Self {
        Self { delay: Duration::from_secs(seconds), ..self }
    }
}

#[derive(Default)]
struct Record {
    requests: Mutex<Vec<String>>,
    sent_in_chunks: AtomicUsize,
    is_owner: AtomicBool,
    /// Set while a copy is not to be announced.
    is_quiet: AtomicBool,
}

impl Record {
    fn answer(&self, offer: &Offer) -> Arc<[u8]> {
        self.requests.lock().unwrap().push(offer.name.clone());
        std::thread::sleep(offer.delay);
        offer.bytes.clone()
    }
}

/// It exits when it is dropped.
pub struct Application {
    record: Arc<Record>,
    copy: Box<dyn Fn(Vec<Offer>) + Send + Sync>,
    socket: std::os::fd::OwnedFd,
}

impl Application {
    /// Returns once the server knows. With no offers it clears the clipboard.
    pub fn copy(&self, offers: impl Into<Vec<Offer>>) {
        (self.copy)(offers.into());
    }

    /// As some toolkits do while they own the clipboard. Only on X11.
    pub fn change_unannounced(&self, offers: impl Into<Vec<Offer>>) {
        self.record.is_quiet.store(true, Ordering::SeqCst);
        self.copy(offers);
        self.record.is_quiet.store(false, Ordering::SeqCst);
    }

    /// The offered types that were asked for, in order.
    pub fn requests(&self) -> Vec<String> {
        self.record.requests.lock().unwrap().clone()
    }

    /// How many values it has sent in chunks, to their end. Only on X11.
    pub fn sent_in_chunks(&self) -> usize {
        self.record.sent_in_chunks.load(Ordering::SeqCst)
    }

    pub fn is_owner(&self) -> bool {
        self.record.is_owner.load(Ordering::SeqCst)
    }
}

impl Drop for Application {
    fn drop(&mut self) {
        _ = rustix::net::shutdown(&self.socket, rustix::net::Shutdown::Both);
    }
}
