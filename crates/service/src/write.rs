//! Putting things on the clipboard.

use std::time::{Duration, Instant};

use cliplog_formats::{Content, Format, REPRESENTATION_LIMIT};
use cliplog_store::EntryId;

use crate::engine::Engine;
use crate::journal::Note;
use crate::live::READ_PATIENCE;
use crate::model::{RuleKind, Writing, Written};
use crate::recorder::{Author, Copy, Fate, Ticket};
use crate::rules::{Effects, Scope};
use crate::{Caller, Error, Owner, Reason, Result};

const GUEST_TEXT_LIMIT: usize = 1 << 20;
const GUEST_IMAGE_LIMIT: usize = 5 << 20;
const PREVIOUS_LIMIT: usize = 512 << 10;
const PREVIOUS_PATIENCE: Duration = Duration::from_millis(500);
const DISK_PATIENCE: Duration = Duration::from_secs(60);

impl Caller {
    pub(crate) fn author(&self) -> Author {
        if self.is_guest() { Author::Guest } else { Author::Owner }
    }

    /// Returns once the clipboard is owned and the event is durable.
    pub fn write(&self, writing: Writing) -> Result<Written> {
        let (copy, mut written) = self.prepare(writing)?;
        self.engine.settle();
        let ticket = match copy {
            Some(copy) => self.engine.place(copy, None)?,
            None => self.engine.clear(None)?,
        };
        if written.cleared {
            drop(self.engine.change(|batch| Note::Cleared { client: self.guest.clone() }.log(batch)));
        }
        self.tell_owner(if written.cleared { "cleared the clipboard" } else { "wrote to the clipboard" });
        self.await_recording(&ticket, &mut written);
        Ok(written)
    }

    /// As [`Self::write`], and says what the clipboard held, so that it can be undone.
    pub fn replace(&self, writing: Writing) -> Result<Written> {
        let (mut previous_content, mut previous_entry_id) = (None, None);
        if let Ok(look) = self.look(PREVIOUS_PATIENCE)
            && let Ok(seen) = look.seen()
        {
            let text = seen
                .content
                .get(Format::Text)
                .filter(|_| !seen.is_masked)
                .and_then(|text| text.decode().ok());
            previous_content =
                text.filter(|text| (1..=PREVIOUS_LIMIT).contains(&text.len())).map(String::from);
            previous_entry_id = look.entry;
        }
        let written = self.write(writing)?;
        if previous_content.is_some() {
            self.note_read("the clipboard", Vec::from_iter(previous_entry_id));
        }
        Ok(Written { previous_content, previous_entry_id, ..written })
    }

    pub(crate) fn tell_owner(&self, deed: &str) {
        if let Some(client) = self.guest.as_ref().filter(|_| self.engine.settings().config.notifications)
            && let Some(session) = self.engine.board.session()
        {
            self.engine.notifier.show(session, format!("{client} {deed}"));
        }
    }

    pub(crate) fn check_value(&self, argument: &str, format: Format, size: usize) -> Result<()> {
        let limit = match format {
            _ if !self.is_guest() => REPRESENTATION_LIMIT,
            Format::Image => GUEST_IMAGE_LIMIT,
            _ => GUEST_TEXT_LIMIT,
        };
        match size {
            0 => Err(Error::invalid(argument, "it is empty")),
            _ if size > limit => {
                Err(Error::too_large(format, size, limit, "Write less, or save it to a file."))
            }
            _ => Ok(()),
        }
    }

