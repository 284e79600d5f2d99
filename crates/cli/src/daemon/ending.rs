//! Ending a daemon that does not answer, or does not exit when it is asked.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cliplog_protocol::{Folders, address};

const EXIT_TIMEOUT: Duration = Duration::from_secs(5);

/// It gets a chance to stop in order first. A kill loses only the copies that wait for the disk.
pub fn end(folders: &Folders, pid: Option<u32>) -> Result<()> {
    let pid = pid.context("the daemon does not answer, and its pid is not known; end it by hand")?;
    // The daemon says nothing unasked, so this becomes readable when it has gone.
    let connection = address::connect(&folders.owner_socket()).ok();
    let has_exited =
        || connection.as_ref().is_none_or(|stream| address::is_readable(stream, EXIT_TIMEOUT) == Some(true));
    let cannot = || format!("cannot end the daemon (pid {pid})");
    #[cfg(unix)]
    {
        use rustix::process::Signal;
        signal(pid, Signal::TERM).and_then(|()| signal(pid, Signal::CONT)).with_context(cannot)?;
        if has_exited() {
            return Ok(());
        }
        signal(pid, Signal::KILL).with_context(cannot)?;
    }
    #[cfg(windows)]
    terminate(pid).with_context(cannot)?;
    ensure!(has_exited(), "the daemon (pid {pid}) does not end, as when its disk does not answer");
    Ok(())
}

/// It is no failure that the process has gone.
#[cfg(unix)]
fn signal(pid: u32, signal: rustix::process::Signal) -> Result<()> {
    use rustix::process::{Pid, kill_process};
    let pid = Pid::from_raw(pid.try_into()?).context("it is no pid")?;
    match kill_process(pid, signal) {
        Err(rustix::io::Errno::SRCH) => Ok(()),
        sent => Ok(sent?),
    }
}

#[cfg(windows)]
#[expect(unsafe_code)]
fn terminate(pid: u32) -> std::io::Result<()> {
    use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

    use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_TERMINATE, TerminateProcess};
    // SAFETY: the call takes no pointer.
    let handle = unsafe { OpenProcess(PROCESS_TERMINATE, 0, pid) };
    if handle.is_null() {
        return Err(std::io::Error::last_os_error());
    }
    // SAFETY: the handle is open, and nothing else owns it.
    let process = unsafe { OwnedHandle::from_raw_handle(handle) };
    // SAFETY: the handle is open.
    let is_ended = unsafe { TerminateProcess(process.as_raw_handle(), 1) } != 0;
    if is_ended { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}
