//! One visit to the mailbox: reading what is new, and writing what others lack.

use cliplog_protocol::Result;

use super::collecting::Collector;
use super::files::Files;
use super::names::MailboxFile;
use super::posting::{Poster, delete_where};
use crate::device::Device;
use crate::group::DeviceId;
use crate::merge::Stream;

/// What is remembered from one visit to the next.
#[derive(Default)]
pub struct Visitor {
    collector: Collector,
    poster: Poster,
}

fn listing_of(files: &dyn Files) -> Result<Vec<MailboxFile>> {
    Ok(files.list()?.into_iter().filter_map(MailboxFile::of).collect())
}

impl Visitor {
    /// Nothing is written for the devices that are `connected`, which get it sooner that way.
    pub fn visit(&mut self, device: &Device, files: &dyn Files, connected: &[DeviceId]) -> Result<()> {
        let mut listing = listing_of(files)?;
        self.collector.keep_only(&listing);
        self.collector.cards(device, files, &listing, self.poster.card_name())?;
        self.collector.parcels(device, files, &listing, Stream::Tombstones)?;
        self.poster.check_card(files, &listing)?;
        // Its own entries are written before a backlog can push them out of a small history.
        // A failure here must not stop the reading, and comes again below.
        drop(self.post(device, files, &mut listing, connected));
        self.collector.parcels(device, files, &listing, Stream::Entries)?;
        self.collector.parcels(device, files, &listing, Stream::Variables)?;
        self.post(device, files, &mut listing, connected)
    }

    /// The next visit reads again what was refused.
    pub fn try_all_again(&mut self) {
        self.collector.forget_refusals();
    }

    /// For a mailbox that is given up.
    pub fn clear_out(device: &Device, files: &dyn Files) -> Result<()> {
        delete_where(files, &mut listing_of(files)?, |named| named.writer == device.id().writer())
    }

    fn post(
        &mut self,
        device: &Device,
        files: &dyn Files,
        listing: &mut Vec<MailboxFile>,
        connected: &[DeviceId],
    ) -> Result<()> {
        if device.is_out() {
            return Ok(());
        }
        device.catch_up()?;
        self.poster.prune(device, files, listing)?;
        self.poster.post_card(device, files, listing, self.collector.damaged())?;
        self.poster.post_parcels(device, files, listing, connected)
    }
}
