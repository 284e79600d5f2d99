//! Knowing a withheld text again, without keeping it.

use std::collections::VecDeque;

use cliplog_formats::Content;
use cliplog_store::MasterKey;
use parking_lot::Mutex;

const CAPACITY: usize = 256;

/// Recognises withheld text that comes back without its marker, as GNOME and other clipboard
/// managers offer it. The key and the hashes live in memory only.
pub(crate) struct Fingerprints {
    key: [u8; 32],
    seen: Mutex<VecDeque<blake3::Hash>>,
}

impl Default for Fingerprints {
    fn default() -> Self {
        Self { key: MasterKey::generate().derive("cliplog fingerprints"), seen: Mutex::default() }
    }
}

impl Fingerprints {
    fn of(&self, content: &Content) -> Option<blake3::Hash> {
        let text = content.text();
        (!text.is_empty()).then(|| blake3::keyed_hash(&self.key, text.as_bytes()))
    }

    pub fn remember(&self, content: &Content) {
        let Some(print) = self.of(content) else { return };
        let mut seen = self.seen.lock();
        seen.retain(|known| *known != print);
        seen.push_front(print);
        seen.truncate(CAPACITY);
    }

    pub fn knows(&self, content: &Content) -> bool {
        if self.seen.lock().is_empty() {
            return false;
        }
        self.of(content).is_some_and(|print| self.seen.lock().contains(&print))
    }
}
