//! How the built-in regular expressions are compiled, and kept.

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use regex::bytes::{Regex, RegexBuilder};

/// Credentials are ASCII, and ASCII classes keep the automata small and fast.
pub(crate) fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the built-in patterns are valid")
}

/// Those that hold a regex now.
static IN_USE: Mutex<Vec<&'static RegexSlot>> = Mutex::new(Vec::new());

/// Holds a regex from its first use until [`drop_all`].
#[derive(Default)]
pub(crate) struct RegexSlot(RwLock<Option<Arc<Regex>>>);

/// A slot that knows what to compile.
pub(crate) struct LazyRegex {
    slot: RegexSlot,
    compile: fn() -> Regex,
}

impl RegexSlot {
    pub fn get_or_compile(&'static self, compile: impl FnOnce() -> Regex) -> Arc<Regex> {
        if let Some(regex) = &*self.0.read().unwrap_or_else(PoisonError::into_inner) {
            return regex.clone();
        }
        let regex = Arc::new(compile());
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = Some(regex.clone());
        IN_USE.lock().unwrap_or_else(PoisonError::into_inner).push(self);
        regex
    }
}

impl LazyRegex {
    pub const fn new(compile: fn() -> Regex) -> Self {
        Self { slot: RegexSlot(RwLock::new(None)), compile }
    }

    pub fn get(&'static self) -> Arc<Regex> {
        self.slot.get_or_compile(self.compile)
    }
}

pub(crate) fn drop_all() {
    for slot in IN_USE.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
        *slot.0.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
}
