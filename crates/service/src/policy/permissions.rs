//! What a guest may change.

use cliplog_formats::{Format, REPRESENTATION_LIMIT};
use cliplog_protocol::model::Rule;
use cliplog_protocol::{Error, Result};
use cliplog_store::Entry;

use super::view::{Seen, View, holds_mask};

const GUEST_TEXT_LIMIT: usize = 1 << 20;
const GUEST_IMAGE_LIMIT: usize = 5 << 20;

impl View {
    pub fn check_size(&self, argument: &str, format: Format, size: usize) -> Result<()> {
        let limit = match format {
            _ if !self.is_guest() => REPRESENTATION_LIMIT,
            Format::Image => GUEST_IMAGE_LIMIT,
            _ => GUEST_TEXT_LIMIT,
        };
        if size == 0 {
            return Err(Error::invalid(argument, "it is empty"));
        }
        if size > limit {
            return Err(Error::too_large(format, size, limit, "Write less, or save it to a file."));
        }
        Ok(())
    }

    /// Says whether pinning or unpinning changes anything. The owner's pin takes a guest's place.
    pub fn check_pin(&self, entry: &Entry, pinned: bool) -> Result<bool> {
        match (self.is_guest(), pinned) {
            (true, false) if entry.is_pinned_by_owner() => {
                Err(Error::not_allowed("The owner pinned this entry, so it cannot be unpinned."))
            }
            (false, true) => Ok(!entry.is_pinned_by_owner()),
            _ => Ok(entry.pinned != pinned),
        }
    }

    pub fn check_delete(&self, entry: &Entry) -> Result<()> {
        if self.is_guest() && entry.pinned {
            return Err(Error::not_allowed("This entry is pinned, so it cannot be deleted."));
        }
        Ok(())
    }

    pub fn check_edit(&self, entry: &Entry, seen: &Seen, would_hide: bool) -> Result<()> {
        if entry.is_pinned_by_owner() && would_hide {
            return Err(Error::not_allowed("The owner pinned this entry, and this text would hide it."));
        }
        if seen.is_masked {
            return Err(Error::not_allowed("This entry holds a credential, so it cannot be edited."));
        }
        Ok(())
    }

    /// A merge with an entry that a guest cannot see in full would confirm a guess.
    pub fn may_merge_with(&self, entry: &Entry, seen: &Seen) -> bool {
        self.shows(entry) && !seen.is_masked
    }

    /// A guest could not see what it had made under such a name, and might replace what it cannot see.
    pub fn check_new_name(&self, name: &str) -> Result<()> {
        if !self.shows_name(name) {
            return Err(Error::invalid("name", "it holds a credential"));
        }
        Ok(())
    }

    /// Putting back what was read would store the mask in the credential's place.
    pub fn check_replacement(&self, old: &Rule, new: &Rule) -> Result<()> {
        if self.is_masked_in(old) && holds_mask(new) {
            return Err(Error::not_allowed("This rule holds a credential, so it cannot be edited."));
        }
        Ok(())
    }

    pub fn check_new_rule(&self, is_private: bool) -> Result<()> {
        if self.is_guest() && is_private {
            return Err(Error::not_allowed("Privacy triggers, and rules that use a secret, are private."));
        }
        Ok(())
    }
}
