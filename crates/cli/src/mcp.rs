//! `cliplog mcp`: an MCP server that hands each tool call to the daemon.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};
use cliplog_api::environment;
use cliplog_api::http::Standalone;
use cliplog_api::local::{Client, Request};
use cliplog_api::mcp::{Offering, Server, ToolCall};
use cliplog_api::telemetry::Telemetry;
use cliplog_service::model::Toolset;
use cliplog_service::{Error, Folders, Reason};
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use tracing::level_filters::LevelFilter;

use crate::arguments::{Mcp, Tools};
use crate::{daemon, launch, link, stdio};

const IDLE_CONNECTIONS: usize = 4;

struct Relay {
    folders: Folders,
    idle: Mutex<Vec<Client>>,
    /// Held while a daemon is being started, and holds the stop note as it was at the last contact.
    known_stop: Mutex<Option<Vec<u8>>>,
    daemon_pid: AtomicU32,
}

impl Relay {
    fn connect(&self) -> Result<Client, Error> {
        let mut known_stop = self.known_stop.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let stop = std::fs::read(launch::stop_note(&self.folders)).ok();
        let client = match Client::connect(&self.folders) {
            Ok(client) => client,
            Err(_) if stop != *known_stop => {
                return Err(Error {
                    hint: "Ask the user to run `cliplog start`.".into(),
                    ..Error::unavailable("cliplog was stopped")
                });
            }
            Err(_) => launch::connect_or_start(&self.folders)
                .map_err(|error| Error::unavailable(format_args!("{error:#}")))?,
        };
        *known_stop = stop;
        if self.daemon_pid.swap(client.daemon.pid, Ordering::Relaxed) != client.daemon.pid {
            link::version_problem(&client).into_iter().for_each(|problem| tracing::warn!("{problem}"));
        }
        Ok(client)
    }

    fn call(&self, call: ToolCall, is_cancelled: &dyn Fn() -> bool) -> Result<Value, Error> {
        let (mut retries, request) = (usize::from(call.only_reads()), Request::Tool(call));
        loop {
            let idle = self
                .idle
                .lock()
                .ok()
                .and_then(|mut idle| std::iter::from_fn(|| idle.pop()).find(Client::is_open));
            let mut client = idle.map_or_else(|| self.connect(), Ok)?;
            match client.exchange_unless(&request, is_cancelled) {
                Ok(answer) => {
                    if let Some(mut idle) = self.idle.lock().ok().filter(|idle| idle.len() < IDLE_CONNECTIONS)
                    {
                        idle.push(client);
                    }
                    return answer;
                }
                Err(_) if is_cancelled() => {
                    return Err(Error::new(Reason::Busy, "The call was cancelled.", ""));
                }
                Err(_) if retries > 0 => retries -= 1,
                Err(_) => return Err(Error::unavailable("the daemon ended during the call")),
            }
        }
    }
}

pub fn run(arguments: Mcp) -> Result<()> {
    daemon::start_logging("MCP_LOG_LEVEL", LevelFilter::WARN)?;
    let settings = || -> Result<_, String> {
        let is_http =
            environment::choice("MCP_TRANSPORT_TYPE", &[("stdio", false), ("http", true)])?.unwrap_or(false);
        let http = (is_http || arguments.http).then(Standalone::from_env).transpose()?;
        Ok((http, environment::switch("CLIPBOARD_READ_ONLY")? || arguments.read_only, Telemetry::from_env()?))
    };
    let (http, read_only, _telemetry) = settings().map_err(anyhow::Error::msg)?;
    let is_open = http.as_ref().is_some_and(|http| !http.is_authenticated());
    let toolset = match arguments.tools {
        Some(Tools::Live) => Toolset::Live,
        Some(_) if is_open => {
            bail!("history is never served without a credential; set MCP_AUTH_MODE, or use --tools live")
        }
        None if is_open => Toolset::Live,
        Some(Tools::History) => Toolset::History,
        Some(Tools::All) | None => Toolset::All,
    };
    let folders = Folders::find()?;
    let known_stop = std::fs::read(launch::stop_note(&folders)).ok().into();
    let relay =
        Arc::new(Relay { folders, idle: Mutex::default(), known_stop, daemon_pid: AtomicU32::new(0) });
    let starter = relay.clone();
    let starting =
        std::thread::spawn(move || drop(starter.connect().inspect_err(|error| tracing::warn!("{error}"))));
    let runner = Arc::new(move |call, is_cancelled: &dyn Fn() -> bool| relay.call(call, is_cancelled));
    let server = Server { offering: Offering { toolset, read_only }, runner };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let stop = CancellationToken::new();
    let outcome = runtime.block_on(async {
        let serve = async {
            match http {
                Some(http) => http.serve(server, stop.clone()).await,
                None => server.serve_stream(stdio::input(), stdio::output()).await,
            }
        };
        tokio::select! {
            outcome = serve => outcome.map_err(anyhow::Error::msg),
            stopped = daemon::until_stopped(&stop) => Ok(stopped?),
        }
    });
    runtime.shutdown_background();
    drop(starting.join());
    outcome
}
