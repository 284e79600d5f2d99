//! Desktop notifications on Linux.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};

use zbus::Variant;

use crate::{Error, Result, Session};

/// Shows one line on the desktop, in place of the one before. It can block for seconds.
pub fn notify(session: &Session, line: &str) -> Result<()> {
    static LAST_ID: AtomicU32 = AtomicU32::new(0);
    const SERVICE: Option<&str> = Some("org.freedesktop.Notifications");
    let show = async {
        let actions = Vec::<&str>::new();
        let hints = HashMap::<&str, Variant>::new();
        // The line goes in the summary, since a body is read as markup.
        let call = ("cliplog", LAST_ID.load(Ordering::Relaxed), "edit-paste", line, "", actions, hints, -1);
        let reply = session
            .bus()
            .await?
            .call_method(SERVICE, "/org/freedesktop/Notifications", SERVICE, "Notify", &call)
            .await?;
        reply.body().deserialize().map(|id| LAST_ID.store(id, Ordering::Relaxed))
    };
    zbus::block_on(show).map_err(|error| Error::Unavailable(error.to_string()))
}
