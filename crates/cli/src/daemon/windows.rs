//! Starting a process on Windows with no console, and outside the job that a client ends with its server.

#![expect(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::{env, io};

use cliplog_protocol::Folders;
use cliplog_protocol::accounts::{self, succeeded};
use windows_sys::Win32::Foundation::{
    DUPLICATE_CLOSE_SOURCE, DUPLICATE_SAME_ACCESS, DuplicateHandle, HANDLE, HANDLE_FLAG_INHERIT,
    SetHandleInformation,
};
use windows_sys::Win32::System::JobObjects::{
    IsProcessInJob, JOB_OBJECT_LIMIT_BREAKAWAY_OK, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, QueryInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_UNICODE_ENVIRONMENT, CreateProcessW,
    DETACHED_PROCESS, DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT, GetCurrentProcess,
    InitializeProcThreadAttributeList, OpenProcess, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
    PROC_THREAD_ATTRIBUTE_PARENT_PROCESS, PROCESS_CREATE_PROCESS, PROCESS_DUP_HANDLE, PROCESS_INFORMATION,
    PROCESS_QUERY_LIMITED_INFORMATION, STARTF_USESTDHANDLES, STARTUPINFOEXW, UpdateProcThreadAttribute,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{FindWindowW, GetWindowThreadProcessId};
use windows_sys::w;

use super::handshake;

const APART: u32 = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;

/// The child gets no console, and leaves the job where that allows it.
pub fn set_apart(command: &mut Command) {
    // A child inherits every inheritable handle, and would hold the caller's pipes open.
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it only changes a flag, and fails harmlessly on a handle that is not valid.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(if may_leave_job() { APART | CREATE_BREAKAWAY_FROM_JOB } else { APART });
}

pub fn is_in_job() -> bool {
    let mut is_in_job = 0;
    // SAFETY: it writes to a live number.
    unsafe { IsProcessInJob(GetCurrentProcess(), null_mut(), &mut is_in_job) };
    is_in_job != 0
}

fn may_leave_job() -> bool {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    let size = size_of_val(&limits) as u32;
    // SAFETY: `size` bounds what is written. Where it fails, no flag is set.
    unsafe {
        let into = (&raw mut limits).cast();
        QueryInformationJobObject(null_mut(), JobObjectExtendedLimitInformation, into, size, null_mut());
    }
    limits.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0
}

/// Starts the daemon as a child of the user's own Explorer, as at login. It is then in none of the
/// client's jobs, and not in a packaged client's private view of the user's files.
pub fn start_daemon_under_shell(
    folders: &Folders,
    output: &impl AsHandle,
    errors: &impl AsHandle,
) -> io::Result<()> {
    let shell = shell()?;
    let lent = [Lent::to(&shell, output)?, Lent::to(&shell, errors)?];
    let streams = lent.each_ref().map(|lent| lent.handle);
    let parent = [shell.as_raw_handle()];
    let mut attributes = Attributes::with_room_for(2)?;
    attributes.add(PROC_THREAD_ATTRIBUTE_PARENT_PROCESS, &parent)?;
    attributes.add(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &streams)?;

    let mut startup =
        STARTUPINFOEXW { lpAttributeList: attributes.list.as_mut_ptr().cast(), ..Default::default() };
    startup.StartupInfo.cb = size_of_val(&startup) as u32;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    [startup.StartupInfo.hStdOutput, startup.StartupInfo.hStdError] = streams;
    let program = wide(crate::program::path_to_run(folders).map_err(io::Error::other)?);
    let mut line = wide("cliplog daemon");
    let variables = environment(folders);
    // The state folder may as yet be only in the client's private view.
    let folder = wide(env::var_os("SystemRoot").ok_or(io::ErrorKind::NotFound)?);
    let mut started = PROCESS_INFORMATION::default();
    // SAFETY: the texts end in NUL, all that is pointed at outlives the call, and the new handles are ours.
    unsafe {
        succeeded(CreateProcessW(
            program.as_ptr(),
            line.as_mut_ptr(),
            null(),
            null(),
            1,
            APART | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
            variables.as_ptr().cast(),
            folder.as_ptr(),
            (&raw const startup).cast(),
            &mut started,
        ))?;
        drop([started.hProcess, started.hThread].map(|handle| OwnedHandle::from_raw_handle(handle)));
    }
    Ok(())
}

/// The process of the taskbar. A child runs as its parent's user, who must therefore be this one.
fn shell() -> io::Result<OwnedHandle> {
    let rights = PROCESS_CREATE_PROCESS | PROCESS_DUP_HANDLE | PROCESS_QUERY_LIMITED_INFORMATION;
    let mut pid = 0;
    // SAFETY: the name ends in NUL, no window gives no process, and the handle is ours alone.
    let process = unsafe {
        GetWindowThreadProcessId(FindWindowW(w!("Shell_TrayWnd"), null()), &mut pid);
        HandleOrNull::from_raw_handle(OpenProcess(rights, 0, pid))
    };
    let process = OwnedHandle::try_from(process).map_err(|_| io::Error::last_os_error())?;
    let is_own = accounts::user_of(process.as_handle())? == accounts::own_user()?;
    if is_own { Ok(process) } else { Err(io::Error::other("the desktop is another user's")) }
}

fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// Windows wants the names in order, whatever their case.
fn environment(folders: &Folders) -> Vec<u16> {
    let mut added = vec![(OsString::from(handshake::VARIABLE), OsString::from("1"))];
    added.extend(folders.is_isolated.then(|| ("CLIPLOG_HOME".into(), folders.state.clone().into())));
    let by_name = |(name, value): (OsString, OsString)| (name.to_ascii_uppercase(), [name, value]);
    let variables = BTreeMap::from_iter(env::vars_os().chain(added).map(by_name));
    variables.values().flat_map(|pair| wide(pair.join(OsStr::new("=")))).chain([0]).collect()
}

/// A handle that another process has for a moment, since a child inherits only its parent's.
struct Lent<'p> {
    process: &'p OwnedHandle,
    handle: HANDLE,
}

