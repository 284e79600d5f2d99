//! The Wayland clipboard, checked against the X server behind it.
//!
//! A compositor passes an X client's text on to Wayland, but drops the type that marks a password. It also
//! fetches from whoever owns the X selection at that moment, which may be a later copy than the one listed.

mod server;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use cliplog_formats::{Format, Offer, Platform, RawValue};
use parking_lot::Mutex;

use crate::wayland::{self, Wayland};
use crate::x11::Observer;
use crate::{Backend, Desktop, Error, Listener, Listing, Result, Serial, Session};
use server::Server;

/// How long the compositor may take to pass on an X client's copy, and how often to look.
const BRIDGE_TIMEOUT: Duration = Duration::from_millis(300);
const BRIDGE_POLL: Duration = Duration::from_millis(1);

struct CheckedWayland {
    wayland: Wayland,
    server: Server,
    latest: Mutex<Origin>,
}

/// What stood behind one state of the Wayland clipboard when it was first looked at.
#[derive(Clone, Copy, Default)]
struct Origin {
    wayland: Serial,
    /// The X client's copy that it may come from. `None` once it is known to be native.
    x11: Option<Serial>,
    is_marked: bool,
}

/// What the X server says of a state of the Wayland clipboard.
enum Finding {
    Open,
    Marked,
    /// Another X client's copy has come, which a read would get.
    Overtaken,
}

pub(crate) fn open_wayland(session: &Session, listener: Listener) -> Result<Arc<dyn Desktop>> {
    let wayland = wayland::open(session, listener)?;
    let server = Server::new(session.clone(), wayland.compositor_pid);
    Ok(Arc::new(CheckedWayland { wayland, server, latest: Mutex::default() }))
}

impl Desktop for CheckedWayland {
    fn backend(&self) -> Backend {
        Backend::Wayland
    }

    fn serial(&self) -> Result<Serial> {
        self.wayland.serial()
    }

    fn list(&self, deadline: Instant) -> Result<Listing> {
        let bridged_by = deadline.min(Instant::now() + BRIDGE_TIMEOUT);
        loop {
            let listing = self.wayland.list(deadline)?;
            if listing.marked || listing.types.is_empty() {
                return Ok(listing);
            }
            let Some(observer) = self.server.observer(listing.serial) else { return Ok(listing) };
            match self.check(&observer, listing.serial, deadline) {
                Ok(Finding::Open) => return Ok(listing),
                Ok(Finding::Overtaken) if Instant::now() < bridged_by => std::thread::sleep(BRIDGE_POLL),
                // A copy that is never passed on, for want of the focus, has no listing to judge it by.
                Ok(Finding::Marked | Finding::Overtaken) => return Ok(Listing { marked: true, ..listing }),
                Err(Error::Changed) if Instant::now() < deadline => {}
                Err(error) => return Err(error),
            }
        }
    }

    fn read(&self, serial: Serial, name: &str, deadline: Instant) -> Result<Bytes> {
        let Some(observer) = self.server.observer(serial) else {
            return self.wayland.read(serial, name, deadline);
        };
        let origin = self.origin(&observer, serial, deadline)?;
        let bytes = self.wayland.read(serial, name, deadline)?;
        if self.is_overtaken(&observer, origin)? { Err(Error::Changed) } else { Ok(bytes) }
    }

    fn write(&self, offers: Vec<Offer>, replacing: Option<Serial>) -> Result<Serial> {
        self.write_with(offers, Vec::new(), replacing)
    }

    fn write_with(
        &self,
        offers: Vec<Offer>,
        app_formats: Vec<RawValue>,
        replacing: Option<Serial>,
    ) -> Result<Serial> {
        self.wayland.write_with(offers, app_formats, replacing)
    }

    fn is_owner_private(&self) -> bool {
        let observer = self.wayland.serial().ok().and_then(|serial| self.server.observer(serial));
        observer.is_some_and(|observer| observer.desktop().is_owner_private())
    }

    fn names_applications(&self) -> bool {
        self.wayland.names_applications()
    }

    fn problem(&self) -> Option<String> {
        // Trying to reach it brings the failure up to date.
        self.server.observer(self.wayland.serial().ok()?);
        let why = self.server.failure()?;
        Some(format!(
            "A password from an X11 application may be recorded, as Xwayland cannot be asked: {why}"
        ))
    }
}

impl CheckedWayland {
    fn check(&self, observer: &Observer, wayland: Serial, deadline: Instant) -> Result<Finding> {
        let origin = self.origin(observer, wayland, deadline)?;
        if origin.is_marked {
            return Ok(Finding::Marked);
        }
        Ok(if self.is_overtaken(observer, origin)? { Finding::Overtaken } else { Finding::Open })
    }

    /// The first answer for a state stands, so that all who list it and read it agree.
    fn origin(&self, observer: &Observer, wayland: Serial, deadline: Instant) -> Result<Origin> {
        if self.latest.lock().wayland < wayland {
            let x11 = observer.x_client_copy()?;
            let is_marked = x11.map_or(Ok(false), |x11| self.is_marked(observer, wayland, x11, deadline))?;
            let mut latest = self.latest.lock();
            if latest.wayland < wayland {
                *latest = Origin { wayland, x11, is_marked };
            }
        }
        let latest = *self.latest.lock();
        if latest.wayland == wayland { Ok(latest) } else { Err(Error::Changed) }
    }

    fn is_overtaken(&self, observer: &Observer, origin: Origin) -> Result<bool> {
        if origin.x11.is_none() {
            return Ok(false);
        }
        let now = observer.x_client_copy()?;
        if now.is_some() {
            return Ok(now != origin.x11);
        }
        // The compositor takes the X selection a moment after a native copy.
        if self.wayland.serial()? != origin.wayland {
            return Err(Error::Changed);
        }
        let mut latest = self.latest.lock();
        if latest.wayland == origin.wayland {
            latest.x11 = None;
        }
        Ok(false)
    }

    /// A marked X owner counts, unless the Wayland clipboard is seen to hold another text.
    fn is_marked(
        &self,
        observer: &Observer,
        wayland: Serial,
        x11: Serial,
        deadline: Instant,
    ) -> Result<bool> {
        let on_x11 = observer.list(x11, deadline)?;
        if !on_x11.marked {
            return Ok(false);
        }
        let on_wayland = self.wayland.list(deadline)?;
        let x11_text = text_of(observer.desktop(), &on_x11, deadline);
        // A bridge that fails gives nothing, which must not pass for another text.
        let wayland_text =
            text_of(&self.wayland, &on_wayland, deadline).ok().filter(|text| *text != Some(Vec::new()));
        // What has replaced it may be another clipboard manager's offer of the same password.
        if self.wayland.serial()? != wayland {
            return Ok(true);
        }
        if observer.x_client_copy()? != Some(x11) {
            return Err(Error::Changed);
        }
        let texts_differ = matches!((x11_text, wayland_text), (Ok(one), Some(other)) if one != other);
        Ok(!texts_differ)
    }
}

/// Without its spaces and line ends, which a bridge may change. `None` where no text is offered.
fn text_of(desktop: &dyn Desktop, listing: &Listing, deadline: Instant) -> Result<Option<Vec<u8>>> {
    let Some(source) = Platform::Linux.sources(&listing.types, Format::Text).next() else { return Ok(None) };
    let bytes = desktop.read(listing.serial, source.name, deadline)?;
    Ok(Some(bytes.into_iter().filter(|byte| !byte.is_ascii_whitespace()).collect()))
}
