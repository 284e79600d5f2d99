//! cliphist keeps no types and no times.

use anyhow::Result;
use cliplog_formats::{Content, Format};

use super::{Sink, line_of, output_of};

pub fn read(sink: Sink) -> Result<()> {
    let listing = output_of("cliphist", &["list"])?;
    for (id, _) in String::from_utf8_lossy(&listing).lines().rev().filter_map(|line| line.split_once('\t')) {
        let bytes = output_of("cliphist", &["decode", id])?;
        let content =
            Content::from_value(Format::Image, bytes.clone().into()).unwrap_or(Content::from_text(bytes));
        sink(line_of(&content))?;
    }
    Ok(())
}
