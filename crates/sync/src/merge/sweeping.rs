//! Catching up with a history: with its noted changes, and by a sweep with what went unnoted.

use cliplog_protocol::Result;

use super::history::{Key, Source, Target};
use super::noticing::Context;
use super::record::Stream;
use super::tables::{Sweep, Tables, counters};

#[derive(PartialEq, PartialOrd)]
pub enum Progress {
    Behind,
    /// What a first sweep has yet to list has its numbers already, so the rest can be sent.
    Numbered,
    CaughtUp,
}

pub fn progress(source: &dyn Source) -> Result<Progress> {
    let counters = counters(source)?;
    Ok(if counters.edition != source.edition() || source.has_changes()? {
        Progress::Behind
    } else if counters.sweep == Sweep::Done {
        Progress::CaughtUp
    } else if counters.reserved.is_empty() {
        Progress::Behind
    } else {
        Progress::Numbered
    })
}

/// For when changes have gone unnoted. The newest entries get the highest numbers, and so are sent first.
pub fn sweep_again(target: &mut dyn Target) -> Result<()> {
    Tables::change(target, |Tables { target, counters, .. }| {
        let first = counters.head[Stream::Entries];
        counters.head[Stream::Entries] += target.entry_count()?;
        counters.reserved = first..counters.head[Stream::Entries];
        counters.sweep = Sweep::default();
        Ok(())
    })
}

/// Looks at no more than about `limit` items.
pub fn catch_up(target: &mut dyn Target, context: Context, limit: usize) -> Result<()> {
    Tables::change(target, |tables| {
        let edition = tables.target.edition();
        if tables.counters.edition != edition {
            tables.counters.edition = edition;
            tables.counters.sweep = Sweep::default();
        }
        tables.notice_changes(context, limit)?;
        sweep(tables, context, limit)
    })
}

fn sweep(tables: &mut Tables, context: Context, limit: usize) -> Result<()> {
    tables.is_sweeping = true;
    for _ in 0..limit {
        let Sweep::Before(place) = tables.counters.sweep else { break };
        let Some(next @ (_, id)) = tables.target.entry_before(place)? else {
            tables.counters.sweep = Sweep::Done;
            tables.counters.reserved = 0..0;
            return tables.notice_variables(context);
        };
        tables.counters.sweep = Sweep::Before(Some(next));
        tables.notice(Key::Entry(id), context)?;
    }
    Ok(())
}
