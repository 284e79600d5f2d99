//! Adding cliplog to an assistant's settings, and leaving the rest of the file as it is.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use jsonc_parser::cst::{CstInputValue, CstRootNode};

use crate::arguments::Assistant;
use crate::files::{Saved, with_line_ends_of};
use crate::home::Home;

/// An assistant's settings, as they are and as they would be with cliplog.
pub struct Connection {
    pub path: PathBuf,
    pub before: Saved,
    pub after: String,
}

fn unusable(path: &Path) -> String {
    format!("{} cannot be used, and is left as it is", path.display())
}

impl Connection {
    pub fn plan(client: Assistant) -> Result<Self> {
        let path = settings_file(client)?;
        let before = Saved::read(&path).with_context(|| unusable(&path))?;
        let program = env::current_exe()?.to_string_lossy().into_owned();
        let after = match client {
            Assistant::Codex => in_toml(&before.text, &program),
            _ => in_json(&before.text, &program, client),
        };
        Ok(Self { after: after.with_context(|| unusable(&path))?, path, before })
    }

    pub fn is_made(&self) -> bool {
        self.after == self.before.text
    }

    pub fn make(&self) -> Result<()> {
        self.before.replace(&self.path, &self.after).with_context(|| unusable(&self.path))
    }
}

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
    Ok(with_line_ends_of(text, document.to_string()))
}
