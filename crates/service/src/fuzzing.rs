//! What the fuzz targets need of this crate.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use cliplog_desktop::{Backend, Session};
use cliplog_protocol::model::{Room, Search};
use cliplog_protocol::time::Micros;
use cliplog_store::Opening;
use url::Url;

use crate::callers::{Guests, Joined, Owner};
use crate::clipboard::Connection;
use crate::history::History;
use crate::policy::addresses;
use crate::policy::credentials::Credentials;
use crate::settings::ConfigFile;

/// An empty history in memory. It has no threads and a clock of its own, so that an input repeats.
pub struct Daemon(Arc<Joined>);

impl Daemon {
    pub fn new(start: Micros) -> Self {
        let time = AtomicI64::new(start);
        let clock = Arc::new(move || time.fetch_add(1, Ordering::Relaxed));
        let opening = Opening { clock: clock.clone(), steady_clock: clock, ..Opening::default() };
        let config = ConfigFile::open("no-such-folder/config.toml".into()).unwrap();
        let history = History::in_memory(config, opening).unwrap();
        let connect = Box::new(cliplog_desktop::connect);
        let connection = Connection::new(connect, Some(Backend::Memory), Session::default(), None);
        Self(Arc::new(Joined::new(history, connection, None, None)))
    }

    pub fn owner(&self) -> Owner {
        Owner::of(self.0.clone())
    }

    #[cfg(feature = "sync")]
    pub fn replica(&self) -> Arc<dyn cliplog_sync::Replica> {
        Arc::new(crate::callers::syncing::ServiceReplica(self.0.clone()))
    }

    /// Panics unless the history is sound, and can be listed and exported. Returns the export.
    pub fn check(&self) -> Vec<u8> {
        let owner = self.owner();
        let guest = Guests::of(self.0.clone()).named("fuzzer");
        assert_eq!(owner.verify().unwrap().mismatches, 0);
        for caller in [&*owner, &*guest] {
            caller.search(&Search::default(), Room::WHOLE, &|| false).unwrap();
        }
        let (report, lines) = owner.export(None, true).unwrap();
        assert_eq!(report.damaged, 0);
        lines
    }
}

/// Panics unless what is kept of a page's address is an address, with no login in it.
pub fn address(given: &str) {
    let Some(kept) = addresses::to_keep(given) else { return };
    let url = Url::parse(&kept).unwrap();
    assert!(url.username().is_empty() && url.password().is_none());
    addresses::without_credentials(&kept, &Credentials::new(true, &Default::default()));
}
