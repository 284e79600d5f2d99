//! Having the text in each new image read, newest first.

use std::time::Instant;

use cliplog_formats::{Format, picture};
use cliplog_protocol::{Error, Result};

use super::priority::yield_priority;
use super::tesseract;
use crate::history::History;

pub(crate) fn run(history: &History) {
    yield_priority();
    loop {
        let seen = history.signals.changed.count();
        if history.is_closing() {
            return;
        }
        let has_read =
            read_one(history).inspect_err(|error| tracing::warn!("an image was not read: {error}"));
        if !has_read.unwrap_or(false) {
            history.signals.changed.wait(seen, None);
        }
    }
}

/// Says whether there was an image to read.
fn read_one(history: &History) -> Result<bool> {
    if !history.has_unread_image()? {
        return Ok(false);
    }
    let config = history.policy().config.clone();
    let Some(program) = config.recognise_text.then(tesseract::find).flatten() else { return Ok(false) };
    let Some(image) = history.unread_image()? else { return Ok(false) };
    // An image that cannot be read gets an empty text, so that it is not tried for ever.
    let mut text = String::new();
    if let Some(Ok(png)) = image.content.get(Format::Image).map(picture::for_recognition) {
        let deadline = Instant::now() + config.recognition_timeout.duration();
        let has_time = || Instant::now() < deadline && !history.is_closing();
        text = tesseract::read(&program, png.into(), has_time)
            .map_err(|error| Error::storage(format_args!("tesseract failed: {error}")))?;
    }
    if history.is_closing() {
        return Ok(false);
    }
    history.keep_recognised(image, text)?;
    Ok(true)
}
