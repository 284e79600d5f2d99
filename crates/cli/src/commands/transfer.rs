//! `import` and `export`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::{process, thread};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use cliplog_importers::{Host, LeftOut, Sink, cliphist, copyq, ditto, gpaste, maccy, ringboard};
use cliplog_protocol::IMPORT_LINE_LIMIT;
use cliplog_protocol::call::{self, ExportChunk};
use cliplog_protocol::model::Imported;
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;
use tokio_util::sync::CancellationToken;

use super::output::Output;
use crate::arguments::Manager;
use crate::client::Link;
use crate::home::Home;
use crate::signals;
use crate::terminal::{block, plural, print, print_json, tell};

const CHUNK_BYTES: usize = 4 << 20;
const REPORTED_LINES: usize = 100;
const INTERRUPTED: i32 = 130;
/// Windows PowerShell decodes a program's output in the console's code page before it writes UTF-16.
const GARBLING: &str = "the input is UTF-16. If PowerShell's > wrote it, its characters beyond ASCII may be \
    garbled; check them, and make exports with `cliplog export --output FILE`";

/// This program, as the importers see it.
struct ImportHost;

impl Host for ImportHost {
    fn tell(&self, message: &str) {
        tell(message);
    }

    fn home(&self) -> Result<PathBuf> {
        Ok(Home::find()?.join(""))
    }

    fn folder(&self, variable: &str, usual: &str) -> Result<PathBuf> {
        Ok(Home::find()?.folder(variable, usual))
    }

    fn on_interrupt(&self, clean_up: Box<dyn FnOnce() + Send>) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        thread::spawn(move || {
            if runtime.block_on(signals::until_stopped(&CancellationToken::new())).is_ok() {
                clean_up();
                process::exit(INTERRUPTED);
            }
        });
        Ok(())
    }
}

fn read_history(manager: Manager, path: Option<PathBuf>, sink: Sink) -> Result<()> {
    match manager {
        Manager::Copyq | Manager::Cliphist if path.is_some() => {
            bail!("CopyQ and cliphist are read through their own programs; give no path")
        }
        Manager::Cliphist => cliphist::read(sink),
        Manager::Copyq => copyq::read(&ImportHost, sink),
        Manager::Ditto => ditto::read(&ImportHost, path, sink),
        Manager::Gpaste => gpaste::read(&ImportHost, path, sink),
        Manager::Maccy => maccy::read(&ImportHost, path, sink),
        Manager::Ringboard => ringboard::read(&ImportHost, path, sink),
    }
}

/// Sends lines to the daemon in chunks, and adds up its reports.
struct Sender {
    link: Link,
    bar: ProgressBar,
    /// What the user knows a line as.
    unit: &'static str,
    chunk: Vec<u8>,
    /// The number of the chunk's first line.
    first_line: usize,
    next_line: usize,
    total: Imported,
    refused: usize,
    left_out: BTreeMap<LeftOut, usize>,
}

impl Sender {
    fn read(&mut self, mut input: impl BufRead) -> Result<()> {
        let start = input.fill_buf().context("cannot read the input")?;
        ensure!(
            !start.starts_with(b"SQLite format 3"),
            "it is a database; say whose, as with --from maccy or ditto"
        );
        // A byte-order mark of UTF-16 starts so, and no UTF-8 does.
        let mut may_be_garbled = matches!(start.first(), Some(0xFF | 0xFE));
        let mut input = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input));
        loop {
            let length = input.by_ref().take(IMPORT_LINE_LIMIT as u64).read_until(b'\n', &mut self.chunk)?;
            ensure!(length < IMPORT_LINE_LIMIT, "line {} is over the limit of 1 GiB", self.next_line);
            if length == 0 {
                return Ok(());
            }
            let line = &self.chunk[self.chunk.len() - length..];
            if may_be_garbled && !line.is_ascii() {
                self.bar.suspend(|| tell(GARBLING));
                may_be_garbled = false;
            }
            self.line_added()?;
        }
    }

    fn read_manager(&mut self, manager: Manager, path: Option<PathBuf>) -> Result<()> {
        read_history(manager, path, &mut |found| {
            match found {
                Ok(item) => serde_json::to_writer(&mut self.chunk, &item.into_line())?,
                Err(why) => *self.left_out.entry(why).or_default() += 1,
            }
            // An item that is left out keeps its number, as a blank line.
            self.chunk.push(b'\n');
            self.line_added()
        })
    }

    /// Such as "2 lines were".
    fn were(&self, count: usize) -> String {
        plural(count, &format!("{} was", self.unit), &format!("{}s were", self.unit))
    }

    fn line_added(&mut self) -> Result<()> {
        self.next_line += 1;
        if self.chunk.len() >= CHUNK_BYTES { self.flush(false) } else { Ok(()) }
    }

    fn flush(&mut self, is_last: bool) -> Result<()> {
        let chunk = std::mem::take(&mut self.chunk);
        let report = if is_last {
            self.link.call(call::Import(self.first_line, chunk))?
        } else {
            self.link.call(call::ImportPart(self.first_line, chunk))?
        };
        self.bar.tick();
        self.first_line = self.next_line;
        self.total.added += report.added;
        self.total.already_there += report.already_there;
        self.total.withheld += report.withheld;
        self.total.evicted += report.evicted;
        for (number, problem) in report.refused.iter().take(REPORTED_LINES.saturating_sub(self.refused)) {
            self.bar.suspend(|| tell(format_args!("{} {number}: {problem}", self.unit)));
            self.total.refused.push((*number, problem.clone()));
        }
        self.refused += report.refused.len();
        Ok(())
    }
}