impl<'p> Lent<'p> {
    fn to(process: &'p OwnedHandle, own: &impl AsHandle) -> io::Result<Self> {
        let own = own.as_handle().as_raw_handle();
        let mut handle = null_mut();
        // SAFETY: both handles are open, and it writes to a live value.
        succeeded(unsafe {
            DuplicateHandle(
                GetCurrentProcess(),
                own,
                process.as_raw_handle(),
                &mut handle,
                0,
                1,
                DUPLICATE_SAME_ACCESS,
            )
        })?;
        Ok(Self { process, handle })
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        let process = self.process.as_raw_handle();
        // SAFETY: it closes only the handle that was lent.
        unsafe {
            DuplicateHandle(process, self.handle, null_mut(), null_mut(), 0, 0, DUPLICATE_CLOSE_SOURCE)
        };
    }
}

/// What a new process is told beyond the usual. The list points at its values.
struct Attributes<'v> {
    list: Vec<usize>,
    values: std::marker::PhantomData<&'v [HANDLE]>,
}

impl<'v> Attributes<'v> {
    fn with_room_for(count: u32) -> io::Result<Self> {
        let mut size = 0;
        // SAFETY: with no list it only tells the size.
        unsafe { InitializeProcThreadAttributeList(null_mut(), count, 0, &mut size) };
        let mut list = vec![0; size.div_ceil(size_of::<usize>())];
        // SAFETY: the list has that size.
        succeeded(unsafe {
            InitializeProcThreadAttributeList(list.as_mut_ptr().cast(), count, 0, &mut size)
        })?;
        Ok(Self { list, values: Default::default() })
    }

    fn add(&mut self, attribute: u32, handles: &'v [HANDLE]) -> io::Result<()> {
        let list = self.list.as_mut_ptr().cast();
        let size = size_of_val(handles);
        // SAFETY: the list is set up, and the handles outlive it.
        succeeded(unsafe {
            UpdateProcThreadAttribute(
                list,
                0,
                attribute as usize,
                handles.as_ptr().cast(),
                size,
                null_mut(),
                null(),
            )
        })
    }
}

impl Drop for Attributes<'_> {
    fn drop(&mut self) {
        // SAFETY: the list is set up, and is not used again.
        unsafe { DeleteProcThreadAttributeList(self.list.as_mut_ptr().cast()) };
    }
}
