//! The one place where a tool call is carried out, whichever transport brought it.

use cliplog_protocol::Result;
use cliplog_protocol::guest::{Tool, ToolCall};
use cliplog_service::Guests;
use serde_json::Value;

use super::budget::Budget;
use super::catalogue::{self, Nothing};
use super::{history, leniency, live, reply};
use crate::arguments::parse;

/// Marks an error as one in the arguments' shape, which the history tools answer in JSON-RPC's own way.
pub(super) const MALFORMED: &str = "malformed";

fn arguments<T: serde::de::DeserializeOwned>(given: Value) -> Result<T> {
    parse(given).map_err(|error| error.with(MALFORMED, true))
}

pub(crate) fn run(call: ToolCall, guests: &Guests, is_cancelled: &dyn Fn() -> bool) -> Result<Value> {
    let ToolCall { tool, arguments: given, client, has_history, max_chars } = call;
    let budget = Budget::of(max_chars);
    // A limit of 0 or "" is never meant, so a client that sends one fills every unset argument.
    let fills_blanks = given["limit"].as_f64() == Some(0.0) || given["limit"] == "";
    let given = leniency::tidy(given, catalogue::input(tool));
    let guest = &guests.named(&client);
    if matches!(tool, Tool::Inspect | Tool::Variables | Tool::Status) {
        arguments::<Nothing>(given.clone())?;
    }
    match tool {
        Tool::Read => {
            arguments::<live::Read>(given)?.with_blanks(fills_blanks).run(guest, has_history, budget)
        }
        Tool::Write => {
            arguments::<live::Write>(given)?.run(guest, has_history, budget).map(reply::structured)
        }
        Tool::Inspect => guest.inspect().map(reply::structured),
        Tool::Search => history::search(guest, &arguments(given)?, budget, is_cancelled),
        Tool::Entry => arguments::<history::GetEntry>(given)?.run(guest, budget),
        Tool::Variables => history::variables(guest, budget),
        Tool::Variable => arguments::<history::GetVariable>(given)?.run(guest, budget),
        Tool::Set => arguments::<history::Set>(given)?.run(guest),
        Tool::Status => guest.status().map(reply::structured),
    }
}
