//! Pasting, one paste after the other, on a thread that may wait for keys and the focus.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use cliplog_chooser::Link;
use cliplog_formats::Format;
use cliplog_protocol::model::WindowConfig;
use cliplog_protocol::{Folders, call};

use crate::control::{Caller, Reply};
use crate::signal::{Signal, Signals};
use crate::system::{Pasting, Target};

/// The application reads the clipboard only after the key, so the next paste must leave it alone so long.
const READING_TIME: Duration = Duration::from_millis(150);

pub enum Job {
    /// The choice is on the clipboard already.
    Paste(Target),
    /// A hotkey has no caller.
    Next { target: Target, caller: Option<Caller> },
}

pub struct Paster(mpsc::Sender<(Job, WindowConfig)>);

struct Worker {
    link: Link,
    signals: Signals,
    has_told_why_not: bool,
}

impl Paster {
    pub fn start(folders: &Folders, signals: Signals) -> Self {
        let (sender, jobs) = mpsc::channel();
        let link = Link::new(folders.clone());
        let mut worker = Worker { link, signals, has_told_why_not: false };
        thread::spawn(move || {
            for (job, config) in jobs {
                worker.take(job, &config);
                thread::sleep(READING_TIME);
            }
        });
        Self(sender)
    }

    pub fn ask(&self, job: Job, config: &WindowConfig) {
        drop(self.0.send((job, config.clone())));
    }
}

impl Worker {
    fn take(&mut self, job: Job, config: &WindowConfig) {
        let failure = match &job {
            Job::Paste(target) => self.paste(target, config, false).err(),
            Job::Next { target, .. } => self.paste_next(target, config).err(),
        };
        // A key binding shows no command's output.
        if let Some(failure) = &failure {
            self.signals.send(Signal::Tell(failure.clone()));
        }
        self.signals.send(Signal::Changed);
        if let Job::Next { caller: Some(caller), .. } = job {
            caller.answer(Reply { failure, ..Reply::default() });
        }
    }

    fn paste_next(&mut self, target: &Target, config: &WindowConfig) -> Result<(), String> {
        self.link.call(call::CopyNext).map_err(|problem| problem.to_string())?;
        self.paste(target, config, true)
    }

    fn paste(&mut self, target: &Target, config: &WindowConfig, follows_hotkey: bool) -> Result<(), String> {
        if !config.paste {
            return Ok(());
        }
        if let Some(why) = target.why_no_paste() {
            if self.has_told_why_not {
                return Ok(());
            }
            self.has_told_why_not = true;
            return Err(format!("Copied. {why}"));
        }
        let text = &mut || Some(self.link.call(call::Read(Some(Format::Text))).ok()?.bytes.into());
        let pasted = target.paste(Pasting { terminals: &config.terminals, text, follows_hotkey });
        pasted.map_err(|error| format!("Copied, but not pasted: {error:#}. Paste it yourself."))
    }
}
