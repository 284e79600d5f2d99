//! Keeping the policy in force up to date with the config file, the rules and the preferences.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use crate::policy::Policy;
use crate::settings::ConfigFile;

pub(super) struct Policies {
    file: ConfigFile,
    in_force: Mutex<Arc<Policy>>,
    /// Locked from reading the rules or preferences until the changed ones are in force.
    changing: Mutex<()>,
}

impl Policies {
    pub fn new(file: ConfigFile, first: Policy) -> Self {
        Self { file, in_force: Mutex::new(Arc::new(first)), changing: Mutex::default() }
    }

    /// The policy, and whether the config file has just changed it.
    pub fn current(&self) -> (Arc<Policy>, bool) {
        let mut in_force = self.in_force.lock();
        let config = self.file.current();
        let has_changed = !Arc::ptr_eq(&config, &in_force.config);
        if has_changed {
            *in_force = Arc::new(in_force.with_config(config));
        }
        (in_force.clone(), has_changed)
    }

    pub fn config_problem(&self) -> Option<String> {
        self.file.problem()
    }

    pub fn begin_change(&self) -> MutexGuard<'_, ()> {
        self.changing.lock()
    }

    pub fn finish_change(&self, _guard: MutexGuard<'_, ()>, change: impl FnOnce(&Policy) -> Policy) {
        let mut in_force = self.in_force.lock();
        *in_force = Arc::new(change(&in_force));
    }
}
