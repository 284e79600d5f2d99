//! One process that runs the embedding model, so that the daemon stays small and outlives its faults.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use cliplog_protocol::embedding::{Answer, Vector};
use cliplog_protocol::frame::{self, Frame};

const ANSWER_LIMIT: usize = 64 << 10;
const ENDED: &str = "its process ended";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Priority {
    /// Somebody waits for the answer.
    Query,
    Background,
}

/// The process ends when this is dropped, and when the daemon's end closes its input.
pub(crate) struct Embedder {
    child: Child,
    answers: Receiver<Frame>,
    timeout: Duration,
    pub used_at: Instant,
    /// The edition of the model that it has loaded.
    pub edition: u64,
    /// Stands in for an entry on which the model fails, which then ranks by its words.
    pub blank: Vector,
}

impl Embedder {
    /// Returns once the model has loaded, and has embedded a first text.
    pub fn start(
        program: &Path,
        folder: &Path,
        priority: Priority,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Self, String> {
        let cannot_start = |error| format!("{} does not start: {error}", program.display());
        let mut command = Command::new(program);
        command.args(["model", "serve"]).arg(folder);
        if priority == Priority::Background {
            command.arg("--background");
        }
        #[cfg(windows)]
        {
            const NO_WINDOW: u32 = 0x0800_0000;
            const IDLE_PRIORITY: u32 = 0x40;
            let class = if priority == Priority::Background { IDLE_PRIORITY } else { 0 };
            std::os::windows::process::CommandExt::creation_flags(&mut command, NO_WINDOW | class);
        }
        // A panic's message could quote a text.
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(cannot_start)?;
        let output = child.stdout.take();
        let (sender, answers) = mpsc::channel();
        // A first answer includes the loading, and a busy machine leaves the background little time.
        let timeout = Duration::from_secs(if priority == Priority::Query { 20 } else { 300 });
        let blank = Vector::of(&[]);
        let mut embedder = Self { child, answers, timeout, used_at: Instant::now(), edition: 0, blank };
        let mut output = BufReader::new(output.ok_or(ENDED)?);
        let pass_on = move || {
            while let Ok(frame) = frame::read_within(&mut output, ANSWER_LIMIT) {
                if sender.send(frame).is_err() {
                    break;
                }
            }
        };
        thread::Builder::new().name("embedder".into()).spawn(pass_on).map_err(cannot_start)?;
        let (edition, vector) = embedder.ask("a first text", is_cancelled)?;
        embedder.edition = edition;
        embedder.blank = vector.blank();
        Ok(embedder)
    }

    pub fn embed(&mut self, passage: &str, is_cancelled: &dyn Fn() -> bool) -> Option<Vector> {
        self.ask(passage, is_cancelled).ok().map(|(_, vector)| vector)
    }

    fn ask(&mut self, passage: &str, is_cancelled: &dyn Fn() -> bool) -> Result<(u64, Vector), String> {
        self.used_at = Instant::now();
        let input = self.child.stdin.as_mut().ok_or(ENDED)?;
        // A passage fits in the pipe, so this never blocks. A failure is ignored, since a process that
        // could not load has answered why before it ended.
        drop(frame::write(input, &(), passage.as_bytes()));
        let Frame { header, payload } = loop {
            match self.answers.recv_timeout(Duration::from_millis(100)) {
                Ok(frame) => break frame,
                Err(RecvTimeoutError::Disconnected) => return Err(ENDED.into()),
                Err(_) if self.used_at.elapsed() < self.timeout && !is_cancelled() => {}
                Err(_) => return Err("its process does not answer".into()),
            }
        };
        let garbled = "its process gave no vector";
        let edition = serde_json::from_slice::<Answer>(&header).or(Err(garbled))??;
        Ok((edition, Vector::from_bytes(payload).ok_or(garbled)?))
    }
}

impl Drop for Embedder {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}
