//! `cliplog daemon`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, process, thread};

use anyhow::{Error, Result};
use cliplog_api::environment;
use cliplog_api::http::KeyedListener;
use cliplog_api::local::{Daemon, GuestSocket};
use cliplog_api::telemetry::Telemetry;
use cliplog_service::{Backend, Folders, Host, Options, Service, Session};
use tokio_util::sync::CancellationToken;
use tracing::level_filters::LevelFilter;

use super::handshake::Report;
use super::{migration, takeover};
use crate::{logging, login, program, signals};

/// Calls that wait are capped below this, so that others always get a thread.
const BLOCKING_THREADS: usize = 96;

/// Replaces the windows of older versions.
pub type ReplaceWindows = fn(&Folders) -> Result<()>;

pub fn run(ephemeral: bool, model_program: Option<PathBuf>, replace_windows: ReplaceWindows) -> Result<()> {
    serve(ephemeral, model_program, replace_windows).inspect_err(|error| Report::of(error).send())?;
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

fn serve(ephemeral: bool, model_program: Option<PathBuf>, replace_windows: ReplaceWindows) -> Result<()> {
    logging::start("CLIPLOG_LOG", LevelFilter::INFO)?;
    let backend = environment::parsed("CLIPLOG_BACKEND", "x11, wayland or memory").map_err(Error::msg)?;
    let _telemetry = Telemetry::from_env().map_err(Error::msg)?;
    let folders = Folders::find()?;
    let (socket, predecessor) = takeover::claim(&folders, !ephemeral)?;
    let keeps_private_clipboard = predecessor.as_ref().is_some_and(|older| older.has_private_clipboard);
    let backend = if keeps_private_clipboard { Some(Backend::Memory) } else { backend };
    // On a full disk, clients then know less.
    drop(fs::write(folders.pid_file(), process::id().to_string()));
    drop(fs::write(folders.migration_note(), ""));
    let guest_socket = GuestSocket::bind(&folders);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(BLOCKING_THREADS)
        .enable_all()
        .build()?;
    #[cfg(unix)]
    let _file_size_handler = runtime.block_on(guard_process())?;

    let options = Options { folders: folders.clone(), ephemeral, backend, session: Session::from_env() };
    let on_progress = Box::new(migration::reporter(&folders));
    let host = Host { model_program, on_progress, ..Host::default() };
    let started = Service::start_on(options, host);
    migration::remove_note(&folders);
    let service = started?;
    if let Some(predecessor) = predecessor {
        predecessor.put_clipboard_back(&service);
    }
    if !folders.is_isolated && !ephemeral && program::runs_as_owner(&folders) {
        warn_of(login::follow_upgrade(&folders));
    }

    let owner = service.owner();
    let guests = service.guests();
    let api = KeyedListener::new(guests.clone(), runtime.handle().clone(), owner.access());
    let stop = CancellationToken::new();
    let daemon = Arc::new(Daemon { owner, guests: guests.clone(), api, stop: stop.clone() });
    serve_on_thread("socket", move || socket.serve(&daemon))?;
    match guest_socket {
        Ok(socket) => serve_on_thread("guest socket", || socket.serve(guests))?,
        // Recording goes on without the assistants.
        Err(error) => tracing::error!("cannot use {}: {error}", folders.guest_socket().display()),
    }
    Report::Ready.send();
    let own_folders = folders.clone();
    thread::Builder::new().name("upgrade".into()).spawn(move || {
        warn_of(program::update_copy(&own_folders));
        warn_of(replace_windows(&own_folders));
    })?;

    runtime.block_on(signals::until_stopped(&stop))?;
    stop.cancel();
    service.stop();
    runtime.shutdown_background();
    drop(fs::remove_file(folders.pid_file()));
    tracing::info!("stopped");
    Ok(())
}

/// What an upgrade leaves undone does not stop recording.
fn warn_of(outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::warn!("{error:#}");
    }
}

/// A daemon that cannot be reached must not go on as if it could.
fn serve_on_thread(name: &'static str, serve: impl FnOnce() + Send + 'static) -> Result<()> {
    thread::Builder::new().name(name.into()).spawn(move || {
        drop(catch_unwind(AssertUnwindSafe(serve)));
        tracing::error!("the {name} has failed, so the daemon ends");
        process::exit(2);
    })?;
    Ok(())
}

/// A core dump would hold the master key and copied text. With the handler that this returns, a limit
/// on file size fails a write as a full disk does, and ends nothing.
#[cfg(unix)]
async fn guard_process() -> Result<tokio::signal::unix::Signal> {
    use rustix::process::{Resource, Rlimit, Signal, setrlimit};
    use tokio::signal::unix::{SignalKind, signal};
    setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    Ok(signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?)
}
