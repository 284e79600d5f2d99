//! What the fuzz targets need of this crate.

use crate::hotkey::Hotkey;

/// Panics unless a hotkey is read again as it is shown.
pub fn hotkey(written: &str) {
    if let Ok(hotkey) = written.parse::<Hotkey>() {
        assert_eq!(hotkey.to_string().parse(), Ok(hotkey));
    }
}
