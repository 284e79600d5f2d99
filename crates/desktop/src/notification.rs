use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};

use zbus::Variant;

use crate::{Error, Result, Session};

/// Shows one line on the desktop, in place of the one before. It can block for seconds.
pub fn notify(session: &Session, line: &str) -> Result<()> {
    static SHOWN: AtomicU32 = AtomicU32::new(0);
    const SERVICE: Option<&str> = Some("org.freedesktop.Notifications");
    let show = async {
        // The line goes in the summary, since a body is read as markup.
        let (actions, hints) = (Vec::<&str>::new(), HashMap::<&str, Variant>::new());
        let call = ("cliplog", SHOWN.load(Ordering::Relaxed), "edit-paste", line, "", actions, hints, -1);
        let reply = session
            .bus()
            .await?
            .call_method(SERVICE, "/org/freedesktop/Notifications", SERVICE, "Notify", &call)
            .await?;
        reply.body().deserialize().map(|id| SHOWN.store(id, Ordering::Relaxed))
    };
    zbus::block_on(show).map_err(|error| Error::Unavailable(error.to_string()))
}
