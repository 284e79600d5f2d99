//! Running `tesseract`. Images go through pipes, and never reach the disk.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

const TEXT_LIMIT: u64 = 1 << 20;
const POLL: Duration = Duration::from_millis(25);

pub(crate) fn find() -> Option<PathBuf> {
    which::which("tesseract").ok()
}

/// The text is empty where the time runs out.
pub(super) fn read(program: &Path, png: Vec<u8>, has_time: impl Fn() -> bool) -> io::Result<String> {
    let mut command = Command::new(program);
    command.args(["stdin", "stdout"]).env("OMP_THREAD_LIMIT", "1");
    #[cfg(windows)]
    {
        const NO_WINDOW_AND_IDLE_PRIORITY: u32 = 0x0800_0040;
        std::os::windows::process::CommandExt::creation_flags(&mut command, NO_WINDOW_AND_IDLE_PRIORITY);
    }
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    thread::Builder::new().spawn(move || input.write_all(&png))?;
    let reader = thread::Builder::new().spawn(move || {
        let mut text = Vec::new();
        // What came before a failure still counts.
        drop(output.take(TEXT_LIMIT).read_to_end(&mut text));
        text
    })?;
    while has_time() && !reader.is_finished() {
        thread::sleep(POLL);
    }
    let text = if reader.is_finished() { reader.join().unwrap_or_default() } else { Vec::new() };
    child.kill()?;
    child.wait()?;
    Ok(String::from_utf8_lossy(&text).trim().to_owned())
}
