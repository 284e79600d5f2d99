//! Sync as its owner sees it: off, with no thread and no socket, until a pairing turns it on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cliplog_protocol::model::{Mailbox, MailboxStatus, Pairing, SyncCommand, SyncStatus};
use cliplog_protocol::{Error, Reason, Result};
use parking_lot::{Condvar, Mutex};
use tokio::sync::watch;

use crate::device::{Alone, Device, Stored, head_of};
use crate::group::{Group, check_name};
use crate::live::{self, Invitation};
use crate::mailbox::{Client, describe};
use crate::replica::Replica;
use crate::running::{Running, new_runtime};

const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub struct Node {
    replica: Arc<dyn Replica>,
    state: Mutex<State>,
    pairing_changed: Condvar,
    /// Locked while sync is turned on or off.
    switching: Mutex<()>,
}

#[derive(Default)]
struct State {
    running: Option<Arc<Running>>,
    /// What holds while nothing runs.
    alone: Alone,
    /// Why what was stored cannot be used.
    problem: Option<String>,
    pairing: Option<Pairing>,
    /// Calls off the pairing that is under way.
    cancel: Option<Arc<AtomicBool>>,
}

fn not_paired() -> Error {
    let hint = "Run `cliplog sync invite` on one device, and `cliplog sync join` on the other.";
    Error::new(Reason::NotAllowed, "Sync is off.", hint)
}

impl Node {
    /// Starts syncing where that was on. A failure shows in the status, and stops nothing else.
    pub fn open(replica: Arc<dyn Replica>) -> Arc<Self> {
        let node = Self {
            replica,
            state: Mutex::default(),
            pairing_changed: Condvar::new(),
            switching: Mutex::default(),
        };
        let node = Arc::new(node);
        let opened = Stored::load(&*node.replica).and_then(|stored| match stored {
            Stored::Member(group) => node.run(*group).map(drop),
            Stored::Alone(alone) => {
                node.state.lock().alone = alone;
                Ok(())
            }
        });
        node.state.lock().problem = opened.err().map(|error| error.to_string());
        node
    }

    pub fn stop(&self) {
        let _turn = self.switching.lock();
        let running = self.state.lock().running.take();
        if let Some(running) = running {
            running.stop();
        }
    }

    /// It counts nothing, and so is quick.
    pub fn status(&self) -> Result<SyncStatus> {
        self.status_with(false)
    }

