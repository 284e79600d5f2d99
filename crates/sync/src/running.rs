//! The threads and sockets of a device while sync is on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cliplog_protocol::model::{DeviceStatus, Mailbox, MailboxStatus, SyncStatus};
use cliplog_protocol::time::timestamp;
use cliplog_protocol::{Error, Reason, Result, without_panic};
use parking_lot::Mutex;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::device::Device;
use crate::exchange;
use crate::group::{DeviceId, Group, Refusal};
use crate::live::{Hub, blocking, keep_listening};
use crate::mailbox::{Place, Visitor, describe};
use crate::merge;
use crate::replica::read;

const SAVING_INTERVAL: Duration = Duration::from_secs(2);
const TENDING_INTERVAL: Duration = Duration::from_secs(3600);
const STOPPING_TIMEOUT: Duration = Duration::from_secs(2);
/// The least and the most time between two visits. A request to a server may cost money.
const FOLDER_VISITS: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(3));
const SERVER_VISITS: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(60));

pub struct Running {
    pub hub: Arc<Hub>,
    pub runtime: Handle,
    threads: Mutex<Option<(Runtime, JoinHandle<()>)>>,
    /// Locked during a visit.
    mailbox: Mutex<Option<(Place, Visitor)>>,
    mailbox_problem: Mutex<Option<String>>,
    /// Why the history cannot be read for sync, or its state not be saved.
    fault: Mutex<Option<String>>,
}

pub fn new_runtime() -> Result<Runtime> {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).thread_name("sync").enable_all().build().map_err(Error::storage)
}

impl Running {
    /// `on_removal` is called on a thread of its own, once the device is out of its group.
    pub fn start(device: Device, on_removal: impl FnOnce() + Send + 'static) -> Result<Arc<Self>> {
        let (runtime, hub) = (new_runtime()?, Hub::new(device));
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
        let tended = running.clone();
        running.runtime.spawn_blocking(move || {
            tended.keep_tending();
            if tended.hub.device.is_out() {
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
    fn keep_tending(&self) {
        let device = &self.hub.device;
        let mut saved_at = Instant::now();
        loop {
            let seen = device.replica.change_count();
            if *self.hub.is_stopped.borrow() || device.is_out() {
                return self.hub.announce();
            }
            let tended = without_panic(|| {
                device.catch_up()?;
                device.tend()?;
                self.hub.announce();
                if device.is_unsaved() && saved_at.elapsed() >= SAVING_INTERVAL {
                    saved_at = Instant::now();
                    device.save()?;
                }
                Ok(())
            });
            let has_work = device.is_unsaved() || tended.is_err();
            *self.fault.lock() = tended.err().map(|error| error.message.into());
            device.replica.await_change(seen, if has_work { SAVING_INTERVAL } else { TENDING_INTERVAL });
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
        let visited = (|| {
            // A folder on a disk that is not mounted must not be made anew.
            let is_gone = matches!(&mailbox, Mailbox::Folder(folder) if !folder.is_dir());
            let (place, visitor) =
                match open.take().filter(|(place, _)| *place.mailbox() == mailbox && !is_gone) {
                    Some(known) => open.insert(known),
                    None => open.insert((self.open(mailbox)?, Visitor::default())),
                };
            if is_thorough {
                visitor.try_all_again();
            }
            visitor.visit(&self.hub.device, place, &self.hub.connected())
        })();
        *self.mailbox_problem.lock() = visited.as_ref().err().map(|error| error.message.to_string());
        visited
    }

    fn open(&self, mailbox: Mailbox) -> Result<Place> {
        Place::open(mailbox, self.runtime.clone(), self.hub.is_stopped.subscribe())
    }

    pub fn set_mailbox(&self, mailbox: Option<Mailbox>) -> Result<()> {
        let mut open = self.mailbox.lock();
        let device = &self.hub.device;
        let before = device.change(|group| std::mem::replace(&mut group.mailbox, mailbox.clone()));
        device.save()?;
        if let Some(before) = before.filter(|before| Some(describe(before)) != mailbox.as_ref().map(describe))
            && let Err(error) = self.open(before).and_then(|place| Visitor::clear_out(device, &place))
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
    pub fn say_goodbye(&self) {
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

    /// With `counts`, it says what each device has yet to confirm.
    pub fn status(&self, counts: bool) -> Result<SyncStatus> {
        if counts {
            self.hub.device.catch_up()?;
        }
        let group = self.hub.device.look(Group::clone);
        let mut devices =
            group.peers.keys().map(|&id| self.describe(&group, id, counts)).collect::<Result<Vec<_>>>()?;
        devices.sort_by(|one, other| one.name.cmp(&other.name));
        let mailbox = group.mailbox.as_ref().map(describe);
        let cannot_listen = self.hub.look(|state| state.endpoint.clone()?.err());
        let note = group.copy_of.and_then(|id| group.roster.name_of(id)).map(|old| {
            format!(
                "This history is a backup or a clone of {old}, and goes on as {}. Where {old} is no more, run \
                 `cliplog sync remove \"{old}\"`.",
                group.name()
            )
        });
        Ok(SyncStatus {
            on: true,
            name: group.roster.name_of(group.id()),
            devices,
            mailbox: mailbox
                .map(|place| MailboxStatus { place, problem: self.mailbox_problem.lock().clone() }),
            pairing: None,
            problem: cannot_listen.or_else(|| self.fault.lock().clone()),
            note,
        })
    }

    fn describe(&self, group: &Group, id: DeviceId, counts: bool) -> Result<DeviceStatus> {
        let (device, peer) = (&self.hub.device, &group.peers[&id]);
        let count =
            || read(&*device.replica, |source| merge::unconfirmed(source, &peer.confirmed, id.writer()));
        let (connected, unreached) = self.hub.look(|state| {
            (state.session_with(id).is_some(), state.links.get(&id).and_then(|link| link.unreached.clone()))
        });
        let problem = device.refusal_of(id).filter(|_| !connected).map(|refusal| match refusal {
            Refusal::NewerFormat => "it runs a newer cliplog; upgrade this one, and all that waits will come",
            _ => "a backup or a clone of it was refused, and will join as a new device",
        });
        let last_heard = if connected { Some(device.replica.now()) } else { peer.last_heard };
        Ok(DeviceStatus {
            name: group.roster.name_of(id).unwrap_or_default(),
            connected,
            last_heard: last_heard.map(timestamp),
            unconfirmed: counts.then(count).transpose()?,
            incoming: peer.heard.lacks(peer.head),
            unreached: (!connected).then(|| unreached.unwrap_or_else(|| "it is being sought".into())),
            problem: problem.map(str::to_owned),
        })
    }
}
