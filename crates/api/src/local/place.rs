//! A listening socket, which is made again where its file is deleted.

use std::io;
use std::path::PathBuf;

use cliplog_protocol::address::{self, Listener, Stream};
use interprocess::local_socket::traits::Listener as _;

pub(super) struct Place {
    listener: Listener,
    path: PathBuf,
    watch: platform::Watch,
}

impl Place {
    /// The caller holds the daemon's lock.
    pub fn bind(path: PathBuf) -> io::Result<Self> {
        let listener = address::listen(&path)?;
        Ok(Self { watch: platform::Watch::of(&path)?, listener, path })
    }

    pub fn accept(&mut self) -> io::Result<Stream> {
        while !self.watch.await_client(&self.listener, &self.path) {
            if let Ok(anew) = Self::bind(self.path.clone()) {
                tracing::warn!("{} was deleted, and is made again", self.path.display());
                *self = anew;
            }
        }
        self.listener.accept()
    }
}

#[cfg(unix)]
mod platform {
    use std::os::fd::OwnedFd;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    use std::path::Path;
    use std::time::Duration;
    use std::{fs, io, thread};

    use cliplog_protocol::address::{self, Listener};
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    const POLL_INTERVAL: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };
    /// Whoever removes a whole folder must be able to finish.
    const GRACE: Duration = Duration::from_millis(50);

    pub struct Watch {
        inode: u64,
        /// Readable after a change in the folder. Without it, the file is looked at in turns.
        changes: Option<OwnedFd>,
    }

    impl Watch {
        pub fn of(path: &Path) -> io::Result<Self> {
            Ok(Self { changes: path.parent().and_then(changes_in), inode: fs::metadata(path)?.ino() })
        }

        /// Returns false where the socket must be made again.
        pub fn await_client(&mut self, listener: &Listener, path: &Path) -> bool {
            let Listener::UdSocket(socket) = listener;
            loop {
                let mut waited = vec![PollFd::new(socket, PollFlags::IN)];
                waited.extend(self.changes.iter().map(|changes| PollFd::new(changes, PollFlags::IN)));
                let timeout = self.changes.is_none().then_some(&POLL_INTERVAL);
                if poll(&mut waited, timeout).is_ok() && !waited[0].revents().is_empty() {
                    return true;
                }
                if let Some(changes) = &self.changes {
                    _ = rustix::io::read(changes, &mut [0; 4096]);
                }
                if !fs::metadata(path).is_ok_and(|file| file.ino() == self.inode) {
                    // The folder may be gone too, and its changes with it.
                    self.changes = None;
                    thread::sleep(GRACE);
                    if is_free(path) {
                        return false;
                    }
                }
            }
        }
    }

    /// The guest socket has a folder of its own, which is made again. The state folder is not.
    fn is_free(path: &Path) -> bool {
        if let Some(folder) = path.parent().filter(|folder| folder.ends_with("guest")) {
            drop(fs::DirBuilder::new().mode(0o700).create(folder));
        }
        address::connect(path).is_err()
    }

    #[cfg(target_os = "linux")]
    fn changes_in(folder: &Path) -> Option<OwnedFd> {
        use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
        let changes = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        let wanted = WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::MOVE_SELF;
        inotify::add_watch(&changes, folder, wanted).ok()?;
        Some(changes)
    }

    #[cfg(not(target_os = "linux"))]
    fn changes_in(_: &Path) -> Option<OwnedFd> {
        None
    }
}

#[cfg(windows)]
mod platform {
    use std::os::windows::fs::OpenOptionsExt;
    use std::path::Path;
    use std::{fs, io};

    use cliplog_protocol::address::Listener;

    const SHARE_READING_ONLY: u32 = 1;

    /// Holds the file with the pipe's name open, so that it cannot be deleted.
    pub struct Watch {
        _file: fs::File,
    }

    impl Watch {
        pub fn of(path: &Path) -> io::Result<Self> {
            Ok(Self { _file: fs::OpenOptions::new().read(true).share_mode(SHARE_READING_ONLY).open(path)? })
        }

        pub fn await_client(&mut self, _: &Listener, _: &Path) -> bool {
            true
        }
    }
}
