//! How the daemon is doing.

use cliplog_desktop::{Backend, Session};
use cliplog_store::{Lens, Micros, Shelf};

use crate::model::{OwnerStatus, RuleKind, Status, Verification};
use crate::time::timestamp;
use crate::{Caller, Owner, Result, VERSION, recognition};

impl Caller {
    pub fn status(&self) -> Result<Status> {
        let (engine, view) = (&self.engine, self.view());
        engine.settle();
        let (snapshot, link, paused_until) =
            (engine.store.snapshot()?, engine.board.link(), engine.paused_until());
        let backend = link.as_ref().ok().map(|desktop| desktop.backend());
        let reason = match (
            link.and_then(|desktop| desktop.serial().map_err(|error| error.to_string())),
            paused_until,
        ) {
            (Err(why), _) => Some(format!("no desktop: {why}")),
            (_, Some(Micros::MAX)) => Some("paused until `cliplog resume`".into()),
            (_, Some(until)) => Some(format!("paused until {:.0}", timestamp(until))),
            _ => engine
                .recorder
                .failure
                .lock()
                .as_ref()
                .map(|error| error.message.trim_end_matches('.').to_lowercase()),
        };
        let mut notes = Vec::new();
        // GNOME is served through X11, and names its native applications no better.
        if backend == Some(Backend::Wayland)
            || engine.board.session().is_some_and(|session| session.wayland_display.is_some())
        {
            notes.push("Wayland does not name the source application, so ignored_apps and rules by application do not work.".into());
        }
        if view.settings.config.recognise_text && recognition::program().is_none() {
            notes.push(
                "Text in images is not searchable: install tesseract (on Debian, the package tesseract-ocr)."
                    .into(),
            );
        }
        let unseen = if view.is_guest() { snapshot.hidden_count()? } else { 0 };
        Ok(Status {
            version: VERSION.into(),
            recording: reason.is_none(),
            backend: backend.map_or("none", Backend::name).into(),
            entries: snapshot.entry_count()? - unseen,
            pinned: snapshot.pinned()?.iter().filter(|entry| view.shows(entry)).count(),
            variables: snapshot.definition_count(Shelf::Variables)?,
            actions: self.rules(RuleKind::Action).len(),
            triggers: self.rules(RuleKind::Trigger).len(),
            abbreviations: self.rules(RuleKind::Abbreviation).len(),
            reason,
            paused: paused_until.is_some(),
            skipped: engine.skipped.lock().clone(),
            notes,
        })
    }
}

impl Owner {
    pub fn full_status(&self) -> Result<OwnerStatus> {
        let (status, view, snapshot) = (self.status()?, self.view(), self.engine.store.snapshot()?);
        let recognition = match recognition::program() {
            _ if !view.settings.config.recognise_text => "off",
            Some(_) => "on",
            None => "missing",
        };
        Ok(OwnerStatus {
            status,
            pid: std::process::id(),
            index_pending: snapshot.unindexed_count(view.edition())?,
            hidden: snapshot.hidden_count()?,
            secrets: snapshot.definition_count(Shelf::Secrets)?,
            data_folder: self.engine.data_folder.clone(),
            recognition: recognition.into(),
            config_problem: self.engine.config.problem(),
            api: None,
        })
    }

    /// Lets a daemon that has no display use a client's.
    pub fn offer_session(&self, session: &Session) {
        self.engine.board.offer(session);
    }

    pub fn verify(&self) -> Result<Verification> {
        self.engine.settle();
        self.engine.store.sweep()?;
        let report = self.engine.store.verify()?;
        self.engine.chores.raise();
        Ok(Verification {
            sound: report.is_sound(),
            entries: report.entries,
            events: report.events,
            blobs: report.blobs,
            damaged_entries: report.damaged_entries.into_iter().collect(),
            damaged_others: report.damaged_others,
            mismatches: report.mismatches,
            damaged_segments: report.damaged_segments,
        })
    }

    /// Makes the projections again from the log. The index then follows in the background.
    pub fn reindex(&self) -> Result<()> {
        self.engine.change(|batch| Ok(batch.replay().and_then(|()| batch.drop_index())?))
    }
}
