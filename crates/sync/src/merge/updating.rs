//! What an entry takes over from another device's record of it.

use cliplog_protocol::time::Micros;

use super::history::{Copies, Update};
use super::record::EntryBody;
use super::state::Versions;

/// Of each part, the later change wins. A value that loses becomes an earlier one.
pub fn update_of(
    (own_versions, own): (&Versions, &EntryBody),
    (versions, other): (&Versions, EntryBody),
    now: Micros,
) -> Update {
    let mut update =
        Update { copies: copies_of((own_versions, own), (versions, &other)), ..Update::default() };
    let is_same_value = other.value == own.value;
    let replaces_value = versions.value > own_versions.value && !is_same_value;
    if versions.details > own_versions.details || replaces_value {
        let mut details = other.details;
        // An application's formats belong to one value, and would paste as that.
        if !is_same_value && !replaces_value {
            details.formats.clone_from(&own.details.formats);
        }
        update.details = Some(details);
    }
    if versions.pin > own_versions.pin {
        update.pin = Some(other.pin);
    }
    if versions.expiry > own_versions.expiry {
        update.expires_at = other.expires_at;
    }
    let mut earlier = other.earlier;
    if replaces_value {
        let replaced_at = earlier.iter().rfind(|(value, _)| *value == own.value).map_or(now, |(_, at)| *at);
        update.value = Some((other.value, replaced_at));
        update.is_written_by_guest = other.is_written_by_guest;
    } else {
        earlier.push((other.value, now));
    }
    for (value, replaced_at) in earlier {
        let is_taken = update.earlier.iter().any(|(taken, _)| *taken == value);
        if !is_taken && own.values().all(|known| *known != value) {
            update.earlier.push((value, replaced_at));
        }
    }
    update
}

fn copies_of(
    (own_versions, own): (&Versions, &EntryBody),
    (versions, other): (&Versions, &EntryBody),
) -> Option<Copies> {
    let mut merged = own_versions.clone();
    merged.merge(versions);
    let has_new_copy = merged.copies != own_versions.copies;
    let is_later = versions.copy > own_versions.copy;
    let last = if is_later { other } else { own };
    (has_new_copy || is_later).then(|| Copies {
        device: last.device.clone(),
        app: last.app.clone(),
        last_at: other.copied_at,
        first_at: other.first_copied_at,
        count: merged.copy_count(),
        fresh_at: other.fresh_at.filter(|_| has_new_copy),
        is_a_guests: other.is_a_guests,
    })
}
