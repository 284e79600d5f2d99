//! `queue`: pasting several copies in order.

use anyhow::{Result, ensure};
use cliplog_protocol::model::{QueueChange, Room};
use cliplog_protocol::{Pattern, call};

use crate::arguments::{Ids, Queue};
use crate::client::Link;
use crate::exit::NothingFound;
use crate::terminal::{LINE_ROOM, print_entry, print_json};
use crate::window;

pub fn run(command: Queue, json: bool, masks: bool) -> Result<()> {
    let mut link = Link::open()?;
    let change = match command {
        Queue::Start => QueueChange::Start,
        Queue::Add(Ids { ids }) => QueueChange::Add(ids),
        Queue::Clear => QueueChange::Clear,
        Queue::Next { paste: true } => return window::paste_next(),
        Queue::Next { paste: false } => return super::clipboard::finish(link.call(call::CopyNext)?, json),
        Queue::List => return list(&mut link, json, masks),
    };
    link.call(call::Queue(change)).map(drop)
}

fn list(link: &mut Link, json: bool, masks: bool) -> Result<()> {
    let ids = link.call(call::Queue(QueueChange::None))?.ids;
    ensure!(!ids.is_empty(), NothingFound);
    let room = if json { Room::WHOLE } else { LINE_ROOM };
    for id in ids {
        for entry in link.list(call::List(vec![id], room), masks)? {
            if json { print_json(&entry)? } else { print_entry(&entry, &Pattern::ANY)? }
        }
    }
    Ok(())
}
