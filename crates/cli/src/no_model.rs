//! What a build that cannot run an embedding model has in its place.

use std::path::PathBuf;

use anyhow::{Result, bail};
use cliplog_protocol::Folders;

use crate::arguments::Model;

pub fn run(_: Model) -> Result<()> {
    bail!("this build runs no model, so search by meaning goes by words; build with the feature `model`")
}

pub fn program() -> Option<PathBuf> {
    None
}

pub fn finding(_: &Folders) -> Result<String, String> {
    Ok("not in this build".into())
}
