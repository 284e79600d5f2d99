//! Starting the daemon in the background, apart from whoever asked for it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use cliplog_api::local::Client;
use cliplog_service::Folders;

/// The daemon's first line of output says how its start went.
pub const READY: &str = "ready";
const RIVAL_PATIENCE: Duration = Duration::from_secs(10);
const LOG_LIMIT: u64 = 1 << 20;

/// Where `stop` notes which daemon it stopped, so that a connected `mcp` does not undo it.
pub fn stop_note(folders: &Folders) -> std::path::PathBuf {
    folders.state.join("stopped")
}

pub fn connect_or_start(folders: &Folders) -> Result<Client> {
    let deadline = Instant::now() + RIVAL_PATIENCE;
    loop {
        if let Ok(client) = Client::connect(folders) {
            return Ok(client);
        }
        let report = spawn(folders).context("cannot start the daemon")?;
        // Of several started at once one wins, and one that is stopping soon lets go.
        if report != READY && (report != crate::daemon::RIVAL || Instant::now() > deadline) {
            let log = format!("the daemon ended at once; see {}", folders.log_file().display());
            bail!(if report.is_empty() { log } else { report });
        } else if report != READY {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

fn spawn(folders: &Folders) -> Result<String> {
    Folders::make_private(&folders.state)?;
    let is_long = fs::metadata(folders.log_file()).is_ok_and(|log| log.len() > LOG_LIMIT);
    let log = Folders::private_file().append(!is_long).truncate(is_long).open(folders.log_file())?;
    let mut command = Command::new(env::current_exe()?);
    command
        .args(["daemon", "--detach"])
        .current_dir(&folders.state)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(log);
    if folders.is_isolated {
        command.env("CLIPLOG_HOME", &folders.state);
    }
    #[cfg(windows)]
    keep_own_handles();
    let mut middle = command.spawn()?;
    let report = middle.stdout.take().and_then(|output| BufReader::new(output).lines().next()).transpose()?;
    middle.wait()?;
    Ok(report.unwrap_or_default())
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
    {
        const DETACHED_IN_NEW_GROUP: u32 = 0x0000_0208;
        std::os::windows::process::CommandExt::creation_flags(&mut command, DETACHED_IN_NEW_GROUP);
    }
    Ok(command.arg("daemon").env(crate::daemon::REPORT_VARIABLE, "1").spawn().map(drop)?)
}
