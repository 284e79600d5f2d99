//! Replacing the key of parcels. A cloud's trash keeps deleted files, which are unreadable without it.

use cliplog_protocol::time::Micros;

use super::keys::PrivateKey;
use super::state::Group;
use crate::merge::{Head, Stream};

const DAY: Micros = 24 * 3600 * 1_000_000;
/// A device that is off for longer does not keep an old key alive. It writes its files again on its return.
const OLD_KEY_LIFETIME: Micros = 7 * DAY;

impl Group {
    /// Destroys the old key or makes a new one, where that is due. Says whether it was.
    pub fn rotate_key(&mut self, head: Head, now: Micros) -> bool {
        let (number, _) = self.own().parcel_key;
        let (made_at, tombstones) = self.key_made;
        let age = now.saturating_sub(made_at).saturating_abs();
        if self.old_parcel_key.is_some() {
            let is_confirmed =
                self.peers.values().all(|peer| peer.known_key == number && peer.is_all_heard());
            let is_due = is_confirmed || age > OLD_KEY_LIFETIME;
            if is_due {
                self.old_parcel_key = None;
                self.change_own(|own| own.oldest_key = number);
            }
            return is_due;
        }
        let has_new_tombstones = tombstones != head[Stream::Tombstones];
        let is_due = age > DAY || has_new_tombstones;
        if is_due {
            let (private, public) = PrivateKey::generate();
            self.old_parcel_key = Some(std::mem::replace(&mut self.parcel_key, private));
            self.key_made = (now, head[Stream::Tombstones]);
            self.change_own(|own| own.parcel_key = (number.saturating_add(1), public));
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Zero would stand for the key of cards.
    #[test]
    fn the_number_that_a_clone_has_given_its_key_does_not_wrap() {
        let mut group = Group::new("one".into(), Head::default(), 0);
        let mut clone = group.clone();
        clone.change_own(|own| own.parcel_key.0 = u64::MAX);
        group.merge_roster(&clone.roster);
        assert!(group.rotate_key(Head::default(), 2 * DAY));
        assert_eq!(group.own().parcel_key.0, u64::MAX);
    }
}
