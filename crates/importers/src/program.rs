//! Reading what a manager's own program prints.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

/// Long enough to type the password of an encrypted tab.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(300);

/// It is ended when this is dropped.
pub struct Program {
    child: Child,
    chunks: Receiver<Vec<u8>>,
    chunk: Cursor<Vec<u8>>,
}

impl Program {
    pub fn start(program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<Self> {
        let mut command = Command::new(&program);
        // Its complaints could quote copied text.
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let cannot_run = || format!("cannot run `{}`, which must be on PATH", program.as_ref().display());
        let mut child = command.spawn().with_context(cannot_run)?;
        let mut pipe = BufReader::new(child.stdout.take().context("it has no output")?);
        let (sender, chunks) = mpsc::sync_channel(16);
        thread::spawn(move || {
            while let Ok(chunk @ [_, ..]) = pipe.fill_buf() {
                let length = chunk.len();
                if sender.send(chunk.to_vec()).is_err() {
                    break;
                }
                pipe.consume(length);
            }
        });
        Ok(Self { child, chunks, chunk: Cursor::default() })
    }

    /// For a program whose output has been read to its end.
    pub fn has_succeeded(mut self) -> Result<bool> {
        Ok(self.child.wait()?.success())
    }
}

impl Read for Program {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.fill_buf()?.is_empty() {
            self.chunk = match self.chunks.recv_timeout(SILENCE_TIMEOUT) {
                Ok(chunk) => Cursor::new(chunk),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
                Err(RecvTimeoutError::Timeout) => {
                    let problem = "the other manager does not answer; restart it, and import again";
                    return Err(io::Error::new(ErrorKind::TimedOut, problem));
                }
            };
        }
        self.chunk.read(buffer)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}
