//! `api` and `key`.

use anyhow::{Context, Result, ensure};
use cliplog_protocol::model::Access;
use cliplog_protocol::{ApiChange, Folders, call};
use cliplog_service::keys;

use crate::arguments::{Api, Key};
use crate::client::Link;
use crate::terminal::print;

const API_OFF: &str = "the API is off; run `cliplog api enable`";

pub fn api(command: Api) -> Result<()> {
    let line = match command {
        Api::Enable { port } => {
            let Access { port, .. } = change(ApiChange::Enable(port))?;
            format!("Serving /mcp and /v1 on http://127.0.0.1:{port}. `cliplog api key` prints the key.")
        }
        Api::Disable => {
            change(ApiChange::Disable)?;
            "The API is off.".into()
        }
        Api::Rotate => {
            change(ApiChange::Rotate)?;
            "The old key no longer works. `cliplog api key` prints the new one.".into()
        }
        Api::Key => change(ApiChange::None)?.key,
        Api::Connect => {
            copy_connect_line()?;
            "The command is on the clipboard, and not in the history. Paste it into a terminal.".into()
        }
        Api::Socket => Folders::find()?.guest_socket().display().to_string(),
    };
    Ok(print(line)?)
}

fn change(change: ApiChange) -> Result<Access> {
    Link::open()?.call(call::Api(change))?.context(API_OFF)
}

fn copy_connect_line() -> Result<()> {
    let Access { enabled, port, key } = change(ApiChange::None)?;
    ensure!(enabled, API_OFF);
    let line = format!(
        "claude mcp add --transport http cliplog http://127.0.0.1:{port}/mcp --header \"x-api-key: {key}\""
    );
    Link::open()?.call(call::CopyConcealed(line.into()))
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
