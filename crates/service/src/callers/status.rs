//! How the daemon is doing, and the owner's controls over it.

use cliplog_desktop::{Desktop, Session};
use cliplog_protocol::model::{Access, Check, OwnerStatus, Status, Verification};
use cliplog_protocol::time::{Micros, Span, local_text, timestamp};
use cliplog_protocol::{Result, VERSION};
use cliplog_store::disk::DATABASE_FILE;

use super::caller::{Caller, Owner};
use crate::embedding::Installed;
use crate::retry::until_uninterrupted;
use crate::settings::keys;
use crate::workers::tesseract;

const NO_APPLICATIONS: &str = "This Wayland desktop does not name the source application, so ignored_apps and \
    rules by application do not work.";
const NO_RECOGNITION: &str =
    "Text in images is not searchable: install tesseract (on Debian, the package tesseract-ocr).";

const NO_KEY: &str = "The master key's file is gone, so this history cannot be opened after a stop. Put the \
    file back, or run `cliplog export --secrets` now.";

impl Caller {
    pub fn status(&self) -> Result<Status> {
        self.parts.catch_up();
        let counts = self.read_with_view(|view| self.history().counts(view))?;
        let desktop = self.clipboard().connection.desktop().ok();
        let reason = self.why_not_recording();
        Ok(Status {
            version: VERSION.into(),
            recording: reason.is_none(),
            backend: desktop.as_ref().map_or("none", |desktop| desktop.backend().name()).into(),
            entries: counts.entries,
            pinned: counts.pinned,
            variables: counts.variables,
            actions: counts.actions,
            triggers: counts.triggers,
            abbreviations: counts.abbreviations,
            reason,
            paused: self.history().paused_until().is_some(),
            skipped: self.history().skipped(),
            notes: self.notes(desktop.as_deref()),
        })
    }

    fn why_not_recording(&self) -> Option<String> {
        if let Some(worker) = self.parts.failed_workers.lock().first() {
            return Some(format!("the {worker} has failed, and starts again"));
        }
        if self.parts.folders.as_ref().is_some_and(|folders| !folders.data.join(DATABASE_FILE).exists()) {
            return Some("the history's files were deleted; `cliplog export` can still save it".into());
        }
        let desktop = self.clipboard().connection.desktop();
        if let Some(refusal) = desktop.as_ref().ok().and_then(|desktop| desktop.refusal()) {
            return Some(refusal);
        }
        if let Err(why) = desktop.and_then(|desktop| desktop.serial().map_err(|error| error.to_string())) {
            return Some(format!("no desktop: {why}"));
        }
        match self.history().paused_until() {
            Some(Micros::MAX) => Some("paused until `cliplog resume`".into()),
            Some(until) => Some(format!("paused until {}", local_text(until))),
            None => self.history().recording_failure(),
        }
    }

    fn notes(&self, desktop: Option<&dyn Desktop>) -> Vec<String> {
        let mut notes = Vec::new();
        if desktop.is_some_and(|desktop| !desktop.names_applications()) {
            notes.push(NO_APPLICATIONS.into());
        }
        notes.extend(desktop.and_then(Desktop::problem));
        if self.history().policy().config.recognise_text && tesseract::find().is_none() {
            notes.push(NO_RECOGNITION.into());
        }
        notes
    }
}

fn jump_note(size: Micros) -> String {
    let minutes = size.unsigned_abs().div_ceil(60_000_000);
    let amount = match minutes {
        ..120 => format!("{minutes} min"),
        120..2880 => format!("{} hours", minutes / 60),
        _ => format!("{} days", minutes / 1440),
    };
    let way = if size > 0 { "ahead" } else { "back" };
    format!("The clock went {amount} {way} unwatched, which counts toward no entry's age.")
}

impl Owner {
    pub fn full_status(&self) -> Result<OwnerStatus> {
        until_uninterrupted(|| self.gather_status())
    }

    fn gather_status(&self) -> Result<OwnerStatus> {
        let mut status = self.status()?;
        let history = self.history();
        let (limits, notes) = history.limits_and_notes()?;
        status.notes.extend(notes);
        if self.parts.folders.as_ref().is_some_and(keys::is_missing) {
            status.notes.push(NO_KEY.into());
        }
        status.notes.extend(history.clock_jump().map(jump_note));
        let recognition = match tesseract::find() {
            _ if !history.policy().config.recognise_text => "off",
            Some(_) => "on",
            None => "missing",
        };
        let embedding_pending = match self.parts.model.installed() {
            Installed::None => 0,
            Installed::Unusable(_) => history.unembedded_count(None)?,
            Installed::Usable(edition) => history.unembedded_count(Some(edition))?,
        };
        Ok(OwnerStatus {
            model: self.parts.model.status(),
            embedding_pending,
            status,
            pid: std::process::id(),
            index_pending: history.unindexed_count()?,
            paused_until: history.paused_until().filter(|&until| until < Micros::MAX).map(timestamp),
            hidden: history.hidden_count()?,
            secrets: history.secret_count()?,
            data_folder: self.parts.folders.as_ref().map(|folders| folders.data.clone()),
            recognition: recognition.into(),
            recognition_pending: history.waiting_image_count()?,
            recognition_failed: history.failed_images()?.len(),
            set_aside: history.set_aside()?,
            limits,
            withheld: history.withheld(),
            config_problem: history.config_problem(),
            api: None,
            sync: self.sync_status()?,
        })
    }

    /// Lets a daemon that has no display use a client's.
    pub fn offer_session(&self, session: &Session) {
        self.clipboard().connection.offer(session);
    }

    pub fn pause(&self, span: Option<Span>) -> Result<()> {
        self.parts.catch_up();
        let until = span.map_or(Micros::MAX, |span| self.history().now().saturating_add(span.micros()));
        self.history().pause_until(Some(until))
    }

    pub fn resume(&self) -> Result<()> {
        // A copy made during the pause must be passed over before it ends.
        self.parts.catch_up();
        self.history().pause_until(None)
    }

    /// The keyed listener's settings, where it has ever been enabled.
    pub fn access(&self) -> Option<Access> {
        self.history().policy().preferences.access.clone()
    }

    pub fn set_access(&self, access: Access) -> Result<()> {
        self.history().set_access(access)
    }

    pub fn verify(&self) -> Result<Verification> {
        self.parts.catch_up();
        self.history().verify()
    }

    /// Tries each format on the desktop's clipboard, and then puts back what that held.
    pub fn self_test(&self) -> Result<Vec<Check>> {
        self.clipboard().self_test()
    }

    /// Makes the projections again from the log. The index then follows in the background.
    pub fn reindex(&self) -> Result<()> {
        self.history().reindex()
    }
}
