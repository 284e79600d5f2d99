//! What the user is told of a mailbox that fails. It holds no credential.

use std::error::Error as _;

use cliplog_protocol::model::Mailbox;
use cliplog_protocol::{Error, Reason};

const CAUSE_LIMIT: usize = 200;
const HINT: &str = "Check its place and its login, and run `cliplog sync mailbox` again.";

pub fn unanswered() -> Error {
    Error::new(Reason::StorageFailed, "The mailbox did not answer.", HINT)
}

pub fn failure(mailbox: &Mailbox, verb: &str, error: &object_store::Error) -> Error {
    let cause = match error {
        object_store::Error::PermissionDenied { .. } | object_store::Error::Unauthenticated { .. } => {
            "it refuses the login".to_owned()
        }
        _ => root_cause(mailbox, error),
    };
    Error::new(Reason::StorageFailed, format!("The mailbox cannot be {verb}: {cause}."), HINT)
}

/// A server's answer may quote the login, and may hold anything.
fn root_cause(mailbox: &Mailbox, error: &object_store::Error) -> String {
    let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let cause = root.map_or_else(|| error.to_string(), ToString::to_string);
    let (login, token) = match mailbox {
        Mailbox::Folder(_) => (None, None),
        Mailbox::S3 { login, token, .. } => (Some(login), token.as_ref()),
        Mailbox::WebDav { login, .. } => (login.as_ref(), None),
    };
    let secrets = login.into_iter().flat_map(|login| [&login.password, &login.user]).chain(token);
    let before_body = cause.split(['<', '\n']).next().unwrap_or_default().to_owned();
    let cause = secrets
        .filter(|secret| !secret.is_empty())
        .fold(before_body, |cause, secret| cause.replace(secret, "…"));
    let cause = String::from_iter(cause.chars().filter(|c| !c.is_control()).take(CAUSE_LIMIT));
    cause.trim_end_matches([' ', ':', '.']).to_owned()
}
