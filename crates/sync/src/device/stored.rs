//! What sync keeps between runs.

use cliplog_protocol::model::Mailbox;
use cliplog_protocol::{Error, Reason, Result};
use serde::{Deserialize, Serialize};

use crate::codec::{decode, encode};
use crate::group::Group;
use crate::replica::Replica;

const STATE_VERSION: u8 = 1;

#[derive(Serialize, Deserialize)]
pub enum Stored {
    Alone(Alone),
    Member(Box<Group>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Alone {
    pub mailbox: Option<Mailbox>,
    /// The name of the device that told it of its removal.
    pub removal_told_by: Option<String>,
}

impl Stored {
    pub fn load(replica: &dyn Replica) -> Result<Self> {
        match replica.load_state()?.as_deref() {
            None => Ok(Self::Alone(Alone::default())),
            Some([STATE_VERSION, rest @ ..]) => decode(rest),
            Some(_) => {
                Err(Error::new(Reason::StorageFailed, "Sync was set up by a newer cliplog.", "Upgrade."))
            }
        }
    }

    pub fn save(&self, replica: &dyn Replica) -> Result<()> {
        replica.save_state(&[&[STATE_VERSION], &encode(self)[..]].concat())
    }
}
