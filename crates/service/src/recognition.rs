//! The thread that has `tesseract` read images. They go through pipes, and never reach the disk.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use cliplog_formats::{Content, Format, picture};

use crate::engine::Engine;
use crate::{Error, Result, upkeep};

const TEXT_LIMIT: u64 = 1 << 20;
const POLL: Duration = Duration::from_millis(25);

pub(crate) fn program() -> Option<PathBuf> {
    let name = format!("tesseract{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(&name)).find(|path| path.is_file())
}

pub(crate) fn run(engine: &Engine) {
    upkeep::yield_priority();
    loop {
        let seen = engine.changes.count();
        if engine.is_stopping() {
            return;
        }
        let has_worked = step(engine).inspect_err(|error| tracing::warn!("an image was not read: {error}"));
        if !has_worked.unwrap_or(false) {
            engine.changes.wait(seen, None);
        }
    }
}

/// Reads the newest unread image, and says whether there was one.
fn step(engine: &Engine) -> Result<bool> {
    let snapshot = engine.store.snapshot()?;
    let Some(entry) = snapshot.next_unrecognised()? else { return Ok(false) };
    let settings = engine.settings();
    let Some(program) = settings.config.recognise_text.then(program).flatten() else { return Ok(false) };
    let content = snapshot.content(&entry.parts).unwrap_or_default();
    drop(snapshot);
    // An image that cannot be read gets an empty text, so that it is not tried for ever.
    let text = match content.get(Format::Image).map(picture::for_recognition) {
        Some(Ok(png)) => {
            let deadline = Instant::now() + settings.config.recognition_timeout.duration();
            recognise(&program, png.into(), || Instant::now() < deadline && !engine.is_stopping())
                .map_err(|error| Error::storage(format_args!("tesseract failed: {error}")))?
        }
        _ => String::new(),
    };
    if engine.is_stopping() {
        return Ok(false);
    }
    // Recognition puts stray spaces in long strings, as in `postgres: //`.
    let is_private = [text.clone(), text.replace(' ', "")]
        .into_iter()
        .any(|text| settings.credentials.are_in(&text) || engine.holds_api_key(&Content::from_text(text)));
    engine.change(|batch| {
        if batch.entry(entry.id)?.is_some_and(|now| now.parts == entry.parts) {
            let entry = batch.recognise(entry.id, &text)?;
            (is_private && !entry.hidden).then(|| batch.hide(entry.id, true)).transpose()?;
        }
        Ok(true)
    })
}

fn recognise(program: &Path, png: Vec<u8>, has_time: impl Fn() -> bool) -> io::Result<String> {
    let mut command = Command::new(program);
    command.args(["stdin", "stdout"]).env("OMP_THREAD_LIMIT", "1");
    #[cfg(windows)]
    {
        const NO_WINDOW_AND_IDLE_PRIORITY: u32 = 0x0800_0040;
        std::os::windows::process::CommandExt::creation_flags(&mut command, NO_WINDOW_AND_IDLE_PRIORITY);
    }
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (input, output) = (child.stdin.take(), child.stdout.take());
    thread::Builder::new().spawn(move || input.map(|mut input| input.write_all(&png)))?;
    let reader = thread::Builder::new().spawn(move || {
        let mut text = Vec::new();
        output.map(|output| output.take(TEXT_LIMIT).read_to_end(&mut text));
        text
    })?;
    while has_time() && !reader.is_finished() {
        thread::sleep(POLL);
    }
    let text = if reader.is_finished() { reader.join().unwrap_or_default() } else { Vec::new() };
    child.kill().and_then(|()| child.wait())?;
    Ok(String::from_utf8_lossy(&text).trim().to_owned())
}
