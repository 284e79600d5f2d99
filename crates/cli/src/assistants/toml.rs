//! The entry in Codex's TOML, by the same rules as in JSON.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, value};

use super::entry::{ARGUMENTS, HOME_VARIABLE, Removal, own_home};
use crate::files::with_line_ends_of;

fn is_indirect(server: &dyn TableLike) -> bool {
    let first_argument = server.get("args").and_then(|arguments| arguments.get(0));
    let is_wrapped = first_argument.is_some_and(|first| first.as_str() != Some("mcp"));
    is_wrapped || server.contains_key("url")
}

pub fn add(text: &str, program: &str) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let mut parent = Table::new();
    parent.set_implicit(true);
    let servers = document.entry("mcp_servers").or_insert(Item::Table(parent)).as_table_like_mut();
    let server = servers
        .and_then(|servers| servers.entry("cliplog").or_insert(toml_edit::table()).as_table_like_mut());
    let server = server.context("`mcp_servers` is not a table of servers")?;
    if is_indirect(server) {
        return Ok(text.to_owned());
    }
    let has_program = server.get("command").and_then(Item::as_str) == Some(program);
    let has_arguments = server.get("args").is_some_and(|arguments| arguments.get(1).is_some());
    let has_home = server.get("env").is_some_and(|variables| variables.get(HOME_VARIABLE).is_some());
    let folder = own_home().filter(|_| !has_home);
    if has_program && has_arguments && folder.is_none() {
        return Ok(text.to_owned());
    }
    if !has_program {
        server.insert("command", value(program));
    }
    if !has_arguments {
        server.insert("args", value(Array::from_iter(ARGUMENTS)));
    }
    if let Some(folder) = folder
        && let Some(variables) = server.entry("env").or_insert(value(InlineTable::new())).as_table_like_mut()
    {
        variables.insert(HOME_VARIABLE, value(folder));
    }
    Ok(with_line_ends_of(text, document.to_string()))
}

pub fn remove(text: &str) -> Result<Removal<String>> {
    let mut document: DocumentMut = text.parse()?;
    let Some(servers) = document.get_mut("mcp_servers").and_then(Item::as_table_like_mut) else {
        return Ok(Removal::NoEntry);
    };
    let Some(server) = servers.get("cliplog").and_then(Item::as_table_like) else {
        return Ok(Removal::NoEntry);
    };
    let home = server.get("env").and_then(|variables| variables.get(HOME_VARIABLE)?.as_str());
    if is_indirect(server) || home != own_home().as_deref() {
        return Ok(Removal::Left);
    }
    servers.remove("cliplog");
    Ok(Removal::Removed(with_line_ends_of(text, document.to_string())))
}
