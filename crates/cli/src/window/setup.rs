//! What the window's settings page changes.

use std::thread;

use anyhow::{Context, Result};
use cliplog_protocol::{Client, Folders};
use cliplog_window::{Settings, Setup, Value};

use super::config;
use crate::arguments::Assistant;
use crate::assistants::Connection;
use crate::daemon::launch;
use crate::login;

const ASSISTANTS: [(&str, Assistant); 6] = [
    ("Claude Code", Assistant::ClaudeCode),
    ("Claude Desktop", Assistant::ClaudeDesktop),
    ("Codex", Assistant::Codex),
    ("Cursor", Assistant::Cursor),
    ("VS Code", Assistant::Vscode),
    ("Gemini CLI", Assistant::Gemini),
];

pub struct Program(pub Folders);

impl Setup for Program {
    fn settings(&self) -> Result<Settings> {
        config::read(&self.0.config_file())
    }

    fn change(&self, key: &str, value: Value) -> Result<()> {
        config::change(&self.0.config_file(), key, value)
    }

    fn starts_at_login(&self) -> bool {
        login::is_installed()
    }

    fn start_at_login(&self, starts: bool) -> Result<()> {
        if starts { login::install().map(drop) } else { login::switch_off() }
    }

    fn assistants(&self) -> Vec<cliplog_window::Assistant> {
        let is_connected = |client| Connection::plan(client).is_ok_and(|connection| connection.is_made());
        ASSISTANTS
            .map(|(name, client)| cliplog_window::Assistant { name, is_connected: is_connected(client) })
            .into()
    }

    fn connect(&self, assistant: &str) -> Result<()> {
        let (_, client) =
            ASSISTANTS.into_iter().find(|(name, _)| *name == assistant).context("it is not known")?;
        Connection::plan(client)?.make()
    }

    fn start_daemon(&self, report: Box<dyn FnOnce(Result<(), String>) + Send>) {
        let folders = self.0.clone();
        thread::spawn(move || {
            let started = launch::connect_or_start(&folders, || Client::connect(&folders));
            report(started.map(drop).map_err(|error| format!("{error:#}")));
        });
    }

    fn release_memory(&self) {
        cliplog_service::release_memory();
    }
}
