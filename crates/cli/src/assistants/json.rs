//! The entry in JSON, which may have comments.

use anyhow::{Result, anyhow};
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};

use super::entry::{ARGUMENTS, HOME_VARIABLE, Removal, own_home};
use crate::arguments::Assistant;

fn section_of(client: Assistant) -> &'static str {
    if client == Assistant::Vscode { "servers" } else { "mcpServers" }
}

/// Whether it reaches cliplog by an address or through another program.
fn is_indirect(server: &CstObject) -> bool {
    let arguments = server.array_value("args");
    let first_argument = arguments.and_then(|arguments| arguments.elements().into_iter().next());
    let is_wrapped = first_argument.is_some_and(|first| first.to_string() != r#""mcp""#);
    is_wrapped || server.get("url").or(server.get("httpUrl")).is_some()
}

/// An entry that is there keeps the arguments that were added to it, such as `--read-only`. An indirect one stays whole.
pub fn add(text: &str, program: &str, client: Assistant) -> Result<String> {
    let root = CstRootNode::parse(text, &Default::default())?;
    let section = section_of(client);
    let servers = root.object_value_or_create().and_then(|root| root.object_value_or_create(section));
    let server = servers.and_then(|servers| servers.object_value_or_create("cliplog"));
    let server = server.ok_or(anyhow!("`{section}` is not an object of servers"))?;
    if is_indirect(&server) {
        return Ok(text.to_owned());
    }
    if server.get("type").is_none()
        && matches!(client, Assistant::Vscode | Assistant::ClaudeCode | Assistant::Cursor)
    {
        server.append("type", "stdio".into());
    }
    match server.get("command") {
        Some(command) => command.set_value(program.into()),
        None => drop(server.append("command", program.into())),
    }
    let arguments = CstInputValue::Array(ARGUMENTS.map(Into::into).into());
    match server.get("args") {
        None => drop(server.append("args", arguments)),
        Some(bare) if server.array_value("args").is_some_and(|given| given.elements().len() <= 1) => {
            bare.set_value(arguments)
        }
        Some(_) => {}
    }
    if let Some(folder) = own_home()
        && let Some(variables) = server.object_value_or_create("env")
        && variables.get(HOME_VARIABLE).is_none()
    {
        variables.append(HOME_VARIABLE, folder.into());
    }
    Ok(root.to_string())
}

pub fn remove(text: &str, client: Assistant) -> Result<Removal<String>> {
    let root = CstRootNode::parse(text, &Default::default())?;
    let servers = root.object_value().and_then(|root| root.object_value(section_of(client)));
    let Some(entry) = servers.and_then(|servers| servers.get("cliplog")) else { return Ok(Removal::NoEntry) };
    if entry.object_value().is_none_or(|server| is_indirect(&server) || home_of(&server) != own_home()) {
        return Ok(Removal::Left);
    }
    entry.remove();
    Ok(Removal::Removed(root.to_string()))
}

fn home_of(server: &CstObject) -> Option<String> {
    server.object_value("env")?.get(HOME_VARIABLE)?.value()?.as_string_lit()?.decoded_value().ok()
}
