//! What a caller is told when something cannot be done. No message quotes copied content.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cliplog_formats::Format;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const DISK_FULL: &str = "diskFull";
const INTERRUPTED: &str = "interrupted";

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    FormatUnavailable,
    ContentTooLarge,
    RepresentationChanged,
    ClipboardUnavailable,
    InspectUnreadable,
    ContentWithheld,
    NotFound,
    InvalidArguments,
    NotAllowed,
    Busy,
    StorageFailed,
}

#[derive(Debug, Clone, Serialize, Deserialize, thiserror::Error)]
#[error("{message} {hint}")]
pub struct Error {
    pub reason: Reason,
    pub message: Box<str>,
    /// What to do next.
    pub hint: Box<str>,
    pub details: Box<Map<String, Value>>,
}

impl Error {
    pub fn new(reason: Reason, message: impl Into<Box<str>>, hint: impl Into<Box<str>>) -> Self {
        Self { reason, message: message.into(), hint: hint.into(), details: Box::default() }
    }

    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.details.insert(name.to_owned(), json!(value));
        self
    }

    pub fn with_hint(self, hint: &str) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn invalid(argument: &str, problem: impl std::fmt::Display) -> Self {
        let problem = problem.to_string();
        let subject = if argument.is_empty() { "arguments".to_owned() } else { format!("`{argument}`") };
        Self::new(
            Reason::InvalidArguments,
            format!("Invalid {subject}: {problem}."),
            "Correct it and try again.",
        )
        .with("issues", json!([{"path": argument, "message": problem}]))
    }

    pub fn too_large(format: Format, bytes: usize, limit: usize, hint: &str) -> Self {
        let message = format!("The {format} value has {bytes} bytes, over the limit of {limit}.");
        Self::new(Reason::ContentTooLarge, message, hint)
            .with("bytes", bytes)
            .with("limit", limit)
            .with("format", format)
    }

    pub fn unavailable(why: impl std::fmt::Display) -> Self {
        let hint = "Run `cliplog doctor` in the desktop session to see what is missing.";
        Self::new(Reason::ClipboardUnavailable, format!("The clipboard cannot be reached: {why}."), hint)
            .with("platform", std::env::consts::OS)
    }

    pub fn no_entry(id: u64) -> Self {
        Self::new(Reason::NotFound, format!("There is no entry {id}."), "Search the history for its id.")
    }

    pub fn no_name(what: &str) -> Self {
        let hint = format!("List the {what}s to see their names.");
        Self::new(Reason::NotFound, format!("There is no such {what}."), hint)
    }

    pub fn withheld() -> Self {
        let message = "The clipboard holds something private, such as a password.";
        Self::new(Reason::ContentWithheld, message, "Do not retry until something else has been copied.")
    }

    pub fn not_allowed(message: &str) -> Self {
        Self::new(Reason::NotAllowed, message, "Only the owner can do that, with the `cliplog` command.")
    }

    pub fn no_format(format: Option<Format>, why: &str) -> Self {
        let name = format.map_or("auto", Format::name);
        let message = format!("No {} can be read: {why}.", format.map_or("content", Format::name));
        let hint = "Inspect the clipboard for its formats, or copy something first.";
        Self::new(Reason::FormatUnavailable, message, hint).with("requestedFormat", name)
    }

    pub fn of_format(format: Format, bytes: usize, error: cliplog_formats::Error) -> Self {
        match error {
            cliplog_formats::Error::TooManyPixels(pixels) => {
                Self::new(Reason::ContentTooLarge, sentence(error), "Copy a smaller image.")
                    .with("bytes", bytes)
                    .with("pixels", pixels)
                    .with("limit", cliplog_formats::picture::PIXEL_LIMIT)
                    .with("format", format)
            }
            _ => Self::no_format(Some(format), &error.to_string()),
        }
    }

    pub fn storage(problem: impl std::fmt::Display) -> Self {
        Self::new(Reason::StorageFailed, sentence(problem), "Run `cliplog doctor` for more.")
    }

    pub fn damaged(problem: impl std::fmt::Display) -> Self {
        Self::storage(problem).with_hint(
            "To save all that can be read, run `cliplog stop`, then `cliplog rescue --output FILE`. Where \
             single entries are damaged, `cliplog verify` names them.",
        )
    }

    pub fn disk_full() -> Self {
        let hint = "Free some space, or forget large entries; recording then resumes.";
        Self::new(Reason::StorageFailed, "The disk is full.", hint).with(DISK_FULL, true)
    }

    /// A write that fails, as on a full disk, also ends the reads that are under way.
    pub fn interrupted() -> Self {
        Self::new(Reason::StorageFailed, "A write to the disk failed meanwhile.", "Try again.")
            .with(INTERRUPTED, true)
    }

    pub fn is_interrupted(&self) -> bool {
        self.details.contains_key(INTERRUPTED)
    }

    pub fn is_disk_full(&self) -> bool {
        self.details.contains_key(DISK_FULL)
    }
}

/// Makes an error of a panic, which a damaged page of the database can cause in any read.
pub fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let failed = |_| Err(Error::damaged("the daemon met a fault, which a damaged history can cause"));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(failed)
}

fn sentence(clause: impl std::fmt::Display) -> String {
    let mut text = format!("{clause}.");
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}
