//! The threads and sockets of a device while sync is on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cliplog_protocol::model::Mailbox;
use cliplog_protocol::{Error, Reason, Result, without_panic};
use parking_lot::Mutex;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::device::Device;
use crate::exchange;
use crate::group::Group;
use crate::live::{Hub, blocking, keep_listening};
use crate::mailbox::{Client, Visitor, describe};

const SAVING_INTERVAL: Duration = Duration::from_secs(2);
const MAINTENANCE_INTERVAL: Duration = Duration::from_secs(3600);
const STOPPING_TIMEOUT: Duration = Duration::from_secs(2);
/// The least and the most time between two visits. A request to a server may cost money.
const FOLDER_VISITS: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(3));
const SERVER_VISITS: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(60));

pub struct Running {
    pub hub: Arc<Hub>,
    pub runtime: Handle,
    threads: Mutex<Option<(Runtime, JoinHandle<()>)>>,
    /// Locked during a visit.
    mailbox: Mutex<Option<(Client, Visitor)>>,
    pub mailbox_problem: Mutex<Option<String>>,
    /// Why the history cannot be read for sync, or its state not be saved.
    pub fault: Mutex<Option<String>>,
}

pub fn new_runtime() -> Result<Runtime> {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).thread_name("sync").enable_all().build().map_err(Error::storage)
}

impl Running {
    /// `on_removal` is called on a thread of its own, once the device is out of its group.
    pub fn start(device: Device, on_removal: impl FnOnce() + Send + 'static) -> Result<Arc<Self>> {
        let runtime = new_runtime()?;
        let hub = Hub::new(device);
        let listening = runtime.spawn(keep_listening(hub.clone()));
        let running = Arc::new(Self {
            hub,
            runtime: runtime.handle().clone(),
            threads: Mutex::new(Some((runtime, listening))),
            mailbox: Mutex::default(),
            mailbox_problem: Mutex::default(),
            fault: Mutex::default(),
        });
        running.runtime.spawn(running.clone().keep_visiting());
        let maintained = running.clone();
        running.runtime.spawn_blocking(move || {
            maintained.keep_maintaining();
            if maintained.hub.device.is_out() {
                std::thread::spawn(on_removal);
            }
        });
        Ok(running)
    }

    pub fn stop(&self) {
        let Some((runtime, listening)) = self.threads.lock().take() else { return };
        self.hub.is_stopped.send_replace(true);
        self.hub.device.replica.wake();
        // The others then know at once that this device is off.
        _ = runtime.block_on(async { timeout(STOPPING_TIMEOUT, listening).await });
        runtime.shutdown_timeout(STOPPING_TIMEOUT);
        if let Err(error) = self.hub.device.save() {
            tracing::warn!("some changes will be sent again: {}", error.message);
        }
    }

    /// Turns the history's changes into records, and saves the progress.
    fn keep_maintaining(&self) {
        let device = &self.hub.device;
        let mut saved_at = Instant::now();
        loop {
            let seen = device.replica.change_count();
            if *self.hub.is_stopped.borrow() || device.is_out() {
                return self.hub.announce();
            }
            let outcome = without_panic(|| {
                device.catch_up()?;
                device.maintain()?;
                self.hub.announce();
                if device.is_unsaved() && saved_at.elapsed() >= SAVING_INTERVAL {
                    saved_at = Instant::now();
                    device.save()?;
                }
                Ok(())
            });
            let has_work = device.is_unsaved() || outcome.is_err();
            *self.fault.lock() = outcome.err().map(|error| error.message.into());
            device.replica.await_change(seen, if has_work { SAVING_INTERVAL } else { MAINTENANCE_INTERVAL });
        }
    }

    async fn keep_visiting(self: Arc<Self>) {
        let mut changes = self.hub.changes();
        loop {
            let in_use = |group: &Group| group.mailbox.clone().filter(|_| group.has_ever_paired());
            let mailbox = self.hub.wait_for(|| self.hub.device.look(in_use)).await;
            changes.mark_unchanged();
            let running = self.clone();
            _ = blocking(&self.hub, move |_| running.visit(false)).await;
            let (least, most) = if let Mailbox::Folder(_) = mailbox { FOLDER_VISITS } else { SERVER_VISITS };
            sleep(least).await;
            _ = timeout(most - least, changes.changed()).await;
        }
    }

