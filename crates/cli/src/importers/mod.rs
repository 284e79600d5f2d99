//! Reading other managers' histories as lines for `import`, oldest first. No source is changed.

mod cliphist;
mod copyq;
mod gpaste;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use cliplog_formats::{Content, Format, Platform, Representation};
use serde_json::{Value, json};

use crate::arguments::Manager;

type Sink<'a> = &'a mut dyn FnMut(Value) -> Result<()>;

pub fn read(manager: Manager, file: Option<PathBuf>, sink: Sink) -> Result<()> {
    ensure!(file.is_none() || matches!(manager, Manager::Gpaste), "only --from gpaste takes a file");
    match manager {
        Manager::Copyq => copyq::read(sink),
        Manager::Cliphist => cliphist::read(sink),
        Manager::Gpaste => gpaste::read(file, sink),
    }
}

fn output_of(program: &str, arguments: &[&str]) -> Result<Vec<u8>> {
    let output =
        Command::new(program).args(arguments).output().with_context(|| format!("cannot run `{program}`"))?;
    ensure!(output.status.success(), "`{program} {}` failed; is {program} running?", arguments[0]);
    Ok(output.stdout)
}

/// The best type of each format, as a live copy would give.
fn content_of(typed: Vec<(String, Vec<u8>)>) -> Content {
    let names = Vec::from_iter(typed.iter().map(|(name, _)| name.clone()));
    let best = |format| {
        let source = Platform::Linux.sources(&names, format).next()?;
        Some(Representation::new(
            source.encoding,
            typed.iter().find(|(name, _)| name == source.name)?.1.clone(),
        ))
    };
    Format::OFFERED.into_iter().filter_map(best).collect()
}

fn line_of(content: &Content) -> Value {
    let encode = |value: &Representation| json!({"encoding": value.encoding, "base64": BASE64_STANDARD.encode(&value.bytes)});
    json!({"representations": Vec::from_iter(content.iter().map(encode))})
}
