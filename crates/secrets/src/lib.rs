//! Finds credentials and likely passwords in text. It does no I/O, and its time is linear in the text.

mod regexes;

mod word_list;

mod found;

mod password;

mod values;

mod private_keys;

mod addresses;

mod shapes;

mod named;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use found::Found;
pub use password::is_possible_password;

/// What training needs.
pub mod model {
    pub use crate::password::{FEATURE_COUNT, for_each_feature, is_for_the_model};
}

/// Changes with any change to this crate, so that what was masked before is masked anew.
pub const EDITION: &str = env!("SOURCE_HASH");

/// After this much text, the regexes that it called for and their caches take megabytes.
const MUCH_TEXT: usize = 4 << 20;

static BYTES_SEARCHED: AtomicUsize = AtomicUsize::new(0);

/// Credentials may overlap, and come in no order, but a known shape comes before a guess at the same span.
pub fn find(text: &str) -> impl Iterator<Item = Found> {
    find_by_shape(text).chain(named::find(text))
}

/// Only those that show what they are with no name beside them.
pub fn find_by_shape(text: &str) -> impl Iterator<Item = Found> {
    BYTES_SEARCHED.fetch_add(text.len(), Ordering::Relaxed);
    private_keys::find(text).chain(shapes::find(text)).chain(addresses::find(text))
}

/// Builds the automata that every text needs, so that the first one does not wait for it.
pub fn warm_up() {
    find("password = warming.up()\n").for_each(drop);
    is_possible_password("warming-the-model-up");
}

/// Where much text has been searched, it lets go of every regex. Says whether it has, and needs warming up.
pub fn drop_grown_caches() -> bool {
    let has_grown = BYTES_SEARCHED.load(Ordering::Relaxed) >= MUCH_TEXT;
    if has_grown {
        BYTES_SEARCHED.store(0, Ordering::Relaxed);
        regexes::drop_all();
    }
    has_grown
}
