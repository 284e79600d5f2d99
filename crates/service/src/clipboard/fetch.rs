//! Fetching one type for each format of a copy.

use std::time::{Duration, Instant};

use cliplog_desktop::{Desktop, Error, Listing};
use cliplog_formats::{COPY_LIMIT, Content, Format, Platform};

use crate::policy::{Labels, app_names};

/// An owner that has answered once, and then takes longer, is rendering something big.
const LATER_TIMEOUT: Duration = Duration::from_secs(2);
const FIRST_TIMEOUT: Duration = Duration::from_secs(10);
const IMAGE_TIMEOUT: Duration = Duration::from_secs(30);

/// Reads the values of one listed state of the clipboard.
pub(super) struct Fetcher<'a> {
    pub desktop: &'a dyn Desktop,
    pub listing: &'a Listing,
    /// Capture has none, and waits as long as is worth it for recording.
    pub deadline: Option<Instant>,
}

/// What has been fetched of a copy so far, and why the rest could not be.
#[derive(Default)]
pub(super) struct Gathered {
    pub content: Content,
    pub failures: Vec<(Format, Error)>,
    /// The type that its text was read from.
    pub text_type: Option<String>,
}

impl Gathered {
    pub fn was_interrupted(&self) -> bool {
        self.failures.iter().any(|(_, error)| *error == Error::Changed)
    }

    pub fn failure(&self, format: Format) -> Option<&Error> {
        self.failures.iter().find(|(failed, _)| *failed == format.source()).map(|(_, error)| error)
    }

    /// What was lost that the user should hear of.
    pub fn loss(&self) -> Option<String> {
        self.failures.iter().find_map(|(format, error)| match error {
            Error::TooLarge(_) => {
                Some(format!("its {format} was over the limit of 64 MiB, or of 128 MiB in all"))
            }
            Error::Silent | Error::Unavailable(_) if self.content.size() == 0 => Some(error.to_string()),
            _ => None,
        })
    }
}

impl Fetcher<'_> {
    pub fn offers(&self, format: Format) -> bool {
        self.desktop.backend().platform().sources(&self.listing.types, format).next().is_some()
    }

    /// It fails where the owner has a source address and has not given it, since that may forbid the copy.
    pub fn labels(&self) -> Result<Labels, Error> {
        let Listing { serial, types, marked, is_remote, app, app_id, .. } = self.listing;
        let app_names = app_names(app.as_deref(), app_id.as_deref());
        let mut labels = Labels { is_marked: *marked, is_remote: *is_remote, app_names, ..Labels::default() };
        let mut address_types = self.desktop.backend().platform().address_types();
        let offered = address_types.find(|name| types.iter().any(|offered| offered == name));
        let Some(name) = offered.filter(|_| !marked) else { return Ok(labels) };
        // Asked first, so that the read fails if the answer was about a later owner.
        labels.is_private_window = self.desktop.is_owner_private();
        let deadline = self.deadline.unwrap_or(Instant::now() + FIRST_TIMEOUT);
        // Capture must get to the content before the copy has settled, or a quick next one would cost it.
        let read = if self.deadline.is_none() && self.desktop.backend().copies_can_grow() {
            self.desktop.read_to_capture(*serial, name, deadline)
        } else {
            self.desktop.read(*serial, name, deadline)
        };
        match read {
            Ok(bytes) => labels.address = Some(Platform::address_in(&bytes)),
            Err(Error::Refused | Error::TooLarge(_)) => {}
            Err(error) => return Err(error),
        }
        Ok(labels)
    }

    /// Every format but an image that only pictures the text.
    pub fn gather(&self) -> Gathered {
        self.gather_beside(Content::default())
    }

    /// The same, less what is `known` already.
    pub fn gather_beside(&self, known: Content) -> Gathered {
        let mut gathered = Gathered { content: known, ..Gathered::default() };
        for format in [Format::Text, Format::Files, Format::Html, Format::Rtf, Format::Image] {
            let is_wanted =
                format != Format::Image || (self.offers(format) && gathered.content.wants_image());
            if is_wanted {
                self.fetch(format, &mut gathered);
            }
        }
        gathered
    }

    pub fn text(&self) -> Gathered {
        let mut gathered = Gathered::default();
        self.fetch(Format::Text, &mut gathered);
        gathered
    }

    /// Does nothing where the format is not offered, or has been tried.
    pub fn fetch(&self, format: Format, into: &mut Gathered) {
        let was_tried = into.content.get(format).is_some() || into.failure(format).is_some();
        if was_tried || !self.offers(format) {
            return;
        }
        let timeout = match format {
            Format::Image => IMAGE_TIMEOUT,
            _ if into.content.iter().next().is_none() => FIRST_TIMEOUT,
            _ => LATER_TIMEOUT,
        };
        // An owner that is busy with one request would only queue the next.
        let is_final = |error: &&Error| !matches!(error, Error::Refused | Error::TooLarge(_));
        let final_error = into.failures.iter().map(|(_, error)| error).find(is_final).cloned();
        let read = match final_error {
            Some(error) => Err(error),
            None => self.read_first_source(format, timeout, into),
        };
        if let Err(error) = read {
            into.failures.push((format.source(), error));
        }
    }

    /// Tries the format's types, the best first, for as long as the owner refuses them.
    fn read_first_source(&self, format: Format, timeout: Duration, into: &mut Gathered) -> Result<(), Error> {
        let serial = self.listing.serial;
        for source in self.desktop.backend().platform().sources(&self.listing.types, format) {
            let read = match self.deadline {
                Some(deadline) => self.desktop.read(serial, source.name, deadline),
                None => self.desktop.read_to_capture(serial, source.name, Instant::now() + timeout),
            };
            let bytes = match read {
                Ok(bytes) => bytes,
                Err(Error::Refused) => continue,
                Err(error) => return Err(error),
            };
            let size = into.content.size() + bytes.len();
            if size > COPY_LIMIT {
                return Err(Error::TooLarge(size));
            }
            if format == Format::Text {
                into.text_type = Some(source.name.to_owned());
            }
            into.content.insert(source.representation(bytes));
            return Ok(());
        }
        Err(Error::Refused)
    }
}
