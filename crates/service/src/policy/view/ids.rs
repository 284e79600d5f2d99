//! Representation ids. They are made from what is seen, so they tell a guest nothing more.

use cliplog_formats::{Format, Representation};
use hmac::Mac;

use super::audience::View;
use super::content::Seen;

type Digest = [u8; 16];

/// What the index knows a representation id by.
pub(crate) fn index_key(id: &str) -> Option<u32> {
    hex::FromHex::from_hex(id).ok().map(short_key)
}

fn short_key(digest: Digest) -> u32 {
    u128::from_le_bytes(digest) as u32
}

impl View {
    pub fn format_with_id(&self, seen: &Seen, id: &str) -> Option<Format> {
        let (format, _) = self.digests(seen).find(|(_, digest)| hex::encode(digest) == id)?;
        Some(format)
    }

    pub fn index_keys(&self, seen: &Seen) -> impl Iterator<Item = u32> {
        self.digests(seen).map(|(_, digest)| short_key(digest))
    }

    pub(super) fn id_of(&self, format: Format, source: &Representation) -> String {
        hex::encode(self.digest(format, source))
    }

    fn digests(&self, seen: &Seen) -> impl Iterator<Item = (Format, Digest)> {
        let formats = seen.content.iter().map(Representation::format).chain([Format::Markdown]);
        formats.filter_map(|format| Some((format, self.digest(format, seen.content.get(format)?))))
    }

    /// Images and Markdown are named by what they are made from, so that naming converts nothing.
    fn digest(&self, format: Format, source: &Representation) -> Digest {
        let mut mac = self.policy.id_key.clone();
        mac.update(format.name().as_bytes());
        mac.update(&[0]);
        match source.decode() {
            Ok(text) => mac.update(text.as_bytes()),
            Err(_) => mac.update(&source.bytes),
        }
        mac.finalize().into_bytes().as_chunks().0[0]
    }
}
