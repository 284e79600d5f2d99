//! Finding entries by the site that they came from or link to.

use cliplog_formats::Kind;
use cliplog_store::search::Face;
use cliplog_store::{Entry, Mode};
use url::Url;

use super::loading::Viewer;

/// The index knows each part of a host by its starts, up to this many bytes.
const KEY_LENGTH: usize = 6;

/// A host with its subdomains, such as `example.org`. With no dot, it is the start of any part of a host.
pub(super) struct Site(String);

impl Site {
    /// It also takes a whole address.
    pub fn parse(given: &str) -> Self {
        let given = given.trim();
        let after_scheme = given.split_once("://").map_or(given, |(_, rest)| rest);
        let typed = match after_scheme.find(']') {
            Some(end_of_ipv6) if after_scheme.starts_with('[') => &after_scheme[..=end_of_ipv6],
            _ => after_scheme.split(['/', ':', '?', '#']).next().unwrap_or_default(),
        };
        let in_ascii = host_of(&format!("https://{typed}")).filter(|_| !typed.is_ascii());
        let host = in_ascii.unwrap_or_else(|| typed.to_lowercase());
        Self(host.trim_matches(['*', '.']).trim_start_matches("www.").to_owned())
    }

    /// `None` while no name has been typed, which every site matches.
    pub fn key(&self) -> Option<u32> {
        let first = self.0.split('.').find(|part| !part.is_empty())?.as_bytes();
        Some(key_of(&first[..first.len().min(KEY_LENGTH)]))
    }

    /// The entry's `face`, where the entry is of this site as the viewer sees it.
    pub fn pick(
        &self,
        viewer: &Viewer<impl Mode>,
        entry: &Entry,
        face: impl FnOnce() -> Option<Face>,
    ) -> Option<Face> {
        let seen_origin = viewer.address(entry).and_then(|address| viewer.view.address(&address, true));
        if seen_origin.is_some_and(|origin| self.has(&origin)) {
            return face();
        }
        if entry.kind != Kind::Url {
            return None;
        }
        face().filter(|face| face.kind == Kind::Url && self.has(&face.text))
    }

    fn has(&self, address: &str) -> bool {
        let Some(host) = host_of(address) else { return false };
        let after_dots = host.match_indices('.').map(|(dot, _)| &host[dot + 1..]);
        let fits = |rest: &str| if self.0.contains('.') { rest == self.0 } else { rest.starts_with(&self.0) };
        after_dots.chain([host.as_str()]).any(fits)
    }
}

/// The keys by which the index finds an entry's sites.
pub(super) fn site_keys(address: Option<&str>, face: &Face) -> Vec<u32> {
    let link = (face.kind == Kind::Url).then_some(face.text.as_str());
    let mut keys = Vec::new();
    for host in address.into_iter().chain(link).filter_map(host_of) {
        for part in host.split('.').map(str::as_bytes) {
            keys.extend((1..=part.len().min(KEY_LENGTH)).map(|length| key_of(&part[..length])));
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

fn host_of(address: &str) -> Option<String> {
    Some(Url::parse(address.trim()).ok()?.host_str()?.to_ascii_lowercase())
}

fn key_of(start: &[u8]) -> u32 {
    u32::from_le_bytes(blake3::hash(start).as_bytes().as_chunks().0[0])
}
