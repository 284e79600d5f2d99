use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// What the owner asks of sync. Each is answered with how things then stand.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SyncCommand {
    /// It counts what each device has yet to confirm, which a status does not.
    Look,
    /// Opens an invitation. The name is for this device, and counts at its first pairing only.
    Invite {
        name: Option<String>,
    },
    /// Begins to pair by a code or a ticket.
    Join {
        code: String,
        name: Option<String>,
    },
    /// Returns once the pairing has ended. It is called off where the caller leaves first.
    AwaitPairing,
    CancelPairing,
    /// Returns once all that can be reached has been exchanged with.
    Exchange,
    SetMailbox(Option<Mailbox>),
    Remove {
        name: String,
    },
    Leave,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mailbox {
    Folder(PathBuf),
    S3 { url: String, endpoint: Option<String>, region: Option<String>, login: Login, token: Option<String> },
    WebDav { url: String, login: Option<Login> },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Login {
    pub user: String,
    pub password: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SyncStatus {
    pub on: bool,
    /// This device's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The others.
    pub devices: Vec<DeviceStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mailbox: Option<MailboxStatus>,
    /// The one under way, or how the last one ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairing: Option<Pairing>,
    /// Why this device can reach no other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeviceStatus {
    pub name: String,
    pub connected: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_heard: Option<Timestamp>,
    /// What it has yet to confirm. Absent where that was not counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unconfirmed: Option<Unconfirmed>,
    /// At most this many of its changes are still to come here.
    pub incoming: u64,
    /// Why it is not connected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreached: Option<String>,
    /// What is wrong with it, beyond being off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Unconfirmed {
    pub changes: u64,
    pub forgets: u64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MailboxStatus {
    /// It holds no credential.
    pub place: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum Pairing {
    Inviting {
        code: String,
        ticket: String,
        /// Without that, only the ticket finds this device.
        #[serde(rename = "announced")]
        is_announced: bool,
    },
    Joining,
    Paired {
        with: String,
    },
    Failed {
        problem: String,
    },
}

impl Pairing {
    pub fn is_under_way(&self) -> bool {
        matches!(self, Self::Inviting { .. } | Self::Joining)
    }
}

impl Unconfirmed {
    /// Such as `3 changes and 1 forget`. `None` where all is confirmed.
    pub fn in_words(self) -> Option<String> {
        let counted = |(count, what): (u64, &str)| match count {
            0 => None,
            1 => Some(format!("1 {what}")),
            _ => Some(format!("{count} {what}s")),
        };
        let counts = [(self.changes, "change"), (self.forgets, "forget")].into_iter().filter_map(counted);
        Some(Vec::from_iter(counts).join(" and ")).filter(|words| !words.is_empty())
    }
}
