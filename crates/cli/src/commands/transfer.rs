//! `import` and `export`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cliplog_api::local::Request;
use cliplog_service::IMPORT_LINE_LIMIT;
use cliplog_service::model::{Exported, Imported, OwnerStatus};
use indicatif::ProgressBar;

use crate::arguments::Manager;
use crate::importers;
use crate::link::Link;
use crate::terminal::{plural, print, print_json, tell};

const CHUNK_BYTES: usize = 4 << 20;
const REPORTED_LINES: usize = 100;

/// Sends lines to the daemon in chunks, and adds up its reports.
struct Intake {
    link: Link,
    bar: ProgressBar,
    chunk: Vec<u8>,
    /// The numbers of the chunk's first line, and of the line after it.
    lines: (usize, usize),
    total: Imported,
    refused: usize,
}

impl Intake {
    fn read(&mut self, mut input: impl BufRead) -> Result<()> {
        let start = input.fill_buf().context("cannot read the input")?;
        ensure!(
            !start.starts_with(b"\xFF\xFE") && !start.starts_with(b"\xFE\xFF"),
            "the file is UTF-16; save it as UTF-8"
        );
        loop {
            let length = input.by_ref().take(IMPORT_LINE_LIMIT as u64).read_until(b'\n', &mut self.chunk)?;
            ensure!(length < IMPORT_LINE_LIMIT, "line {} is over the limit of 1 GiB", self.lines.1);
            if length == 0 {
                return Ok(());
            }
            self.line_added()?;
        }
    }

    fn line_added(&mut self) -> Result<()> {
        self.lines.1 += 1;
        if self.chunk.len() >= CHUNK_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let report: Imported =
            self.link.exchange(Request::Import { first_line: self.lines.0 }, &self.chunk)?.0;
        self.bar.inc(self.chunk.len() as u64);
        self.chunk.clear();
        self.lines.0 = self.lines.1;
        self.total.added += report.added;
        self.total.already_there += report.already_there;
        for (number, problem) in report.refused.iter().take(REPORTED_LINES.saturating_sub(self.refused)) {
            self.bar.suspend(|| tell(format_args!("line {number}: {problem}")));
            self.total.refused.push((*number, problem.clone()));
        }
        self.refused += report.refused.len();
        Ok(())
    }
}

pub fn import(file: Option<PathBuf>, from: Option<Manager>, json: bool) -> Result<()> {
    let (link, bar) = (Link::open()?, ProgressBar::new_spinner());
    let mut intake =
        Intake { link, bar, chunk: Vec::new(), lines: (1, 1), total: Imported::default(), refused: 0 };
    match (from, file) {
        (Some(manager), file) => importers::read(manager, file, &mut |line| {
            serde_json::to_writer(&mut intake.chunk, &line)?;
            intake.chunk.push(b'\n');
            intake.line_added()
        })?,
        (None, Some(path)) if path.as_os_str() != "-" => {
            let file = File::open(&path).with_context(|| format!("cannot open {}", path.display()))?;
            intake.bar = ProgressBar::new(file.metadata()?.len());
            intake.read(BufReader::new(file))?;
        }
        (None, _) => intake.read(io::stdin().lock())?,
    }
    intake.flush()?;
    intake.bar.finish_and_clear();
    let Imported { added, already_there, .. } = intake.total;
    if json {
        print_json(&intake.total)?
    } else {
        print(format_args!("Added {added}; {already_there} there already."))?
    }
    ensure!(
        intake.refused == 0,
        "{} refused; correct them and import again",
        plural(intake.refused, "line was", "lines were")
    );
    Ok(())
}

pub fn export(secrets: bool) -> Result<()> {
    let (mut link, mut cursor, mut damaged) = (Link::open()?, None, 0);
    let total = link.ask::<OwnerStatus>(Request::Status)?.status.entries;
    let bar = if io::stdout().is_terminal() { ProgressBar::hidden() } else { ProgressBar::new(total) };
    loop {
        let (exported, lines): (Exported, _) = link.exchange(Request::Export { cursor, secrets }, &[])?;
        match io::stdout().is_terminal() {
            true => {
                io::stdout().write_all(crate::terminal::block(&String::from_utf8_lossy(&lines)).as_bytes())?
            }
            false => io::stdout().write_all(&lines)?,
        }
        bar.inc(exported.entries as u64);
        (cursor, damaged) = (exported.next_cursor, damaged + exported.damaged);
        if cursor.is_none() {
            bar.finish_and_clear();
            ensure!(
                damaged == 0,
                "{} damaged and left out; see `cliplog verify`",
                plural(damaged, "item is", "items are")
            );
            return Ok(());
        }
    }
}