    /// A thorough visit reads again what was refused before.
    fn visit(&self, is_thorough: bool) -> Result<()> {
        let mut open = self.mailbox.lock();
        let Some(mailbox) = self.hub.device.look(|group| group.mailbox.clone()) else { return Ok(()) };
        let visited = self.keep_open(&mut open, mailbox).and_then(|(client, visitor)| {
            if is_thorough {
                visitor.try_all_again();
            }
            visitor.visit(&self.hub.device, client, &self.hub.connected())
        });
        *self.mailbox_problem.lock() = visited.as_ref().err().map(|error| error.message.to_string());
        visited
    }

    /// The one that is open, unless that is another or is gone.
    fn keep_open<'o>(
        &self,
        open: &'o mut Option<(Client, Visitor)>,
        mailbox: Mailbox,
    ) -> Result<&'o mut (Client, Visitor)> {
        // A folder on a disk that is not mounted must not be made anew.
        let is_gone = matches!(&mailbox, Mailbox::Folder(folder) if !folder.is_dir());
        let known = open.take().filter(|(client, _)| *client.mailbox() == mailbox && !is_gone);
        Ok(match known {
            Some(known) => open.insert(known),
            None => open.insert((self.open(mailbox)?, Visitor::default())),
        })
    }

    fn open(&self, mailbox: Mailbox) -> Result<Client> {
        Client::open(mailbox, self.runtime.clone(), self.hub.is_stopped.subscribe())
    }

    pub fn set_mailbox(&self, mailbox: Option<Mailbox>) -> Result<()> {
        let mut open = self.mailbox.lock();
        let device = &self.hub.device;
        let before = device.change(|group| std::mem::replace(&mut group.mailbox, mailbox.clone()));
        device.save()?;
        let is_elsewhere = |before: &Mailbox| Some(describe(before)) != mailbox.as_ref().map(describe);
        if let Some(before) = before.filter(is_elsewhere)
            && let Err(error) = self.open(before).and_then(|client| Visitor::clear_out(device, &client))
        {
            tracing::warn!("files are left in the old mailbox: {}", error.message);
        }
        *open = None;
        *self.mailbox_problem.lock() = None;
        drop(open);
        if device.look(Group::has_ever_paired) {
            // A failure shows in the status.
            _ = self.visit(true);
        }
        Ok(())
    }

    /// A mailbox that fails shows in the status.
    pub fn exchange(&self, is_cancelled: &dyn Fn() -> bool) -> Result<()> {
        let is_mailbox_up = self.visit(true).is_ok();
        let stopped =
            || Error::new(Reason::Busy, "Sync was stopped meanwhile.", "It goes on at the next start.");
        self.wait(exchange::with_devices(&self.hub), is_cancelled).ok_or_else(stopped)??;
        if is_mailbox_up {
            _ = self.visit(false);
        }
        self.hub.device.replica.release_limits();
        self.hub.device.save()
    }

    /// For a device that leaves. Those that are connected end the connection once they have read its card.
    pub fn announce_leaving(&self) {
        _ = self.visit(false);
        self.hub.announce();
        let all_know = self.hub.until(|| self.hub.device.is_out() || self.hub.connected().is_empty());
        self.wait(async { timeout(STOPPING_TIMEOUT, all_know).await }, &|| false);
    }

    /// `None` where the caller has left, or sync has stopped.
    pub fn wait<T>(&self, work: impl Future<Output = T>, is_cancelled: &dyn Fn() -> bool) -> Option<T> {
        let cancelled = async {
            while !is_cancelled() {
                sleep(Duration::from_millis(100)).await;
            }
        };
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                () = self.hub.stopped() => None,
                value = work => Some(value),
                () = cancelled => None,
            }
        })
    }
}
