//! The start of a long entry as each audience sees it. It is stored, so that no list reads the entry.

use cliplog_formats::{Format, Kind, excerpt};
use cliplog_store::Entry;
use cliplog_store::search::Face;
use serde::{Deserialize, Serialize};

use super::audience::View;

/// Entries with more bytes of text and markup than this get a preview.
pub(crate) const LONG_ENTRY: usize = 128 << 10;
const HEAD_CHARACTERS: usize = 8000;

#[derive(Serialize, Deserialize)]
pub(crate) struct Preview {
    basis: Basis,
    owner: Head,
    on_screen: Head,
    guest: Head,
}

/// What a preview depends on, beside the entry's value.
#[derive(PartialEq, Serialize, Deserialize)]
struct Basis {
    edition: u64,
    is_allowed: bool,
    recognised_size: u32,
}

/// The start of a long text.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Head {
    pub text: String,
    pub kind: Kind,
    /// Characters in the whole text.
    pub length: usize,
}

/// A preview, as one audience gets it.
pub(crate) struct SeenPreview {
    pub searched: Head,
    pub shown: Head,
    pub is_masked: bool,
}

impl Head {
    fn of(face: &Face) -> Self {
        let start = excerpt(&face.text, 0, HEAD_CHARACTERS);
        Self { text: start.text.to_owned(), kind: face.kind, length: start.length }
    }

    pub fn into_face(self) -> Face {
        Face { text: self.text, kind: self.kind }
    }

    /// Whether it holds this many characters from a byte on, or all that there are.
    pub fn reaches(&self, start: usize, characters: usize) -> bool {
        self.length <= HEAD_CHARACTERS || self.text[start..].chars().count() >= characters
    }
}

pub(crate) fn needs_preview(entry: &Entry) -> bool {
    let textual = entry.parts.iter().filter(|part| part.encoding.format() != Format::Image);
    textual.map(|part| part.size as usize).sum::<usize>() > LONG_ENTRY
}

impl View {
    fn basis(&self, entry: &Entry) -> Basis {
        let recognised_size = entry.recognised.map_or(0, |text| text.size);
        Basis { edition: self.edition(), is_allowed: entry.allowed, recognised_size }
    }

    /// `face` loads the entry through a view.
    pub fn make_preview(&self, entry: &Entry, face: impl Fn(&Self) -> Option<Face>) -> Option<Preview> {
        let guest = Head::of(&face(&self.as_guest())?);
        let screen = Self::on_screen(self.policy.clone());
        let whole = face(&screen)?;
        let owner = Head::of(&whole);
        let on_screen = screen.face_on_screen(&whole).map_or(owner.clone(), |masked| Head::of(&masked));
        Some(Preview { basis: self.basis(entry), owner, on_screen, guest })
    }

    /// `None` where the entry would now read differently.
    pub fn see_preview(&self, entry: &Entry, preview: Preview) -> Option<SeenPreview> {
        if preview.basis != self.basis(entry) {
            return None;
        }
        let Preview { owner, on_screen, guest, .. } = preview;
        let shown = if self.is_guest() {
            guest
        } else if self.is_on_screen {
            on_screen
        } else {
            owner.clone()
        };
        let is_masked = shown.text != owner.text || shown.length != owner.length;
        let searched = if self.is_guest() { shown.clone() } else { owner };
        Some(SeenPreview { searched, shown, is_masked })
    }
}