    fn prepare(&self, writing: Writing) -> Result<(Option<Copy>, Written)> {
        let copy =
            |content, entry, effects| Copy { content, entry, app: None, author: self.author(), effects };
        let (copy, format, byte_size) = match writing {
            Writing::Clear => return Ok((None, Written { cleared: true, ..Written::default() })),
            Writing::Value(format, bytes) => {
                let size = bytes.len();
                self.check_value("content", format, size)?;
                let content = Content::from_value(format, bytes).map_err(|error| match error {
                    cliplog_formats::Error::TooManyPixels(_) => Error::of_format(format, size, error),
                    _ => Error::invalid("content", error),
                })?;
                let effects = self.engine.judge(
                    &content,
                    None,
                    if self.is_guest() { Scope::Privacy } else { Scope::All },
                );
                (copy(content, None, effects), format, size)
            }
            Writing::Entry(id) => {
                let (view, snapshot) = (self.view(), self.engine.store.snapshot()?);
                let entry = view.entry(&snapshot, id)?;
                let seen = view.present(&snapshot, &entry)?;
                let richest =
                    seen.content.iter().next_back().map(|value| (value.format(), value.bytes.len()));
                let (format, size) = richest.unwrap_or((Format::Text, 0));
                (copy(snapshot.content(&entry.parts)?, Some(id), Effects::default()), format, size)
            }
            Writing::Texts(ids) => {
                let (view, snapshot) = (self.view(), self.engine.store.snapshot()?);
                let (mut texts, mut effects) = (Vec::new(), Effects::default());
                for id in ids {
                    let entry = view.entry(&snapshot, id)?;
                    texts.push(view.present_text(&snapshot, &entry)?.text().into_owned());
                    effects.hide |= entry.hidden;
                }
                let content = Content::from_text(texts.join("\n"));
                let size = content.size();
                self.check_value("text", Format::Text, size)?;
                (copy(content, None, effects), Format::Text, size)
            }
        };
        Ok((Some(copy), Written { format: Some(format), byte_size, ..Written::default() }))
    }

    fn await_recording(&self, ticket: &Ticket, written: &mut Written) {
        let is_shown =
            |id: &EntryId| self.engine.store.snapshot().is_ok_and(|all| self.view().entry(&all, *id).is_ok());
        match ticket.wait(Instant::now() + DISK_PATIENCE) {
            Some(Fate::Entry(id)) => written.entry_id = Some(id).filter(is_shown),
            Some(Fate::Failed(error)) => written.warning = Some(format!("It is not in the history. {error}")),
            None => written.warning = Some("It is not in the history yet: the disk is slow.".into()),
            Some(_) => {}
        }
    }
}

impl Engine {
    pub fn write_concealed(&self, content: Content) -> Result<()> {
        let effects = Effects { forget: true, ..Effects::default() };
        self.settle();
        self.place(Copy { content, entry: None, app: None, author: Author::Owner, effects }, None).map(drop)
    }
}

impl Owner {
    /// Runs an action on an entry, or else on the clipboard, and puts the result on the clipboard.
    pub fn run_action(&self, name: &str, entry: Option<EntryId>) -> Result<Written> {
        self.rule(RuleKind::Action, name)?;
        let (content, entry, is_hidden) = match entry {
            Some(id) => {
                let snapshot = self.engine.store.snapshot()?;
                let entry = self.view().entry(&snapshot, id)?;
                (snapshot.content(&entry.parts)?, Some(id), entry.hidden)
            }
            None => {
                let look = self.look(READ_PATIENCE)?;
                (look.content()?, look.entry, look.is_hidden(false)?)
            }
        };
        if content.size() == 0 {
            return Err(Error::no_format(None, "the clipboard holds none"));
        }
        let mut effects = self.engine.judge(&content, None, Scope::Privacy);
        // What was hidden or not kept stays so when it has been changed.
        effects.hide |= is_hidden;
        effects.forget |= entry.is_none() && self.engine.fingerprints.knows(&content);
        self.engine.book().run(name, true, &content, &*self.engine, &mut effects);
        if let Some(problem) = effects.failures.pop() {
            let message = format!("The {problem}.");
            let note = Note::RuleFailed { problem, entry: entry.unwrap_or_default() };
            self.engine.change(|batch| note.log(batch))?;
            return Err(Error::new(Reason::InvalidArguments, message, "The clipboard is as it was."));
        }
        let ticket =
            self.engine.place(Copy { content, entry, app: None, author: Author::Owner, effects }, None)?;
        let mut written = Written::default();
        self.await_recording(&ticket, &mut written);
        Ok(written)
    }
}
