//! `copy` and `paste`.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, bail, ensure};
use cliplog_api::local::Request;
use cliplog_api::mcp::Slice;
use cliplog_formats::{Format, REPRESENTATION_LIMIT};
use cliplog_service::Reason;
use cliplog_service::model::{Value, Written};

use crate::NothingFound;
use crate::arguments::Copy;
use crate::link::Link;
use crate::terminal::{print_json, print_value};

/// An argument's exact bytes, or else those of standard input.
pub fn given(argument: Option<OsString>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match argument {
        Some(argument) => bytes = argument.into_encoded_bytes(),
        None => drop(io::stdin().take(REPRESENTATION_LIMIT as u64 + 1).read_to_end(&mut bytes)?),
    }
    ensure!(bytes.len() <= REPRESENTATION_LIMIT, "the input is over the limit of 64 MiB");
    Ok(bytes)
}

pub fn copy(Copy { text, mut id, menu, format }: Copy, json: bool) -> Result<()> {
    let mut link = Link::open()?;
    if menu {
        let line = String::from_utf8_lossy(&given(None)?).into_owned();
        // A launcher that is dismissed prints nothing.
        let first = line.split_whitespace().next().ok_or(NothingFound)?;
        id = Some(first.parse().context("that is not a line of `cliplog search --menu`")?);
    }
    let written = match (id, format) {
        (Some(id), None | Some(Format::Text)) => {
            link.ask(Request::WriteEntry { id, plain: format.is_some() })?
        }
        (Some(id), Some(format)) => {
            let bytes = link.bytes(Request::EntryValue(id, format))?;
            link.exchange(Request::Write(format), &bytes)?.0
        }
        (None, format) => link.exchange(Request::Write(format.unwrap_or(Format::Text)), &given(text)?)?.0,
    };
    finish(written, json)
}

pub fn finish(written: Written, json: bool) -> Result<()> {
    if let Some(warning) = &written.warning {
        bail!("It is on the clipboard. {warning}");
    }
    if json {
        print_json(&written)?;
    }
    Ok(())
}

pub fn paste(format: Option<Format>, json: bool) -> Result<()> {
    let mut link = Link::open()?;
    let lacks_format = |error: &anyhow::Error| {
        error
            .downcast_ref::<cliplog_service::Error>()
            .is_some_and(|error| error.reason == Reason::FormatUnavailable)
    };
    let (value, bytes): (Value, _) = match link.exchange(Request::Read(format.or(Some(Format::Text))), &[]) {
        Err(error) if format.is_none() && lacks_format(&error) => link.exchange(Request::Read(None), &[])?,
        answer => answer?,
    };
    if json {
        return Ok(print_json(&Slice::of(&Value { bytes: bytes.into(), ..value }, 0, usize::MAX))?);
    }
    print_in(value.format, &bytes)
}

pub fn print_in(format: Format, bytes: &[u8]) -> Result<()> {
    ensure!(
        format != Format::Image || !io::stdout().is_terminal(),
        "it is an image; send it to a file with `> image.png`"
    );
    Ok(print_value(bytes)?)
}
