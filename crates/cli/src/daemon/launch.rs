//! Starting the daemon in the background, apart from whoever asked for it.

use std::io::{self, BufRead, BufReader, PipeWriter};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, mem, thread};

use anyhow::{Context, Result, bail, ensure};
use cliplog_protocol::{Folders, Stuck};

use super::handshake::{self, Report};
use super::{inheritance, takeover};
use crate::program;

const START_TIMEOUT: Duration = Duration::from_secs(60);
const RIVAL_TIMEOUT: Duration = Duration::from_secs(10);
/// A daemon soon has its sockets, even one that was deleted.
const SOCKET_TIMEOUT: Duration = Duration::from_secs(2);
const RETRY_DELAY: Duration = Duration::from_millis(20);
const LOG_LIMIT: u64 = 1 << 20;

/// Where `stop` notes which daemon it stopped, so that a connected `mcp` does not undo it.
pub fn stop_note(folders: &Folders) -> std::path::PathBuf {
    folders.state.join("stopped")
}

pub fn connect_or_start<T>(folders: &Folders, connect: impl Fn() -> io::Result<T>) -> Result<T> {
    let mut rival_since = None;
    let mut has_started_one = false;
    loop {
        let error = match connect() {
            Ok(client) => return Ok(client),
            Err(error) if Stuck::behind(&error).is_some() => return Err(error.into()),
            Err(error) => error,
        };
        let log = folders.log_file();
        match spawn(folders).context("cannot start the daemon")? {
            Some(Report::Ready) if !has_started_one => has_started_one = true,
            Some(Report::Failed(why)) => bail!(why),
            Some(Report::Ready) | None => bail!("the daemon ended at once; see {}", log.display()),
            // Of several started at once one wins, and one that is stopping soon lets go.
            Some(Report::Rival) => {
                let since = rival_since.get_or_insert_with(Instant::now);
                let timeout =
                    if error.kind() == io::ErrorKind::NotFound { SOCKET_TIMEOUT } else { RIVAL_TIMEOUT };
                ensure!(
                    since.elapsed() < timeout,
                    "a daemon is running that cannot be reached ({error}); run `cliplog stop`, then `cliplog start`"
                );
                thread::sleep(RETRY_DELAY);
            }
        }
    }
}

/// Starts a daemon, which takes over from the older one that runs.
pub fn replace_older(folders: &Folders) -> Result<()> {
    match spawn(folders).context("cannot replace the daemon of an older version")? {
        // A rival is another client's new daemon.
        Some(Report::Ready | Report::Rival) => Ok(()),
        Some(Report::Failed(why)) => bail!(why),
        None => bail!("the new daemon ended at once; see {}", folders.log_file().display()),
    }
}

fn open_log(folders: &Folders, log: &Path) -> Result<fs::File> {
    Folders::make_private(&folders.state)?;
    let is_long = fs::metadata(log).is_ok_and(|log| log.len() > LOG_LIMIT);
    Ok(Folders::private_file().append(!is_long).truncate(is_long).open(log)?)
}

/// This program, in the environment of the process that it is to replace, if there is one.
fn own_command(folders: &Folders, replaced: Option<u32>) -> Result<Command> {
    let mut command = Command::new(program::path_to_run(folders)?);
    if let Some(pid) = replaced {
        inheritance::take_environment(&mut command, pid);
    }
    if folders.is_isolated {
        command.env("CLIPLOG_HOME", &folders.state);
    }
    #[cfg(windows)]
    super::windows::set_apart(&mut command);
    Ok(command)
}

/// The same with none of the caller's streams, and its errors in a log.
pub fn background_command(folders: &Folders, log: &Path, replaced: Option<u32>) -> Result<Command> {
    let log = open_log(folders, log)?;
    #[cfg(unix)]
    keep_descriptors_from_children();
    let mut command = own_command(folders, replaced)?;
    command.current_dir(&folders.state).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
    Ok(command)
}

/// A lock or a pipe that this program was handed, as by `flock`, must not live on in the daemon.
#[cfg(unix)]
#[expect(unsafe_code)]
fn keep_descriptors_from_children() {
    use rustix::io::{FdFlags, fcntl_setfd};
    const FIRST_AFTER_STREAMS: i32 = 3;
    let open = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let numbers = open.filter_map(|file| file.file_name().to_str()?.parse().ok());
    for number in numbers.filter(|&number| number >= FIRST_AFTER_STREAMS) {
        // SAFETY: it only sets a flag that Rust's own descriptors have, and fails on one that has been closed.
        _ = fcntl_setfd(unsafe { std::os::fd::BorrowedFd::borrow_raw(number) }, FdFlags::CLOEXEC);
    }
}

/// Starts a daemon that writes its report to `output`.
fn start_apart(folders: &Folders, output: PipeWriter) -> Result<()> {
    #[cfg(windows)]
    if super::windows::is_in_job() {
        let log = open_log(folders, &folders.log_file())?;
        match super::windows::start_daemon_under_shell(folders, &output, &log) {
            Ok(()) => return Ok(()),
            Err(error) => tracing::debug!("the shell cannot be the daemon's parent: {error}"),
        }
    }
    let mut middle = background_command(folders, &folders.log_file(), None)?;
    middle.args(["daemon", "--detach"]).stdout(output).status()?;
    Ok(())
}

fn spawn(folders: &Folders) -> Result<Option<Report>> {
    let (report, output) = io::pipe()?;
    start_apart(folders, output)?;
    let (sender, line) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(BufReader::new(report).lines().next()))?;
    let mut progress = None;
    let report = loop {
        if let Ok(line) = line.recv_timeout(START_TIMEOUT) {
            break line.transpose()?;
        }
        let noted = fs::metadata(folders.migration_note()).and_then(|note| note.modified()).ok();
        let is_migrating = mem::replace(&mut progress, noted) != noted;
        ensure!(
            is_migrating,
            "it has not come up in time; see `cliplog status` and {}",
            folders.log_file().display()
        );
    };
    Ok(report.as_deref().and_then(Report::parse))
}

/// Clients kill a server's process group or tree, so the daemon gets its own session and another parent.
pub fn detach() -> Result<()> {
    #[cfg(unix)]
    rustix::process::setsid()?;
    let folders = Folders::find()?;
    let replaced = takeover::older_daemon(&folders).map(|older| older.daemon.pid);
    let mut command = own_command(&folders, replaced)?;
    command.arg("daemon").env(handshake::VARIABLE, "1").spawn()?;
    Ok(())
}
