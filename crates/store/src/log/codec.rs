//! Events as bytes. The first byte is the format that the event was written in, and stays so.

use serde::{Deserialize, Serialize};

use super::event::{Actor, Change, Device, Event, Stamp};
use super::format1;
use crate::clock::Micros;
use crate::error::{Error, Result};

const VERSION: u8 = 2;

/// Stands before the change. The three times are nearly always equal, so two are kept as differences.
#[derive(Serialize, Deserialize)]
struct Head {
    at: Micros,
    device: Device,
    sequence: u64,
    clock_offset: Micros,
    wall_offset: Micros,
    actor: Actor,
    previous: Option<u64>,
}

impl Event {
    pub fn encode(&self) -> Result<Vec<u8>> {
        let head = Head {
            at: self.at,
            device: self.stamp.device,
            sequence: self.stamp.sequence,
            clock_offset: self.stamp.clock.wrapping_sub(self.at),
            wall_offset: self.stamp.wall.wrapping_sub(self.at),
            actor: self.actor,
            previous: self.previous,
        };
        Ok(postcard::to_extend(&(head, &self.change), vec![VERSION])?)
    }

    /// An event of format 1 does not hold its sequence number, and gets 0.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_row(0, bytes)
    }

    /// For bytes that may be anything else. They must be a whole event that fits its number.
    pub(crate) fn decode_exactly(number: u64, bytes: &[u8]) -> Option<Self> {
        let event = Self::decode_row(number, bytes).ok()?;
        let (_, all_but_last) = bytes.split_last()?;
        let takes_every_byte = Self::decode_row(number, all_but_last).is_err();
        (takes_every_byte && event.previous < Some(number)).then_some(event)
    }

    pub(crate) fn decode_row(number: u64, bytes: &[u8]) -> Result<Self> {
        match bytes {
            [VERSION, rest @ ..] => decode_current(rest),
            [format1::VERSION, rest @ ..] => format1::decode_event(number, rest),
            _ => Err(Error::Damaged("an event has an unknown version")),
        }
    }
}

fn decode_current(bytes: &[u8]) -> Result<Event> {
    let (head, change): (Head, Change) = postcard::from_bytes(bytes)?;
    let stamp = Stamp {
        device: head.device,
        sequence: head.sequence,
        clock: head.at.wrapping_add(head.clock_offset),
        wall: head.at.wrapping_add(head.wall_offset),
    };
    Ok(Event { at: head.at, stamp, actor: head.actor, previous: head.previous, change })
}
