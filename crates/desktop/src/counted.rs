//! A clipboard that the system itself keeps, and that counts its changes: Windows, macOS and memory.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use bytes::Bytes;
use cliplog_formats::{Offer, REPRESENTATION_LIMIT, RawValue};
use parking_lot::Mutex;

use crate::{Backend, Desktop, Error, Listing, Result, Serial};

/// An application often comes straight back to finish its copy, and must not find a reader in its way.
const QUIET_TIME: Duration = Duration::from_millis(15);
/// A password manager may add its marker so long after the text.
const SETTLING_TIME: Duration = Duration::from_millis(300);
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Differs between any two states of a clipboard that follow each other.
pub(crate) type Count = u64;

/// One system's clipboard. No call needs to notice a change that happens during it.
pub(crate) trait System: Send + Sync + 'static {
    const BACKEND: Backend;

    fn count(&self) -> Result<Count>;

    /// The serial is left to the caller.
    fn list(&self, deadline: Instant) -> Result<Listing>;

    /// It may block, past the deadline too, while the owner renders the value.
    fn read(&self, name: &str, deadline: Instant) -> Result<Bytes>;

    /// Returns the count of the new state.
    fn write(&self, offers: Vec<RawValue>, replacing: Option<Count>) -> Result<Count>;

    /// As [`Desktop::refusal`].
    fn refusal(&self) -> Option<String> {
        None
    }
}

#[derive(Clone, Copy)]
struct State {
    count: Count,
    serial: Serial,
    /// When it was first seen, where its application may still add to it.
    seen_at: Option<Instant>,
}

impl State {
    fn is_unsettled(&self) -> bool {
        self.seen_at.is_some_and(|at| at.elapsed() < SETTLING_TIME)
    }
}

/// Makes a [`Desktop`] of a [`System`]: it gives each count a serial, and checks that after every call.
pub(crate) struct Counted<S> {
    system: Arc<S>,
    known: Mutex<Option<State>>,
}

impl<S: System> Counted<S> {
    pub fn over(system: S) -> Arc<Self> {
        Arc::new(Self { system: Arc::new(system), known: Mutex::default() })
    }

    fn note(known: &mut Option<State>, count: Count, seen_at: Option<Instant>) -> State {
        match *known {
            Some(state) if state.count == count => state,
            _ => *known.insert(State { count, serial: Serial::next(), seen_at }),
        }
    }

    fn state(&self) -> Result<State> {
        let mut known = self.known.lock();
        let seen_at = S::BACKEND.copies_can_grow().then(Instant::now);
        Ok(Self::note(&mut known, self.system.count()?, seen_at))
    }

    fn check(&self, serial: Serial) -> Result<State> {
        let state = self.state()?;
        if state.serial == serial { Ok(state) } else { Err(Error::Changed) }
    }

    /// The systems have no time limit of their own for a frozen owner.
    fn read_on_thread(&self, serial: Serial, name: &str, deadline: Instant) -> Result<Bytes> {
        self.check(serial)?;
        let (sender, answers) = mpsc::channel();
        let system = self.system.clone();
        let name = name.to_owned();
        crate::spawn("read", move || drop(sender.send(system.read(&name, deadline))))?;
        let bytes = loop {
            let answer = answers.recv_timeout(POLL_INTERVAL);
            self.check(serial)?;
            match answer {
                Ok(read) => break read?,
                Err(RecvTimeoutError::Timeout) if Instant::now() < deadline => {}
                Err(_) => return Err(Error::Silent),
            }
        };
        if bytes.len() > REPRESENTATION_LIMIT { Err(Error::TooLarge(bytes.len())) } else { Ok(bytes) }
    }
}

impl<S: System> Desktop for Counted<S> {
    fn backend(&self) -> Backend {
        S::BACKEND
    }

    fn serial(&self) -> Result<Serial> {
        Ok(self.state()?.serial)
    }

