//! `setup`: adding cliplog to an assistant's settings, and leaving the rest of the file as it is.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow};
use jsonc_parser::cst::{CstInputValue, CstRootNode};

use crate::arguments::Assistant;
use crate::home::Home;
use crate::terminal::{block, print};

const BOM: &str = "\u{feff}";

fn settings_file(client: Assistant) -> Result<PathBuf> {
    let home = Home::find()?;
    Ok(match client {
        Assistant::ClaudeCode => home.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json"),
        Assistant::ClaudeDesktop => home.settings().join("Claude/claude_desktop_config.json"),
        Assistant::Codex => home.folder("CODEX_HOME", ".codex").join("config.toml"),
        Assistant::Cursor => home.join(".cursor/mcp.json"),
        Assistant::Vscode => home.settings().join("Code/User/mcp.json"),
        Assistant::Gemini => home.join(".gemini/settings.json"),
    })
}

pub fn run(client: Assistant, dry_run: bool) -> Result<()> {
    let path = settings_file(client)?;
    let unusable = || format!("{} cannot be used, and is left as it is", path.display());
    let saved = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read.with_context(unusable)?,
    };
    let (bom, before) = saved.split_at(if saved.starts_with(BOM) { BOM.len() } else { 0 });
    let program = env::current_exe()?.to_string_lossy().into_owned();
    let after = if client == Assistant::Codex {
        in_toml(before, &program)
    } else {
        in_json(before, &program, client)
    };
    let after = after.with_context(unusable)?;
    if after == before {
        return Ok(print(format_args!("{} has cliplog already.", path.display()))?);
    }
    print(format_args!("{}:", path.display()))?;
    show_change(before, &after)?;
    if !dry_run {
        replace(&path, &[bom, &after].concat()).with_context(unusable)?;
        print("Saved. Restart the assistant to connect it.")?;
    }
    Ok(())
}

/// An entry that is there keeps its arguments, such as `--read-only`. One that reaches cliplog by
/// an address or through another program stays whole.
fn in_json(text: &str, program: &str, client: Assistant) -> Result<String> {
    let root = CstRootNode::parse(text, &Default::default())?;
    let section = if client == Assistant::Vscode { "servers" } else { "mcpServers" };
    let servers = root.object_value_or_create().and_then(|root| root.object_value_or_create(section));
    let server = servers.and_then(|servers| servers.object_value_or_create("cliplog"));
    let server = server.ok_or(anyhow!("`{section}` is not an object of servers"))?;
    let first_argument =
        server.array_value("args").and_then(|arguments| arguments.elements().into_iter().next());
    let is_wrapped = first_argument.is_some_and(|first| first.to_string() != r#""mcp""#);
    if is_wrapped || server.get("url").or(server.get("httpUrl")).is_some() {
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
    if server.get("args").is_none() {
        server.append("args", CstInputValue::Array(vec!["mcp".into()]));
    }
    Ok(root.to_string())
}

fn in_toml(text: &str, program: &str) -> Result<String> {
    use toml_edit::{Array, DocumentMut, Item, Table, value};
    let mut document: DocumentMut = text.parse()?;
    let mut parent = Table::new();
    parent.set_implicit(true);
    let servers = document.entry("mcp_servers").or_insert(Item::Table(parent)).as_table_like_mut();
    let server = servers
        .and_then(|servers| servers.entry("cliplog").or_insert(toml_edit::table()).as_table_like_mut());
    let server = server.context("`mcp_servers` is not a table of servers")?;
    let first_argument = server.get("args").and_then(|arguments| arguments.get(0));
    let is_wrapped = first_argument.is_some_and(|first| first.as_str() != Some("mcp"));
    if is_wrapped
        || server.contains_key("url")
        || server.get("command").and_then(Item::as_str) == Some(program)
    {
        return Ok(text.to_owned());
    }
    server.insert("command", value(program));
    server.entry("args").or_insert(value(Array::from_iter(["mcp"])));
    let edited = document.to_string();
    Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

/// The edit is in one place, so the lines between the common start and end are the change.
fn show_change(before: &str, after: &str) -> std::io::Result<()> {
    let [before, after] = [before, after].map(|text| Vec::from_iter(text.lines()));
    let start = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
    let end =
        before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    [('-', before), ('+', after)].into_iter().try_for_each(|(sign, lines)| {
        lines[start..lines.len() - end]
            .iter()
            .try_for_each(|line| print(format_args!("{sign} {}", block(line))))
    })
}

pub fn replace(path: &Path, text: &str) -> Result<()> {
    // Dotfiles are often links, which a rename would replace.
    let path = &fs::canonicalize(path).unwrap_or(path.to_owned());
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}
