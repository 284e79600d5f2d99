//! `cliplog daemon`.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use cliplog_api::environment;
use cliplog_api::http::KeyedListener;
use cliplog_api::local::{Daemon, Socket};
use cliplog_api::telemetry::Telemetry;
use cliplog_service::{Folders, Options, Service, Session};
use tokio_util::sync::CancellationToken;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::{launch, terminal};

pub const RIVAL: &str = "a daemon is running already; see `cliplog status`";
/// Set for a daemon whose starter waits to hear how the start went.
pub const REPORT_VARIABLE: &str = "CLIPLOG_REPORT_START";
/// Calls that wait are capped below this, so that others always get a thread.
const BLOCKING_THREADS: usize = 96;

/// Only cliplog's own lines are logged, since libraries quote the messages that they carry.
pub fn start_logging(variable: &str, default: LevelFilter) -> Result<()> {
    use LevelFilter as Level;
    let (info, warn, error) = (Level::INFO, Level::WARN, Level::ERROR);
    let levels = [
        ("debug", Level::DEBUG),
        ("info", info),
        ("notice", info),
        ("warning", warn),
        ("warn", warn),
        ("err", error),
        ("error", error),
        ("crit", error),
        ("alert", error),
        ("emerg", error),
    ];
    let level = environment::choice(variable, &levels).map_err(anyhow::Error::msg)?.unwrap_or(default);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("cliplog", level)).init();
    Ok(())
}

/// Resolves on an interrupt, on a request to terminate, or when `stop` is cancelled.
pub async fn until_stopped(stop: &CancellationToken) -> std::io::Result<()> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_shutdown()?;
    tokio::select! {
        () = stop.cancelled() => {}
        Ok(()) = tokio::signal::ctrl_c() => {}
        _ = terminate.recv() => {}
    }
    Ok(())
}

pub fn run(ephemeral: bool) -> Result<()> {
    let report = |line: &str| environment::text(REPORT_VARIABLE).map(|_| terminal::print(line));
    serve(ephemeral, || drop(report(launch::READY)))
        .inspect_err(|error| drop(report(&format!("{error:#}"))))?;
    #[cfg(windows)]
    end_at_once();
    Ok(())
}

/// The usual exit kills the other threads and then tidies up, and can wait for ever on a lock that one held.
#[cfg(windows)]
#[expect(unsafe_code)]
fn end_at_once() {
    use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};
    // SAFETY: a process's own handle is always valid.
    unsafe { TerminateProcess(GetCurrentProcess(), 0) };
}

fn serve(ephemeral: bool, on_ready: impl FnOnce()) -> Result<()> {
    start_logging("CLIPLOG_LOG", LevelFilter::INFO)?;
    let backend =
        environment::parsed("CLIPLOG_BACKEND", "x11, wayland or memory").map_err(anyhow::Error::msg)?;
    let _telemetry = Telemetry::from_env().map_err(anyhow::Error::msg)?;
    let folders = Folders::find()?;
    let socket =
        Socket::claim(&folders).with_context(|| format!("cannot use {}", folders.state.display()))?;
    let socket = socket.ok_or(anyhow!(RIVAL))?;
    // A core dump would hold the master key and copied text.
    #[cfg(unix)]
    rustix::process::setrlimit(
        rustix::process::Resource::Core,
        rustix::process::Rlimit { current: Some(0), maximum: Some(0) },
    )?;
    let service = Service::start(Options { folders, ephemeral, backend, session: Session::from_env() })?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(BLOCKING_THREADS)
        .enable_all()
        .build()?;
    // With a handler, a limit on file size fails a write as a full disk does, and ends nothing.
    #[cfg(unix)]
    let _over_the_limit = runtime.block_on(async {
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::from_raw(
            rustix::process::Signal::XFSZ.as_raw(),
        ))
    })?;
    let (owner, guests) = (service.owner(), service.guests());
    let api = KeyedListener::new(guests.clone(), runtime.handle().clone(), owner.access());
    let daemon = Arc::new(Daemon { owner, guests, api, stop: CancellationToken::new() });
    let served = daemon.clone();
    std::thread::Builder::new().name("socket".into()).spawn(move || socket.serve(&served))?;
    on_ready();
    runtime.block_on(until_stopped(&daemon.stop))?;
    service.stop();
    runtime.shutdown_background();
    tracing::info!("stopped");
    Ok(())
}
