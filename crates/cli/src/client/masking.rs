//! Masking credentials in lists that others may see on the screen.

use anyhow::Result;
use cliplog_protocol::call;
use cliplog_protocol::model::{Room, Summary};

use super::link::Link;

/// Wide enough that a credential which starts within a line is seen whole, and so masked.
pub const MASKING_ROOM: Room = Room { characters: 4000, ..Room::WHOLE };

pub fn mask(link: &mut Link, entries: &mut [Summary]) -> Result<()> {
    let texts = entries.iter().map(|entry| entry.text.clone()).collect();
    for (entry, masked) in entries.iter_mut().zip(link.call(call::Mask(texts))?) {
        let Some(masked) = masked else { continue };
        entry.length = (entry.length + masked.chars().count()).saturating_sub(entry.text.chars().count());
        entry.text = masked;
    }
    Ok(())
}
