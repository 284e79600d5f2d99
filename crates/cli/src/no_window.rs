//! What a build without the window has in its place.

use anyhow::{Result, bail};
use cliplog_protocol::Folders;

use crate::arguments::Window;

const MISSING: &str = "this build has no window; use `cliplog pick`, or build with the feature `window`";

pub fn run(_: Window) -> Result<()> {
    bail!(MISSING)
}

pub fn paste_next() -> Result<()> {
    bail!(MISSING)
}

pub fn quit_all(_: &Folders) -> Result<()> {
    Ok(())
}

pub fn replace_all_older(_: &Folders) -> Result<()> {
    Ok(())
}

pub fn finding(_: &Folders) -> Option<Result<String, String>> {
    None
}
