//! Having the text in each new image read, newest first, and trying again where that failed.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use cliplog_formats::{Content, Format, picture};
use cliplog_protocol::Result;
use cliplog_protocol::model::EntryId;

use super::priority::yield_priority;
use super::tesseract;
use crate::history::{History, Task};

const FIRST_RETRY_DELAY: Duration = Duration::from_secs(2);
const LONGEST_RETRY_DELAY: Duration = Duration::from_secs(24 * 60 * 60);

struct Recogniser<'h> {
    history: &'h History,
    /// An image that failed before the daemon started has none, and is due at once.
    retries: HashMap<EntryId, Retry>,
}

struct Retry {
    at: Instant,
    delay: Duration,
}

enum Next {
    Go,
    /// Until the history changes, or for this long.
    Wait(Option<Duration>),
}

pub(crate) fn run(history: &History) {
    yield_priority();
    let mut recogniser = Recogniser { history, retries: HashMap::new() };
    loop {
        let seen = history.signals.changed.count();
        if history.is_closing() {
            return;
        }
        let next = recogniser.step().unwrap_or_else(|error| {
            tracing::warn!("an image was not read: {error}");
            Next::Wait(None)
        });
        if let Next::Wait(time) = next {
            history.signals.changed.wait(seen, time);
        }
    }
}

impl Recogniser<'_> {
    fn step(&mut self) -> Result<Next> {
        let Some((id, delay)) = self.next_image()? else { return Ok(Next::Wait(None)) };
        if !delay.is_zero() {
            return Ok(Next::Wait(Some(delay)));
        }
        if !self.history.policy().config.recognise_text {
            return Ok(Next::Wait(None));
        }
        let Some(program) = tesseract::find() else { return Ok(Next::Wait(None)) };
        let Some(attempt) = self.history.strikes.begin(Task::Recognition, id) else {
            self.history.note_failed_recognition(id)?;
            return Ok(Next::Go);
        };
        let Some(image) = self.history.unread_image(id)? else { return Ok(Next::Wait(None)) };
        match self.read(&program, &image.content) {
            _ if self.history.is_closing() => {}
            Ok(text) => {
                self.retries.remove(&id);
                self.history.keep_recognised(&image, text)?;
            }
            Err(error) => {
                tracing::warn!("text recognition failed on entry {id}: {error}");
                self.schedule_retry(id);
                if tesseract::has_crashed(&error) {
                    attempt.end_in_crash();
                }
                self.history.note_failed_recognition(id)?;
            }
        }
        Ok(Next::Go)
    }

    /// The image whose turn is next, and the time until then.
    fn next_image(&self) -> Result<Option<(EntryId, Duration)>> {
        if let Some(id) = self.history.next_waiting_image()? {
            return Ok(Some((id, Duration::ZERO)));
        }
        let now = Instant::now();
        let due_at = |id| self.retries.get(&id).map_or(now, |retry| retry.at);
        let failed = self.history.failed_images()?.into_iter();
        let failed = failed.filter(|&id| !self.history.strikes.is_set_aside(Task::Recognition, id));
        Ok(failed.map(|id| (id, due_at(id).saturating_duration_since(now))).min_by_key(|&(_, delay)| delay))
    }

    fn schedule_retry(&mut self, id: EntryId) {
        let delay = self.retries.get(&id).map_or(FIRST_RETRY_DELAY, |retry| retry.delay * 4);
        let delay = delay.min(LONGEST_RETRY_DELAY);
        self.retries.insert(id, Retry { at: Instant::now() + delay, delay });
    }

    fn read(&self, program: &Path, content: &Content) -> io::Result<String> {
        let image = content.get(Format::Image).ok_or_else(|| io::Error::other("the entry is damaged"))?;
        let png = picture::for_recognition(image).map_err(io::Error::other)?;
        let deadline = Instant::now() + self.history.policy().config.recognition_timeout.duration();
        tesseract::read(program, png.into(), || Instant::now() < deadline && !self.history.is_closing())
    }
}
