//! Everything that a decision depends on, as one value that does not change under it.

use std::sync::Arc;

use hmac::{Hmac, KeyInit};
use sha2::Sha256;

use super::credentials::Credentials;
use crate::rules::RuleSet;
use crate::settings::{Config, Preferences};

#[derive(Clone)]
pub(crate) struct Policy {
    pub config: Arc<Config>,
    pub rules: Arc<RuleSet>,
    pub preferences: Preferences,
    pub(super) credentials: Arc<Credentials>,
    /// Makes representation ids.
    pub(super) id_key: Hmac<Sha256>,
}

impl Policy {
    pub fn new(config: Arc<Config>, rules: RuleSet, preferences: Preferences, id_key: &[u8; 32]) -> Self {
        Self {
            credentials: credentials_of(&config),
            config,
            rules: Arc::new(rules),
            preferences,
            id_key: Hmac::new_from_slice(id_key).expect("HMAC takes a key of any length"),
        }
    }

    pub fn with_config(&self, config: Arc<Config>) -> Self {
        Self { credentials: credentials_of(&config), config, ..self.clone() }
    }

    pub fn with_rules(&self, rules: RuleSet) -> Self {
        Self { rules: Arc::new(rules), ..self.clone() }
    }

    pub fn with_preferences(&self, preferences: Preferences) -> Self {
        Self { preferences, ..self.clone() }
    }

    /// Compiles the patterns, so that the first copy does not wait for it.
    pub fn warm_up(&self) {
        cliplog_secrets::warm_up();
    }

    /// Gives back what finding credentials has cached, and is then ready again.
    pub fn drop_caches(&self) {
        if cliplog_secrets::drop_grown_caches() {
            self.warm_up();
        }
    }
}

fn credentials_of(config: &Config) -> Arc<Credentials> {
    Arc::new(Credentials::new(config.mask_credentials, &config.patterns))
}
