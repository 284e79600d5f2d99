//! The macOS pasteboard. All its logic is written against [`Calls`], and so is tested on every system.

mod items;

#[cfg(target_os = "macos")]
pub(crate) mod native;

use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use bytes::Bytes;
use cliplog_formats::{Platform, RawValue};
use items::FILE_URL;
use parking_lot::{Mutex, MutexGuard};

use crate::counted::{Count, Counted, System};
use crate::{Backend, Desktop, Error, Event, Listener, Listing, Result, Serial};

const WATCH_INTERVAL: Duration = Duration::from_millis(100);
const WRITE_TIMEOUT: Duration = Duration::from_secs(2);
/// Universal Clipboard lists it beside the types of another device's copy.
pub const REMOTE: &str = "com.apple.is-remote-clipboard";
const NOT_ALLOWED: &str = "macOS does not let cliplog read the clipboard without asking. In System Settings, \
    under Privacy & Security, Paste from Other Apps, choose Allow for cliplog, or for the terminal or \
    assistant that started it";

/// The calls into macOS. All but the first three are made one at a time.
pub trait Calls: Send + Sync + 'static {
    /// It rises as an application clears the pasteboard, and not as that adds a type.
    fn change_count(&self) -> isize;

    fn access(&self) -> Access;

    /// The windows on the screen, the foremost first.
    fn windows(&self) -> Vec<Window>;

    fn bundle_id(&self, pid: i32) -> Option<String>;

    /// The union over all items.
    fn types(&self) -> Vec<String>;

    /// It blocks while the owner or another device provides the value, and while macOS asks the user.
    fn bytes(&self, name: &str) -> Result<Bytes>;

    /// One for each item that has one. It blocks as [`Self::bytes`] does.
    fn file_urls(&self) -> Vec<String>;

    /// The URL with the path of the file that a reference stands for.
    fn resolve(&self, reference: &str) -> Option<String>;

    /// Returns the new change count.
    fn write(&self, items: Vec<Vec<RawValue>>, stays_on_this_mac: bool) -> Result<isize>;
}

/// The user's setting for this program, from macOS 15.4 on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// A read may raise one alert. That lists the program in System Settings, and makes it [`Self::Ask`].
    Default,
    Ask,
    Allow,
    Deny,
}

#[derive(Clone)]
pub struct Window {
    pub pid: i32,
    /// Its application's name, in the user's language.
    pub app: Option<String>,
    /// The Dock, the menu bar and panels float above the usual windows, which are at 0.
    pub layer: isize,
    pub is_transparent: bool,
}

/// What was true when a copy was first seen.
#[derive(Clone)]
struct Sighting {
    changes: isize,
    type_count: usize,
    front: Option<Window>,
}

struct Pasteboard<C> {
    calls: C,
    /// The pasteboard object caches its types, and is not safe for two threads at once.
    turn: Mutex<()>,
    last: Mutex<Option<Sighting>>,
}

/// It announces changes until it is dropped.
pub fn over(calls: impl Calls, listener: Listener) -> Result<Arc<dyn Desktop>> {
    let desktop = Counted::over(Pasteboard { calls, turn: Mutex::default(), last: Mutex::default() });
    let watched = Arc::downgrade(&desktop);
    crate::spawn("watch", move || {
        let error = crate::run_until_lost(|| watch(&watched, &listener));
        if watched.strong_count() > 0 {
            listener(Event::Lost(error.to_string()));
        }
    })?;
    Ok(desktop)
}

/// macOS has no event for a copy.
fn watch(desktop: &Weak<impl Desktop>, listener: &Listener) -> Error {
    let mut announced = None;
    while let Some(serial) = desktop.upgrade().map(|desktop| desktop.serial().ok()) {
        if serial != announced {
            announced = serial;
            listener(Event::Changed);
        }
        thread::sleep(WATCH_INTERVAL);
    }
    Error::Unavailable("the pasteboard is closed".into())
}

/// The URL of a file by its path, which the Finder gives as a reference such as `file:///.file/id=1.2`.
/// `None` for a file that is gone, and for any reference on another system.
pub fn path_url(url: &str) -> Option<String> {
    #[cfg(target_os = "macos")]
    return with_path(url, |reference| native::Native.resolve(reference));
    #[cfg(not(target_os = "macos"))]
    with_path(url, |_| None)
}

