//! Reading what a manager's own program prints.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

/// Long enough to type the password of an encrypted tab.
const SILENCE_LIMIT: Duration = Duration::from_secs(300);

/// It is ended when this is dropped.
pub struct Program {
    child: Child,
    pieces: Receiver<Vec<u8>>,
    piece: Cursor<Vec<u8>>,
}

impl Program {
    pub fn start(program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<Self> {
        let mut command = Command::new(&program);
        // Its complaints could quote copied text.
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let cannot_run = || format!("cannot run `{}`, which must be on PATH", program.as_ref().display());
        let mut child = command.spawn().with_context(cannot_run)?;
        let mut pipe = BufReader::new(child.stdout.take().context("it has no output")?);
        let (sender, pieces) = mpsc::sync_channel(16);
        thread::spawn(move || {
            while let Ok(piece @ [_, ..]) = pipe.fill_buf() {
                let length = piece.len();
                if sender.send(piece.to_vec()).is_err() {
                    break;
                }
                pipe.consume(length);
            }
        });
        Ok(Self { child, pieces, piece: Cursor::default() })
    }

    /// For a program whose output has been read to its end.
    pub fn has_succeeded(mut self) -> Result<bool> {
        Ok(self.child.wait()?.success())
    }
}

impl Read for Program {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.fill_buf()?.is_empty() {
            self.piece = match self.pieces.recv_timeout(SILENCE_LIMIT) {
                Ok(piece) => Cursor::new(piece),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
                Err(RecvTimeoutError::Timeout) => {
                    let problem = "the other manager does not answer; restart it, and import again";
                    return Err(io::Error::new(ErrorKind::TimedOut, problem));
                }
            };
        }
        self.piece.read(buffer)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}
