//! What the desktop's notifications say of a guest's changes. None of them has room for content.

use cliplog_protocol::model::RuleKind;

use super::caller::Caller;

pub(super) enum Change {
    Wrote,
    EditedClipboard,
    Cleared,
    SetRule(RuleKind),
    RemovedRule,
}

impl Caller {
    pub(super) fn tell_owner(&self, change: Change) {
        let Some(client) = self.client() else { return };
        if !self.history().policy().config.notifications {
            return;
        }
        let line = match change {
            Change::Wrote => format!("{client} wrote to the clipboard"),
            Change::EditedClipboard => format!("{client} changed the text on the clipboard"),
            Change::Cleared => format!("{client} cleared the clipboard"),
            Change::SetRule(kind) => format!("{client} set a rule; see `cliplog {} list`", kind.name()),
            Change::RemovedRule => format!("{client} removed a rule; see `cliplog log`"),
        };
        self.clipboard().connection.notify(line);
    }
}
