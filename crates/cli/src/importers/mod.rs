//! Reading other managers' histories as lines for `import`, oldest first. No source is changed.

mod cliphist;
mod copyq;
mod gpaste;

use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use cliplog_formats::{Content, Format, Platform, Representation};
use serde_json::{Value, json};

use crate::arguments::Manager;

const PROGRAM_TIMEOUT: Duration = Duration::from_secs(300);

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
    let child = Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn();
    let mut child = child.with_context(|| format!("cannot run `{program}`"))?;
    let mut pipe = child.stdout.take().context("it has no output")?;
    let (sender, read) = mpsc::channel();
    thread::spawn(move || {
        let mut output = Vec::new();
        sender.send(pipe.read_to_end(&mut output).map(|_| output))
    });
    let Ok(output) = read.recv_timeout(PROGRAM_TIMEOUT) else {
        child.kill()?;
        bail!("`{program}` does not answer; restart it, and import again");
    };
    ensure!(child.wait()?.success(), "`{program} {}` failed; is {program} running?", arguments[0]);
    Ok(output?)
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
