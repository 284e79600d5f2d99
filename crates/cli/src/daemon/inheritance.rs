//! A process that replaces an older one gets its environment.
//!
//! The client that notices an upgrade may have no display, as when an assistant or SSH has started it.

use std::process::Command;

/// Only Linux shows a process's environment, and only there is the desktop named in it.
#[cfg(target_os = "linux")]
pub fn take_environment(command: &mut Command, pid: u32) {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let Ok(block) = std::fs::read(format!("/proc/{pid}/environ")) else { return };
    // So it reads for a process that has just ended.
    if block.is_empty() {
        return;
    }
    command.env_clear();
    for variable in block.split(|&byte| byte == 0) {
        if let Some(equals) = variable.iter().position(|&byte| byte == b'=') {
            command.env(OsStr::from_bytes(&variable[..equals]), OsStr::from_bytes(&variable[equals + 1..]));
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub fn take_environment(_: &mut Command, _: u32) {}
