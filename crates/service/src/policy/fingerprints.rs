//! Knowing a withheld text again for a while, without keeping it.

use std::collections::VecDeque;

use cliplog_formats::Content;
use cliplog_protocol::time::Micros;
use cliplog_store::MasterKey;
use parking_lot::Mutex;

const CAPACITY: usize = 256;
const MINUTE: Micros = 60_000_000;
/// A desktop offers a copy again when its application quits, which may be hours after it was made.
const LIFE_ON_CLIPBOARD: Micros = 24 * 60 * MINUTE;
/// A program brings it back within moments. Later, the same text is a person's own copy.
const LIFE_AFTERWARDS: Micros = 2 * MINUTE;

/// Recognises withheld text that comes back without its marker, as GNOME and other clipboard
/// managers offer it. The key and the hashes live in memory only.
pub(crate) struct Fingerprints {
    key: [u8; 32],
    seen: Mutex<VecDeque<Fingerprint>>,
}

struct Fingerprint {
    hash: blake3::Hash,
    lapses_at: Micros,
}

impl Default for Fingerprints {
    fn default() -> Self {
        Self { key: MasterKey::generate().derive("cliplog fingerprints"), seen: Mutex::default() }
    }
}

impl Fingerprints {
    fn hash(&self, content: &Content) -> Option<blake3::Hash> {
        let text = content.text();
        (!text.is_empty()).then(|| blake3::keyed_hash(&self.key, text.as_bytes()))
    }

    /// For what the clipboard holds now.
    pub fn remember(&self, content: &Content, now: Micros) {
        let Some(hash) = self.hash(content) else { return };
        let mut seen = self.seen.lock();
        seen.retain(|known| known.hash != hash);
        seen.push_front(Fingerprint { hash, lapses_at: now.saturating_add(LIFE_ON_CLIPBOARD) });
        seen.truncate(CAPACITY);
    }

    /// The clipboard has changed, so none of them is on it any more.
    pub fn start_lapsing(&self, now: Micros) {
        let mut seen = self.seen.lock();
        seen.retain(|known| known.lapses_at > now);
        for known in &mut *seen {
            known.lapses_at = known.lapses_at.min(now.saturating_add(LIFE_AFTERWARDS));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.seen.lock().is_empty()
    }

    pub fn knows(&self, content: &Content, now: Micros) -> bool {
        if self.is_empty() {
            return false;
        }
        let Some(hash) = self.hash(content) else { return false };
        self.seen.lock().iter().any(|known| known.hash == hash && known.lapses_at > now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fingerprint_lapses_soon_after_its_copy_has_gone_and_else_after_a_day() {
        let prints = Fingerprints::default();
        let password = Content::from_text("plain words");
        prints.remember(&password, 0);
        assert!(prints.knows(&password, 600 * MINUTE) && !prints.knows(&password, 1441 * MINUTE));
        prints.start_lapsing(600 * MINUTE);
        prints.start_lapsing(601 * MINUTE);
        assert!(prints.knows(&password, 601 * MINUTE) && !prints.knows(&password, 602 * MINUTE));
    }
}
