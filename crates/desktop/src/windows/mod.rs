//! The Windows clipboard. All its logic is written against [`Calls`], and so is tested on every system.

mod opening;

mod rendering;

#[cfg(windows)]
pub(crate) mod shell;

#[cfg(windows)]
mod worker;

#[cfg(windows)]
pub(crate) mod native;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use cliplog_formats::{Platform, RawValue};
use opening::Opener;
use parking_lot::Mutex;
use rendering::Renderer;

use crate::counted::{Count, Counted, System};
use crate::{Backend, Desktop, Error, Listing, Result, Serial};

const WRITE_TIMEOUT: Duration = Duration::from_secs(2);
/// A number that is 0 for a copy that must not be kept.
const MAY_BE_KEPT: &str = "CanIncludeInClipboardHistory";
const MAY_BE_UPLOADED: &str = "CanUploadToCloudClipboard";
const NO: Bytes = Bytes::from_static(&[0; 4]);

/// The calls into Windows. All but the first four need the clipboard open.
pub trait Calls: Send + Sync + 'static {
    /// The sequence number.
    fn count(&self) -> u64;

    fn owner(&self) -> Owner;

    /// The time of the last use of the keyboard or the mouse, on any clock.
    fn last_input(&self) -> u32;

    /// It fails while another program has the clipboard open.
    fn open(&self) -> bool;

    /// It works while [`Self::render`] waits on another thread.
    fn close(&self);

    fn types(&self) -> Result<Vec<String>>;

    /// It blocks while the owner renders the value, which is lost unless the clipboard is open as that ends.
    fn render(&self, name: &str) -> Result<()>;

    /// A value that has been rendered.
    fn bytes(&self, name: &str) -> Result<Bytes>;

    /// Empties the clipboard, and puts the values on it in order.
    fn replace(&self, values: Vec<RawValue>) -> Result<()>;
}

/// Who emptied the clipboard last.
#[derive(Clone, Default)]
pub struct Owner {
    pub window: Option<u64>,
    pub app: Option<String>,
    pub is_this_program: bool,
}

struct Windows<C> {
    opener: Opener<C>,
    renderer: Renderer,
    /// The latest copy, with its owner as it was when that copy was first seen.
    sighting: Mutex<Option<(Count, Owner)>>,
}

/// Whoever makes the calls also announces the changes.
pub fn over(calls: impl Calls) -> Arc<dyn Desktop> {
    Counted::over(Windows {
        opener: Opener::new(calls),
        renderer: Renderer::default(),
        sighting: Mutex::default(),
    })
}

impl<C: Calls> Windows<C> {
    /// The owner is noted as a copy is first seen, since its window may soon be gone.
    fn look(&self) -> (Count, Owner) {
        let mut sighting = self.sighting.lock();
        let count = self.opener.count();
        match &*sighting {
            Some((known, owner)) if *known == count => (count, owner.clone()),
            _ => sighting.insert((count, self.opener.calls.owner())).clone(),
        }
    }

    /// A flag that cannot be read may be 0.
    fn may_be_kept(&self, deadline: Instant) -> bool {
        let flag = rendering::read_if_prompt(&self.opener, MAY_BE_KEPT, deadline);
        flag.is_ok_and(|flag| flag.iter().take(NO.len()).any(|&byte| byte != 0))
    }
}

impl<C: Calls> System for Windows<C> {
    const BACKEND: Backend = Backend::Windows;

    fn count(&self) -> Result<Count> {
        Ok(self.look().0)
    }

    fn list(&self, deadline: Instant) -> Result<Listing> {
        let opening = self.opener.open(deadline)?;
        let types = opening.calls().types()?;
        drop(opening);
        let mut listing = Listing::new(Platform::Windows, Serial::default(), types);
        let has_flag = listing.types.iter().any(|name| name.eq_ignore_ascii_case(MAY_BE_KEPT));
        listing.marked = listing.marked || (has_flag && !self.may_be_kept(deadline));
        let (_, Owner { window, app, .. }) = self.look();
        Ok(Listing { app, owner: window, ..listing })
    }

    fn read(&self, name: &str, deadline: Instant) -> Result<Bytes> {
        self.renderer.read(&self.opener, name, deadline)
    }

    fn write(&self, offers: Vec<RawValue>, replacing: Option<Count>) -> Result<Count> {
        let values = with_markers_first(offers);
        let opening = self.opener.open(Instant::now() + WRITE_TIMEOUT)?;
        if replacing.is_some_and(|before| before != opening.count) {
            return Err(Error::Changed);
        }
        opening.replace(values)?;
        // Closing has added the formats that Windows derives, which counts as a change.
        let count = self.opener.count();
        if self.opener.calls.owner().is_this_program { Ok(count) } else { Err(Error::Changed) }
    }
}

/// A write that fails halfway must not leave a password bare. Some programs know only the two flags.
fn with_markers_first(offers: Vec<RawValue>) -> Vec<RawValue> {
    let (mut values, others): (Vec<_>, Vec<_>) =
        offers.into_iter().partition(|offer| Platform::Windows.is_marker(&offer.name));
    if !values.is_empty() {
        values.extend([MAY_BE_KEPT, MAY_BE_UPLOADED].map(|name| RawValue { name: name.into(), bytes: NO }));
    }
    values.extend(others);
    values
}