fn with_path(url: &str, resolve: impl Fn(&str) -> Option<String>) -> Option<String> {
    let is_reference =
        |url: &str| ["file:///.file/", "file://localhost/.file/"].iter().any(|start| url.starts_with(start));
    if is_reference(url) { resolve(url).filter(|url| !is_reference(url)) } else { Some(url.to_owned()) }
}

impl<C: Calls> Pasteboard<C> {
    fn turn(&self, deadline: Instant) -> Result<MutexGuard<'_, ()>> {
        self.turn.try_lock_until(deadline).ok_or(Error::Silent)
    }

    /// `NSWorkspace` learns of a new front application only through a run loop, which a daemon lacks.
    fn front_window(&self) -> Option<Window> {
        self.calls.windows().into_iter().find(|window| window.layer == 0 && !window.is_transparent)
    }

    /// The types are counted only while `turn` is held, and else taken to be as they were.
    fn look(&self, turn: Option<&MutexGuard<()>>) -> Sighting {
        let mut last = self.last.lock();
        let changes = self.calls.change_count();
        let mut sighting = match last.take() {
            Some(known) if known.changes == changes => known,
            Some(_) => Sighting { changes, type_count: 0, front: self.front_window() },
            // What is in front at the start says nothing of a copy from before.
            None => Sighting { changes, type_count: 0, front: None },
        };
        if turn.is_some() {
            sighting.type_count = self.calls.types().len();
        }
        last.insert(sighting).clone()
    }
}

impl Sighting {
    fn count(&self) -> Count {
        items::count(self.changes, self.type_count)
    }
}

impl<C: Calls> System for Pasteboard<C> {
    const BACKEND: Backend = Backend::MacOs;

    fn count(&self) -> Result<Count> {
        Ok(self.look(self.turn.try_lock().as_ref()).count())
    }

    fn list(&self, deadline: Instant) -> Result<Listing> {
        let turn = self.turn(deadline)?;
        let listing = Listing::new(Platform::MacOs, Serial::default(), self.calls.types());
        let front = self.look(Some(&turn)).front;
        // A password loses its marker on the way from another device.
        if listing.types.iter().any(|name| name == REMOTE) {
            return Ok(Listing { marked: true, is_remote: true, ..listing });
        }
        let app_id = front.as_ref().and_then(|window| self.calls.bundle_id(window.pid));
        Ok(Listing { app: front.and_then(|window| window.app), app_id, ..listing })
    }

    fn read(&self, name: &str, deadline: Instant) -> Result<Bytes> {
        let turn = self.turn(deadline)?;
        if let Some(refusal) = self.refusal() {
            return Err(Error::Unavailable(refusal));
        }
        let read = if name == FILE_URL {
            let urls = self.calls.file_urls();
            let paths = urls.iter().filter_map(|url| with_path(url, |url| self.calls.resolve(url)));
            Some(items::join(paths)).filter(|list| !list.is_empty()).ok_or(Error::Refused)
        } else {
            self.calls.bytes(name)
        };
        // A marker that has come meanwhile must show in the count, whoever has the next turn.
        self.look(Some(&turn));
        read
    }

    fn write(&self, offers: Vec<RawValue>, replacing: Option<Count>) -> Result<Count> {
        let turn = self.turn(Instant::now() + WRITE_TIMEOUT)?;
        if replacing.is_some_and(|before| before != self.look(Some(&turn)).count()) {
            return Err(Error::Changed);
        }
        let is_concealed = offers.iter().any(|offer| Platform::MacOs.is_marker(&offer.name));
        let changes = self.calls.write(items::split(offers), is_concealed)?;
        let written = Sighting { changes, type_count: self.calls.types().len(), front: None };
        Ok(self.last.lock().insert(written).count())
    }

    /// With `Ask`, each copy would raise an alert.
    fn refusal(&self) -> Option<String> {
        matches!(self.calls.access(), Access::Ask | Access::Deny).then(|| NOT_ALLOWED.into())
    }
}
