//! What to send next over one connection.

use std::ops::Range;

use cliplog_protocol::Result;

use crate::device::Device;
use crate::group::{Card, DeviceId};
use crate::merge::Stream;

/// The parcels that may wait to be confirmed. It bounds the memory, and the wait of a fresh copy.
const WINDOW: usize = 3;

pub struct Outbox {
    peer: DeviceId,
    last_card: Option<Card>,
    unconfirmed: Vec<(Stream, Range<u64>)>,
}

impl Outbox {
    pub fn new(peer: DeviceId) -> Self {
        Self { peer, last_card: None, unconfirmed: Vec::new() }
    }

    pub fn card(&mut self, device: &Device) -> Result<Vec<u8>> {
        let (bytes, card) = device.card(&[self.peer], Vec::new())?;
        self.last_card = Some(card);
        Ok(bytes)
    }

    /// Parcels must wait until the peer's own card has come, which says what it has.
    pub fn next(&mut self, device: &Device, sends_parcels: bool) -> Result<Option<Vec<u8>>> {
        let known = device.look(|group| {
            let confirmed = group.peers.get(&self.peer)?.confirmed.clone();
            Some((group.card(&[self.peer], Vec::new()), confirmed))
        });
        let Some((card, mut has)) = known else { return Ok(None) };
        if self.last_card != Some(card) {
            return self.card(device).map(Some);
        }
        self.unconfirmed.retain(|(stream, span)| !has[*stream].covers(span));
        if !sends_parcels || self.unconfirmed.len() >= WINDOW {
            return Ok(None);
        }
        for (stream, span) in &self.unconfirmed {
            has[*stream].add(span.clone());
        }
        let Some(parcel) = device.parcel(&[(self.peer, has)])? else { return Ok(None) };
        self.unconfirmed.push((parcel.stream, parcel.span));
        Ok(Some(parcel.bytes))
    }
}