fn cannot_open(path: &Path) -> String {
    let name = path.to_string_lossy();
    if Manager::from_str(&name, true).is_ok() {
        format!(
            "to import from that program, run `cliplog import --from {}`; it is no file",
            name.to_lowercase()
        )
    } else {
        format!("cannot open {name}")
    }
}

pub fn import(file: Option<PathBuf>, from: Option<Manager>, json: bool) -> Result<()> {
    let mut sender = Sender {
        link: Link::open()?,
        bar: ProgressBar::new_spinner(),
        unit: if from.is_some() { "item" } else { "line" },
        chunk: Vec::new(),
        first_line: 1,
        next_line: 1,
        total: Imported::default(),
        refused: 0,
        left_out: BTreeMap::new(),
    };
    match (from, file) {
        (Some(manager), file) => sender.read_manager(manager, file)?,
        (None, Some(path)) if path.as_os_str() != "-" => {
            let file = File::open(&path).with_context(|| cannot_open(&path))?;
            sender.bar = ProgressBar::new(file.metadata()?.len());
            sender.read(BufReader::new(sender.bar.wrap_read(file)))?;
        }
        (None, _) => sender.read(io::stdin().lock())?,
    }
    sender.flush(true)?;
    sender.bar.finish_and_clear();
    let Imported { added, already_there, withheld, evicted, .. } = sender.total;
    if json {
        print_json(&sender.total)?;
    } else {
        print(format_args!("Added {added}; {already_there} there already."))?;
    }
    for (why, &count) in &sender.left_out {
        tell(format_args!("{} left out: {}", sender.were(count), why.reason()));
    }
    if withheld > 0 {
        let lines = sender.were(withheld);
        tell(format_args!(
            "{lines} left out, for a forget trigger, an ignored application or a password manager"
        ));
    }
    if evicted > 0 {
        tell(format_args!("the limits in config.toml then erased {}", plural(evicted, "entry", "entries")));
    }
    super::lifecycle::tell_of_waiting(&sender.link.call(call::Status)?.limits);
    let advice = if from.is_some() { "the rest came in" } else { "correct them and import again" };
    ensure!(sender.refused == 0, "{} refused; {advice}", sender.were(sender.refused));
    ensure!(!sender.left_out.contains_key(&LeftOut::Unreadable), "not all could be read; the rest came in");
    Ok(())
}

pub fn export(secrets: bool, path: Option<PathBuf>) -> Result<()> {
    let mut link = Link::open()?;
    let total = link.call(call::Status)?.status.entries;
    let mut output = path.as_deref().map(Output::create).transpose()?;
    let is_terminal = output.is_none() && io::stdout().is_terminal();
    let bar = if is_terminal { ProgressBar::hidden() } else { ProgressBar::new(total) };
    let mut cursor = None;
    let mut damaged = 0;
    loop {
        let ExportChunk { report, lines } = link.call(call::Export(cursor, secrets))?;
        if let Some(output) = &mut output {
            output.write(&lines)?;
        } else if is_terminal {
            io::stdout().write_all(block(&String::from_utf8_lossy(&lines)).as_bytes())?;
        } else {
            io::stdout().write_all(&lines)?;
        }
        bar.inc(report.entries as u64);
        damaged += report.damaged;
        cursor = report.next_cursor;
        if cursor.is_none() {
            break;
        }
    }
    bar.finish_and_clear();
    output.map_or(Ok(()), Output::finish)?;
    ensure!(
        damaged == 0,
        "{} damaged and left out; see `cliplog verify`",
        plural(damaged, "item is", "items are")
    );
    Ok(())
}
