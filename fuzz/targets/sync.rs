//! What another device, a mailbox or a person gives to sync.

#![no_main]

use std::sync::Arc;

use cliplog_fuzz::{Parser, target};
use cliplog_service::fuzzing::Daemon;
use cliplog_service::model::Selection;
use cliplog_sync::fuzzing::{self as sync, LocalChange, NOW, OWN_TEXT};
use cliplog_sync::memory::{Data, MemoryReplica};
use cliplog_sync::merge::Change;

target!(&[
    Parser { check: steps_in_memory, seeds: sync::steps_seeds },
    Parser { check: steps_in_the_store, seeds: sync::steps_seeds },
    Parser { check: sync::stored_state, seeds: sync::stored_state_seeds },
    Parser { check: sync::invitation, seeds: sync::invitation_seeds },
    Parser { check: sync::file_name, seeds: sync::file_name_seeds },
    Parser { check: sync::frames, seeds: sync::frames_seeds },
    Parser { check: sync::greeting, seeds: sync::greeting_seeds },
]);

/// It is many times quicker than the store.
fn steps_in_memory(input: &[u8]) {
    let replica = Arc::new(MemoryReplica::new(Data::default(), Arc::new(NOW.into())));
    sync::steps(replica.clone(), input, &|change| {
        let mut data = replica.data.lock();
        let ids = Vec::from_iter(data.entries.keys().copied());
        match change {
            LocalChange::Copy => data.copy(OWN_TEXT, NOW),
            LocalChange::ForgetAll => ids.into_iter().for_each(|id| data.forget(id)),
            LocalChange::HideAll => {
                data.entries.values_mut().for_each(|entry| entry.is_hidden = true);
                ids.into_iter().for_each(|id| data.note(Change::Entry(id)));
            }
        }
    });
}

fn steps_in_the_store(input: &[u8]) {
    let daemon = Daemon::new(NOW);
    let owner = daemon.owner();
    let all = || owner.select(Selection::All).unwrap();
    sync::steps(daemon.replica(), input, &|change| match change {
        LocalChange::Copy => _ = owner.import(format!(r#"{{"text":"{OWN_TEXT}"}}"#).as_bytes(), 1).unwrap(),
        LocalChange::ForgetAll => _ = owner.forget(all().into_iter().collect()),
        LocalChange::HideAll => all().into_iter().for_each(|id| _ = owner.hide(id, true)),
    });
    daemon.check();
}
