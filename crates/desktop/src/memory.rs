//! A private clipboard, for machines with no desktop.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use cliplog_formats::Offer;
use parking_lot::Mutex;

use crate::{Backend, Desktop, Error, Event, Listener, Listing, Result, Serial};

struct Memory {
    held: Mutex<(Serial, Vec<Offer>)>,
    listener: Listener,
}

pub(crate) fn open(listener: Listener) -> Arc<dyn Desktop> {
    Arc::new(Memory { held: Mutex::new((Serial::next(), Vec::new())), listener })
}

impl Desktop for Memory {
    fn backend(&self) -> Backend {
        Backend::Memory
    }

    fn serial(&self) -> Result<Serial> {
        Ok(self.held.lock().0)
    }

    fn list(&self, _: Instant) -> Result<Listing> {
        let (serial, offers) = &*self.held.lock();
        let types = offers.iter().map(|offer| offer.name.to_owned()).collect();
        Ok(Listing::new(self.backend().platform(), *serial, types))
    }

    fn read(&self, serial: Serial, name: &str, _: Instant) -> Result<Bytes> {
        let (current, offers) = &*self.held.lock();
        if serial != *current {
            return Err(Error::Changed);
        }
        offers.iter().find(|offer| offer.name == name).map(|offer| offer.bytes.clone()).ok_or(Error::Refused)
    }

    fn write(&self, offers: Vec<Offer>, replacing: Option<Serial>) -> Result<Serial> {
        let mut held = self.held.lock();
        if replacing.is_some_and(|serial| serial != held.0) {
            return Err(Error::Changed);
        }
        *held = (Serial::next(), offers);
        (self.listener)(Event::Changed);
        Ok(held.0)
    }
}
