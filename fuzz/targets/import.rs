#![no_main]

use std::sync::LazyLock;

use cliplog_service::model::Selection;
use cliplog_service::{Backend, Folders, Options, Service};

static SERVICE: LazyLock<Service> = LazyLock::new(|| {
    let nowhere = || "no-such-folder".into();
    let folders = Folders { config: nowhere(), data: nowhere(), state: nowhere(), is_isolated: true };
    Service::start(Options {
        folders,
        ephemeral: true,
        backend: Some(Backend::Memory),
        session: Default::default(),
    })
    .unwrap()
});

libfuzzer_sys::fuzz_target!(|lines: &[u8]| {
    let owner = SERVICE.owner();
    if owner.import(lines, 1).unwrap().added > 0 {
        let again = owner.import(&owner.export(None, true).unwrap().1, 1).unwrap();
        assert_eq!(again.refused, []);
        assert_eq!(owner.verify().unwrap().mismatches, 0);
        drop(owner.forget(owner.select(Selection::All).unwrap().into_iter().collect()));
    }
});
