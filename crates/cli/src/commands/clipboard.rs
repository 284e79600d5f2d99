//! `copy` and `paste`.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use cliplog_api::mcp::Slice;
use cliplog_formats::{Format, REPRESENTATION_LIMIT};
use cliplog_protocol::Reason;
use cliplog_protocol::call;
use cliplog_protocol::model::Written;

use crate::arguments::CopyArguments;
use crate::client::{self, Link};
use crate::exit::reason_of;
use crate::osc52;
use crate::terminal::{print_json, print_value};

/// An argument's exact bytes, or else those of standard input.
pub fn argument_or_stdin(argument: Option<OsString>) -> Result<Vec<u8>> {
    let bytes = match argument {
        Some(argument) => argument.into_encoded_bytes(),
        None => {
            let mut bytes = Vec::new();
            io::stdin().take(REPRESENTATION_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
            bytes
        }
    };
    ensure!(bytes.len() <= REPRESENTATION_LIMIT, "the input is over the limit of 64 MiB");
    Ok(bytes)
}

pub fn copy(
    CopyArguments { text, mut id, name, osc52, menu, format }: CopyArguments,
    json: bool,
) -> Result<()> {
    let names_an_entry = id.is_some() || name.is_some() || menu;
    // On the far side of SSH there may be no daemon.
    if osc52 && !names_an_entry {
        ensure!(format.is_none_or(|format| format != Format::Image), osc52::ONLY_TEXT);
        return osc52::send(&argument_or_stdin(text)?);
    }
    let mut link = Link::open()?;
    if let Some(name) = name {
        id = Some(link.call(call::SnippetNamed(name))?);
    }
    if menu {
        let printed = argument_or_stdin(None)?;
        id = Some(super::menu::entry_of(&mut link, &String::from_utf8_lossy(&printed))?);
    }
    if osc52 && let Some(id) = id {
        return osc52::send(&client::value_of(&mut link, id, format)?.bytes);
    }
    let written = match (id, format) {
        (Some(id), None) => link.call(call::Restore(id))?,
        (Some(id), Some(Format::Text)) => link.call(call::Merge(vec![id]))?,
        (Some(id), Some(format)) => {
            let value = link.call(call::EntryValue(id, format))?;
            link.call(call::Write(format, value.bytes.into()))?
        }
        (None, format) => link.call(call::Write(format.unwrap_or(Format::Text), argument_or_stdin(text)?))?,
    };
    finish(written, json)
}

/// Ends a command that has written to the clipboard. A warning makes it fail.
pub fn finish(written: Written, json: bool) -> Result<()> {
    if let Some(warning) = &written.warning {
        bail!("It is on the clipboard. {warning}");
    }
    if json {
        print_json(&written)?;
    }
    Ok(())
}

pub fn paste(format: Option<Format>, output: Option<PathBuf>, json: bool) -> Result<()> {
    let mut link = Link::open()?;
    let lacks_text = |error: &_| format.is_none() && reason_of(error) == Some(Reason::FormatUnavailable);
    let value = match link.call(call::Read(format.or(Some(Format::Text)))) {
        Err(error) if lacks_text(&error) => link.call(call::Read(None))?,
        answer => answer?,
    };
    if json && output.is_none() {
        return Ok(print_json(&Slice::of(&value, 0, usize::MAX))?);
    }
    output_value(value.format, &value.bytes, output)
}

/// To the file, where one is given, and else to standard output.
pub fn output_value(format: Format, bytes: &[u8], output: Option<PathBuf>) -> Result<()> {
    if let Some(path) = output {
        return super::output::save(&path, bytes);
    }
    ensure!(
        format != Format::Image || !io::stdout().is_terminal(),
        "it is an image; send it to a file with `--output image.png`"
    );
    Ok(print_value(bytes)?)
}
