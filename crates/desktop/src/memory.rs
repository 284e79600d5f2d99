//! A private clipboard, for machines with no desktop.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use cliplog_formats::RawValue;
use parking_lot::Mutex;

use crate::counted::{Count, Counted, System};
use crate::{Backend, Desktop, Error, Event, Listener, Listing, Result, Serial};

struct Memory {
    state: Mutex<State>,
    listener: Listener,
}

#[derive(Default)]
struct State {
    count: Count,
    offers: Vec<RawValue>,
}

pub(crate) fn open(listener: Listener) -> Arc<dyn Desktop> {
    Counted::over(Memory { state: Mutex::default(), listener })
}

impl System for Memory {
    const BACKEND: Backend = Backend::Memory;

    fn count(&self) -> Result<Count> {
        Ok(self.state.lock().count)
    }

    fn list(&self, _: Instant) -> Result<Listing> {
        let types = self.state.lock().offers.iter().map(|offer| offer.name.clone()).collect();
        Ok(Listing::new(Self::BACKEND.platform(), Serial::default(), types))
    }

    fn read(&self, name: &str, _: Instant) -> Result<Bytes> {
        let state = self.state.lock();
        let offer = state.offers.iter().find(|offer| offer.name == name).ok_or(Error::Refused)?;
        Ok(offer.bytes.clone())
    }

    fn write(&self, offers: Vec<RawValue>, replacing: Option<Count>) -> Result<Count> {
        let mut state = self.state.lock();
        if replacing.is_some_and(|count| count != state.count) {
            return Err(Error::Changed);
        }
        state.count += 1;
        state.offers = offers;
        (self.listener)(Event::Changed);
        Ok(state.count)
    }
}
