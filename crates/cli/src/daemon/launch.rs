//! Starting the daemon in the background, apart from whoever asked for it.

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs, mem, thread};

use anyhow::{Context, Result, bail, ensure};
use cliplog_protocol::{Folders, Stuck};

use super::handshake::{self, Report};

const START_TIMEOUT: Duration = Duration::from_secs(60);
const RIVAL_TIMEOUT: Duration = Duration::from_secs(10);
/// A daemon soon has its guest socket, even one that was deleted, unless it is of the first release.
const GUEST_SOCKET_TIMEOUT: Duration = Duration::from_secs(2);
const RETRY_DELAY: Duration = Duration::from_millis(20);
const LOG_LIMIT: u64 = 1 << 20;
#[cfg(windows)]
pub const DETACHED_IN_NEW_GROUP: u32 = 0x0000_0208;

/// Where `stop` notes which daemon it stopped, so that a connected `mcp` does not undo it.
pub fn stop_note(folders: &Folders) -> std::path::PathBuf {
    folders.state.join("stopped")
}

pub fn connect_or_start<T>(folders: &Folders, connect: impl Fn() -> io::Result<T>) -> Result<T> {
    let start = Instant::now();
    let mut has_started_one = false;
    loop {
        let error = match connect() {
            Ok(client) => return Ok(client),
            Err(error) if Stuck::behind(&error).is_some() => return Err(error.into()),
            Err(error) => error,
        };
        let log = folders.log_file();
        let lacks_socket = error.kind() == io::ErrorKind::NotFound && start.elapsed() > GUEST_SOCKET_TIMEOUT;
        match spawn(folders).context("cannot start the daemon")? {
            Some(Report::Ready) if !has_started_one => has_started_one = true,
            Some(Report::Failed(why)) => bail!(why),
            Some(Report::Ready) | None => bail!("the daemon ended at once; see {}", log.display()),
            Some(Report::Rival) if lacks_socket || start.elapsed() > RIVAL_TIMEOUT => bail!(
                "a daemon is running that cannot be reached, as after an upgrade ({error}); \
                 run `cliplog stop`, then `cliplog start`"
            ),
            // Of several started at once one wins, and one that is stopping soon lets go.
            Some(Report::Rival) => thread::sleep(RETRY_DELAY),
        }
    }
}

/// This program, with none of the caller's streams, and its errors in a log.
pub fn background_command(folders: &Folders, log: &Path) -> Result<Command> {
    Folders::make_private(&folders.state)?;
    let is_long = fs::metadata(log).is_ok_and(|log| log.len() > LOG_LIMIT);
    let log = Folders::private_file().append(!is_long).truncate(is_long).open(log)?;
    let mut command = Command::new(env::current_exe()?);
    command.current_dir(&folders.state).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
    if folders.is_isolated {
        command.env("CLIPLOG_HOME", &folders.state);
    }
    #[cfg(windows)]
    keep_own_handles();
    Ok(command)
}

fn spawn(folders: &Folders) -> Result<Option<Report>> {
    let mut command = background_command(folders, &folders.log_file())?;
    let mut middle = command.args(["daemon", "--detach"]).stdout(Stdio::piped()).spawn()?;
    let output = middle.stdout.take().context("it has no output")?;
    let (sender, line) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(BufReader::new(output).lines().next()))?;
    middle.wait()?;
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

/// A Windows child inherits every inheritable handle, and would hold the caller's pipes open.
#[cfg(windows)]
#[expect(unsafe_code)]
fn keep_own_handles() {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    for handle in [
        std::io::stdin().as_raw_handle(),
        std::io::stdout().as_raw_handle(),
        std::io::stderr().as_raw_handle(),
    ] {
        // SAFETY: it only changes a flag, and fails harmlessly on a handle that is not valid.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Clients kill a server's process group or tree, so the daemon gets its own session and another parent.
pub fn detach() -> Result<()> {
    let mut command = Command::new(env::current_exe()?);
    #[cfg(unix)]
    rustix::process::setsid()?;
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, DETACHED_IN_NEW_GROUP);
    command.arg("daemon").env(handshake::VARIABLE, "1").spawn()?;
    Ok(())
}