    pub fn obey(
        self: &Arc<Self>,
        command: SyncCommand,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<SyncStatus> {
        let counts = matches!(command, SyncCommand::Look | SyncCommand::Exchange);
        match command {
            SyncCommand::Look => {}
            SyncCommand::Invite { name } => self.pair(name, None)?,
            SyncCommand::Join { code, name } => self.pair(name, Some(Invitation::parse(&code)?))?,
            SyncCommand::AwaitPairing => self.await_pairing(is_cancelled),
            SyncCommand::CancelPairing => self.await_pairing(&|| true),
            SyncCommand::Exchange => self.paired()?.exchange(is_cancelled)?,
            SyncCommand::SetMailbox(mailbox) => self.set_mailbox(mailbox)?,
            SyncCommand::Remove { name } => self.remove(&name)?,
            SyncCommand::Leave => return self.leave(is_cancelled),
        }
        self.status_with(counts)
    }

    fn running(&self) -> Option<Arc<Running>> {
        self.state.lock().running.clone().filter(|running| !running.hub.device.is_out())
    }

    fn paired(&self) -> Result<Arc<Running>> {
        self.running()
            .filter(|running| running.hub.device.look(Group::has_ever_paired))
            .ok_or_else(not_paired)
    }

    fn status_with(&self, counts: bool) -> Result<SyncStatus> {
        if self.state.lock().running.as_ref().is_some_and(|running| running.hub.device.is_out()) {
            self.stop_if_alone();
        }
        let pairing = self.state.lock().pairing.clone();
        if let Some(running) = self.running() {
            return Ok(SyncStatus { pairing, ..running.status(counts)? });
        }
        let state = self.state.lock();
        let removed = |by| format!("This device was removed, as {by} reports. Its history is kept.");
        let place = state.alone.mailbox.as_ref().map(describe);
        Ok(SyncStatus {
            mailbox: place.map(|place| MailboxStatus { place, problem: None }),
            note: state.alone.removal_told_by.as_ref().map(removed),
            problem: state.problem.clone(),
            pairing,
            ..SyncStatus::default()
        })
    }

    fn run(self: &Arc<Self>, group: Group) -> Result<Arc<Running>> {
        let node = Arc::downgrade(self);
        let on_removal = move || {
            if let Some(node) = node.upgrade() {
                node.stop_if_alone();
            }
        };
        let running = Running::start(Device::new(self.replica.clone(), group)?, on_removal)?;
        self.state.lock().running = Some(running.clone());
        Ok(running)
    }

    /// After a pairing that came to nothing, and after a removal.
    fn stop_if_alone(&self) {
        let _turn = self.switching.lock();
        let mut state = self.state.lock();
        let is_pairing = state.cancel.is_some();
        let is_alone = |running: &mut Arc<Running>| {
            let device = &running.hub.device;
            device.is_out() || !(is_pairing || device.look(Group::has_ever_paired))
        };
        let Some(running) = state.running.take_if(is_alone) else { return };
        if let Ok(Stored::Alone(alone)) = Stored::load(&*self.replica) {
            state.alone = alone;
        }
        drop(state);
        running.stop();
    }

    /// Returns once an invitation can be shown, or a join has begun.
    fn pair(self: &Arc<Self>, name: Option<String>, invitation: Option<Invitation>) -> Result<()> {
        name.as_deref().map(check_name).transpose()?;
        if invitation.as_ref().is_some_and(|invitation| self.has_given_out(invitation)) {
            let hint = "Run the command on the other one.";
            return Err(Error::new(Reason::InvalidArguments, "This invitation is this device's own.", hint));
        }
        self.await_pairing(&|| true);
        self.stop_if_alone();
        let turn = self.switching.lock();
        let running = match self.running() {
            Some(running) => running,
            None => self.run(self.new_group(name)?)?,
        };
        let cancel = Arc::new(AtomicBool::new(false));
        let mut state = self.state.lock();
        state.pairing = invitation.as_ref().map(|_| Pairing::Joining);
        if let Some(earlier) = state.cancel.replace(cancel.clone()) {
            earlier.store(true, Ordering::SeqCst);
        }
        drop(turn);
        let node = self.clone();
        std::thread::spawn(move || node.run_pairing(&running, invitation, &cancel));
        self.pairing_changed.wait_while(&mut state, |state| state.pairing.is_none());
        Ok(())
    }

    fn has_given_out(&self, invitation: &Invitation) -> bool {
        let inviter = invitation.inviter.as_ref().map(|&(id, _)| id);
        let is_own_ticket = self.running().is_some_and(|running| Some(running.hub.device.id()) == inviter);
        let typed = invitation.code.to_string();
        is_own_ticket
            || matches!(&self.state.lock().pairing, Some(Pairing::Inviting { code, .. }) if *code == typed)
    }

    fn new_group(&self, name: Option<String>) -> Result<Group> {
        let state = self.state.lock();
        if let Some(problem) = &state.problem {
            return Err(Error::new(Reason::StorageFailed, &**problem, "`cliplog sync leave` starts afresh."));
        }
        let host = gethostname::gethostname().to_string_lossy().split('.').next().map(str::to_owned);
        let name = name.or(host).filter(|name| check_name(name).is_ok()).unwrap_or_else(|| "computer".into());
        let mut group = Group::new(name, head_of(&*self.replica)?, self.replica.now());
        group.mailbox.clone_from(&state.alone.mailbox);
        Ok(group)
    }

    fn run_pairing(&self, running: &Running, invitation: Option<Invitation>, cancel: &Arc<AtomicBool>) {
        let show = |code, ticket| {
            let is_announced = self.replica.network().discovery;
            self.state.lock().pairing = Some(Pairing::Inviting { code, ticket, is_announced });
            self.pairing_changed.notify_all();
        };
        let is_cancelled = || cancel.load(Ordering::SeqCst);
        let outcome = match invitation {
            Some(invitation) => running.wait(live::join(&running.hub, invitation), &is_cancelled),
            None => running.wait(live::invite(&running.hub, show), &is_cancelled),
        };
        let ending = match outcome {
            Some(Ok(with)) => Pairing::Paired { with },
            Some(Err(error)) => Pairing::Failed { problem: error.to_string() },
            None => Pairing::Failed {
                problem: "The pairing was called off, by you, a stop or a newer one.".into(),
            },
        };
        let is_latest = self.state.lock().cancel.take_if(|current| Arc::ptr_eq(current, cancel)).is_some();
        if is_latest {
            self.stop_if_alone();
            self.state.lock().pairing = Some(ending);
            self.pairing_changed.notify_all();
        }
    }

    fn await_pairing(&self, is_cancelled: &dyn Fn() -> bool) {
        let mut state = self.state.lock();
        while state.pairing.as_ref().is_some_and(Pairing::is_under_way) {
            if let Some(cancel) = state.cancel.as_ref().filter(|_| is_cancelled()) {
                cancel.store(true, Ordering::SeqCst);
            }
            self.pairing_changed.wait_for(&mut state, POLL_INTERVAL);
        }
    }

    fn set_mailbox(&self, mailbox: Option<Mailbox>) -> Result<()> {
        if let Some(mailbox) = &mailbox {
            let runtime = new_runtime()?;
            let (_never_stopped, is_stopped) = watch::channel(false);
            Client::open(mailbox.clone(), runtime.handle().clone(), is_stopped)?.probe()?;
        }
        let turn = self.switching.lock();
        if self.paired().is_err() {
            let alone = Alone { mailbox: mailbox.clone(), removal_told_by: None };
            Stored::Alone(alone.clone()).save(&*self.replica)?;
            self.state.lock().alone = alone;
        }
        drop(turn);
        self.running().map_or(Ok(()), |running| running.set_mailbox(mailbox))
    }

    fn remove(&self, name: &str) -> Result<()> {
        let running = self.paired()?;
        let device = &running.hub.device;
        let named = device.look(|group| {
            let has_name =
                |id: &_| group.roster.name_of(*id).is_some_and(|own| own.eq_ignore_ascii_case(name));
            group.roster.members.keys().copied().find(has_name)
        });
        let hint = "`cliplog sync devices` shows the names.";
        let id = named.ok_or_else(|| Error::new(Reason::NotFound, "No device has this name.", hint))?;
        if id == device.id() {
            return Err(Error::new(
                Reason::InvalidArguments,
                "That is this device.",
                "Use `cliplog sync leave`.",
            ));
        }
        device.change(|group| group.remove(id));
        device.save()
    }

    /// Returns how the others stood at the end.
    fn leave(&self, is_cancelled: &dyn Fn() -> bool) -> Result<SyncStatus> {
        self.await_pairing(&|| true);
        let Ok(running) = self.paired() else {
            self.state.lock().problem.take().ok_or_else(not_paired)?;
            Stored::Alone(Alone::default()).save(&*self.replica)?;
            self.replica.set_tracking(false)?;
            return self.status_with(false);
        };
        running.exchange(is_cancelled)?;
        let mut last = running.status(true)?;
        if is_cancelled() {
            return Ok(last);
        }
        running.hub.device.change(|group| group.is_leaving = true);
        running.announce_leaving();
        running.hub.device.leave_group(None)?;
        self.stop_if_alone();
        last.on = false;
        Ok(last)
    }
}
