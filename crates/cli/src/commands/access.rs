//! `api` and `key`.

use anyhow::{Context, Result};
use cliplog_api::local::{ApiChange, Request};
use cliplog_service::model::Access;
use cliplog_service::{Folders, keys};

use crate::arguments::{Api, Key};
use crate::link::Link;
use crate::terminal::print;

pub fn api(command: Api) -> Result<()> {
    let change = match command {
        Api::Enable { port } => ApiChange::Enable(port),
        Api::Disable => ApiChange::Disable,
        Api::Rotate => ApiChange::Rotate,
        Api::Key | Api::Connect => ApiChange::None,
    };
    let mut link = Link::open()?;
    let access = link.ask::<Option<Access>>(Request::Api(change))?;
    let access = access.filter(|access| access.enabled || !matches!(command, Api::Connect));
    let Access { port, key, .. } = access.context("the API is off; run `cliplog api enable`")?;
    Ok(print(match command {
        Api::Enable { .. } => {
            format!("Serving /mcp and /v1 on http://127.0.0.1:{port}. `cliplog api key` prints the key.")
        }
        Api::Disable => "The API is off.".into(),
        Api::Rotate => "The old key no longer works. `cliplog api key` prints the new one.".into(),
        Api::Key => key,
        Api::Connect => {
            let line = format!(
                "claude mcp add --transport http cliplog http://127.0.0.1:{port}/mcp --header \"x-api-key: {key}\""
            );
            link.send(Request::CopyConcealed, line.as_bytes())?;
            "The command is on the clipboard, and not in the history. Paste it into a terminal.".into()
        }
    })?)
}

pub fn key(command: Key) -> Result<()> {
    let folders = Folders::find()?;
    match command {
        Key::Path => {}
        Key::ToKeyring => keys::move_to_keyring(&folders)?,
        Key::ToFile => keys::move_to_file(&folders)?,
    }
    Ok(print(keys::place(&folders))?)
}
