//! Tk claims the selection only while it does not hold it, so its later copies are not announced.
//!
//! The daemon takes a plain copy over. One with private types must stay with Tk, and is polled.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use cliplog_formats::Platform;
use x11rb::protocol::xproto::AtomEnum;

use super::X11;
use crate::{Error, Event, Result, Serial};

const TK_TYPES: [&str; 5] = ["TK_APPLICATION", "TK_WINDOW", "TARGETS", "TIMESTAMP", "MULTIPLE"];
const INTERVAL: Duration = Duration::from_millis(200);
const TIMEOUT: Duration = Duration::from_millis(500);
/// A large copy is fetched less often, so that polling takes at most this share of the time.
const TIME_SHARE: u32 = 20;

/// Holds the hash of the types and the text, once they have been seen.
#[derive(Default)]
pub(super) struct Watched(Option<u64>);

pub(super) fn is_tk(types: &[String]) -> bool {
    types.iter().any(|name| name == "TK_APPLICATION")
}

pub(super) fn is_plain(types: &[String]) -> bool {
    let is_known = |name: &String| TK_TYPES.contains(&&**name) || Platform::Linux.encoding_of(name).is_some();
    is_tk(types) && types.iter().all(is_known)
}

impl X11 {
    pub(super) fn poll_tk(&self) -> Option<Duration> {
        let began = Instant::now();
        let serial = {
            let state = self.state.lock();
            state.tk.as_ref().map(|_| state.serial)?
        };
        if let Ok(hash) = self.hash_of_copy(serial, began + TIMEOUT) {
            let mut state = self.state.lock();
            let is_current = state.serial == serial;
            let Watched(last_hash) = state.tk.as_mut().filter(|_| is_current)?;
            let before = last_hash.replace(hash);
            if before.is_some_and(|before| before != hash) {
                state.serial = Serial::next();
                drop(state);
                self.progress.notify_all();
                (self.listener)(Event::Changed);
            }
        }
        Some(INTERVAL.max(began.elapsed() * TIME_SHARE))
    }

    fn hash_of_copy(&self, serial: Serial, deadline: Instant) -> Result<u64> {
        let mut hasher = DefaultHasher::new();
        self.fetch(serial, self.atoms.TARGETS, deadline)?.hash(&mut hasher);
        for text in [self.atoms.UTF8_STRING, AtomEnum::STRING.into()] {
            match self.fetch(serial, text, deadline) {
                Err(Error::Refused) => {}
                value => {
                    value?.hash(&mut hasher);
                    break;
                }
            }
        }
        Ok(hasher.finish())
    }
}
