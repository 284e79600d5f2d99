//! Reading the clipboard.

use cliplog_formats::Format;
use cliplog_protocol::model::{Inspection, Value};
use cliplog_protocol::{Reason, Result};

use super::caller::Caller;
use crate::clipboard::{AutoFormat, Look, READ_TIMEOUT, value_changed};
use crate::policy::View;

impl Caller {
    /// The richest format that can be read, where none is asked for.
    /// With `expected`, it fails unless the value has that representation id.
    pub fn read(&self, format: Option<Format>, expected: Option<&str>) -> Result<Value> {
        self.read_live(format, expected, true)
    }

    /// As [`Self::read`], for a caller that cannot reach the history: no hint points there.
    pub fn read_live_only(&self, format: Option<Format>, expected: Option<&str>) -> Result<Value> {
        self.read_live(format, expected, false)
    }

    pub fn inspect(&self) -> Result<Inspection> {
        self.with_view(|view| Ok(self.clipboard().look(view, READ_TIMEOUT)?.inspect()))
    }

    fn read_live(&self, format: Option<Format>, expected: Option<&str>, has_history: bool) -> Result<Value> {
        self.with_view(|view| {
            let mut look = self.clipboard().look(view, READ_TIMEOUT)?;
            let auto = if has_history { AutoFormat::AsRecorded } else { AutoFormat::Richest };
            let value = match expected {
                None => look.value(format, auto)?,
                Some(id) => match value_with_id(view, &mut look, format, id)? {
                    Some(value) => value,
                    None if has_history && self.find_representation(view, id).is_ok() => {
                        let hint = "Pass fromHistory: true with the same representationId to go on with the old value.";
                        return Err(value_changed().with_hint(hint));
                    }
                    None => return Err(value_changed()),
                },
            };
            self.note_read("the clipboard", look.entry());
            Ok(value)
        })
    }
}

/// `None` where the clipboard no longer holds it.
fn value_with_id(view: &View, look: &mut Look, format: Option<Format>, id: &str) -> Result<Option<Value>> {
    let format = format.or_else(|| view.format_with_id(&look.seen().ok()?, id));
    match look.value(format, AutoFormat::Richest) {
        Ok(value) => Ok(Some(value).filter(|value| value.representation_id == id)),
        Err(error) if matches!(error.reason, Reason::FormatUnavailable | Reason::RepresentationChanged) => {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}
