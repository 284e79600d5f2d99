//! The one place where a tool call is carried out, whichever transport brought it.

use cliplog_protocol::Result;
use cliplog_protocol::guest::{Tool, ToolCall};
use cliplog_service::Guests;
use serde_json::Value;

use super::catalogue::Nothing;
use super::{history, live, reply};
use crate::arguments::parse;

/// Marks an error as one in the arguments' shape, which the history tools answer in JSON-RPC's own way.
pub(super) const MALFORMED: &str = "malformed";

fn arguments<T: serde::de::DeserializeOwned>(given: Value) -> Result<T> {
    parse(given).map_err(|error| error.with(MALFORMED, true))
}

pub(crate) fn run(call: ToolCall, guests: &Guests, is_cancelled: &dyn Fn() -> bool) -> Result<Value> {
    let ToolCall { tool, arguments: given, client, has_history } = call;
    let guest = &guests.named(&client);
    if matches!(tool, Tool::Inspect | Tool::Variables | Tool::Status) {
        arguments::<Nothing>(given.clone())?;
    }
    match tool {
        Tool::Read => arguments::<live::Read>(given)?.run(guest, has_history),
        Tool::Write => arguments::<live::Write>(given)?.run(guest, has_history).map(reply::structured),
        Tool::Inspect => guest.inspect().map(reply::structured),
        Tool::Search => {
            guest.search(&arguments(given)?, history::SEARCH_ROOM, is_cancelled).map(reply::structured)
        }
        Tool::Entry => arguments::<history::GetEntry>(given)?.run(guest),
        Tool::Variables => Ok(reply::structured(history::Variables { variables: guest.variables()? })),
        Tool::Variable => arguments::<history::GetVariable>(given)?.run(guest),
        Tool::Set => arguments::<history::Set>(given)?.run(guest),
        Tool::Status => guest.status().map(reply::structured),
    }
}