    fn list(&self, deadline: Instant) -> Result<Listing> {
        if let Some(seen_at) = self.state()?.seen_at {
            thread::sleep(QUIET_TIME.saturating_sub(seen_at.elapsed()));
        }
        loop {
            let serial = self.serial()?;
            let listing = self.system.list(deadline);
            match self.check(serial) {
                Err(Error::Changed) if Instant::now() < deadline => {}
                checked => {
                    let listing = listing?;
                    checked?;
                    return Ok(Listing { serial, ..listing });
                }
            }
        }
    }

    fn read(&self, serial: Serial, name: &str, deadline: Instant) -> Result<Bytes> {
        self.await_settled(serial, deadline)?;
        self.read_on_thread(serial, name, deadline)
    }

    fn read_to_capture(&self, serial: Serial, name: &str, deadline: Instant) -> Result<Bytes> {
        let is_unsettled = self.check(serial)?.is_unsettled();
        match self.read_on_thread(serial, name, deadline) {
            // A type can be declared before it has its value.
            Err(Error::Refused) if is_unsettled => self.read(serial, name, deadline),
            read => read,
        }
    }

    fn await_settled(&self, serial: Serial, deadline: Instant) -> Result<()> {
        while self.check(serial)?.is_unsettled() {
            if Instant::now() >= deadline {
                return Err(Error::Silent);
            }
            thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }

    fn write(&self, offers: Vec<Offer>, replacing: Option<Serial>) -> Result<Serial> {
        self.write_with(offers, Vec::new(), replacing)
    }

    fn write_with(
        &self,
        offers: Vec<Offer>,
        app_formats: Vec<RawValue>,
        replacing: Option<Serial>,
    ) -> Result<Serial> {
        let offers = RawValue::all(offers, app_formats);
        let mut known = self.known.lock();
        let replaced_count = match (replacing, *known) {
            (None, _) => None,
            (Some(serial), Some(state)) if state.serial == serial => Some(state.count),
            (Some(_), _) => return Err(Error::Changed),
        };
        let count = self.system.write(offers, replaced_count)?;
        Ok(Self::note(&mut known, count, None).serial)
    }

    fn refusal(&self) -> Option<String> {
        self.system.refusal()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
    use std::time::Duration;

    use super::*;

    const DENIED: Count = 99;

    /// Each type's name says how the system behaves while it is read.
    struct Unruly(AtomicU64);

    impl System for Unruly {
        const BACKEND: Backend = Backend::MacOs;

        fn count(&self) -> Result<Count> {
            Some(self.0.load(SeqCst))
                .filter(|&count| count != DENIED)
                .ok_or(Error::Unavailable("denied".into()))
        }

        fn list(&self, _: Instant) -> Result<Listing> {
            let count = self.0.fetch_max(1, SeqCst);
            Ok(Listing { types: vec![format!("type of copy {count}")], ..Listing::default() })
        }

        fn read(&self, name: &str, _: Instant) -> Result<Bytes> {
            match name {
                "changes" => _ = self.0.fetch_add(1, SeqCst),
                "denies" => self.0.store(DENIED, SeqCst),
                "freezes" => std::thread::sleep(Duration::from_secs(600)),
                _ => return Ok(vec![0; REPRESENTATION_LIMIT + 1].into()),
            }
            Ok("a value".into())
        }

        fn write(&self, _: Vec<RawValue>, _: Option<Count>) -> Result<Count> {
            Ok(self.0.fetch_add(1, SeqCst) + 1)
        }
    }

    #[test]
    fn what_happens_during_a_call_is_noticed() {
        let desktop = Counted::over(Unruly(0.into()));
        let within = |ms| Instant::now() + Duration::from_millis(ms);
        assert_eq!(desktop.list(within(9000)).unwrap().types, ["type of copy 1"]);
        let read = |name, ms| desktop.read(desktop.serial().unwrap(), name, within(ms)).unwrap_err();
        assert_eq!(read("changes", 9000), Error::Changed);
        assert_eq!(read("freezes", 50), Error::Silent);
        assert_eq!(read("is huge", 9000), Error::TooLarge(REPRESENTATION_LIMIT + 1));
        assert_eq!(read("denies", 9000), Error::Unavailable("denied".into()));
    }
}
