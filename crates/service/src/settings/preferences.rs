//! Settings that commands change. The history keeps them sealed, as one of them is a key.

use cliplog_protocol::model::Access;
use cliplog_protocol::time::Micros;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Preferences {
    /// `Micros::MAX` for a pause with no end.
    pub paused_until: Option<Micros>,
    /// The keyed listener's settings, where it has ever been enabled.
    pub access: Option<Access>,
}

impl Preferences {
    /// When the pause ends, where there is one at `now`.
    pub fn pause_at(&self, now: Micros) -> Option<Micros> {
        self.paused_until.filter(|&until| until > now)
    }
}
