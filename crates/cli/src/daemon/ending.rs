//! Stopping the daemon, also one that does not answer, or does not exit when it is asked.

use std::fs::File;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cliplog_protocol::{Client, Folders, Stuck, call};

const EXIT_TIMEOUT: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(2);

/// Returns once its connections have closed.
pub fn stop(folders: &Folders, mut client: Client) -> Result<()> {
    // The daemon may be gone before its answer is out.
    let unanswered = client.call(call::Stop).err().as_ref().and_then(Stuck::behind);
    match unanswered.or_else(|| client.await_exit().err()) {
        Some(Stuck { pid }) => end(folders, pid),
        None => Ok(()),
    }
}

/// It gets a chance to stop in order first. A kill loses only the copies that wait for the disk.
pub fn end(folders: &Folders, pid: Option<u32>) -> Result<()> {
    let pid = pid.context("the daemon does not answer, and its pid is not known; end it by hand")?;
    let has_exited = || lets_go_in_time(folders);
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

/// The daemon holds its lock until it has gone.
pub fn lets_go_in_time(folders: &Folders) -> bool {
    let began = Instant::now();
    let is_held = || File::open(folders.daemon_lock()).is_ok_and(|lock| lock.try_lock_shared().is_err());
    while is_held() {
        if began.elapsed() > EXIT_TIMEOUT {
            return false;
        }
        thread::sleep(POLL);
    }
    true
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
