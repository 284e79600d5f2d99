//! How sync stands while it is on.

use cliplog_protocol::Result;
use cliplog_protocol::model::{DeviceStatus, MailboxStatus, SyncStatus};
use cliplog_protocol::time::timestamp;

use crate::group::{DeviceId, Group, Refusal};
use crate::mailbox::describe;
use crate::merge;
use crate::replica::read;
use crate::running::Running;

impl Running {
    /// With `counts`, it says what each device has yet to confirm.
    pub fn status(&self, counts: bool) -> Result<SyncStatus> {
        if counts {
            self.hub.device.catch_up()?;
        }
        let group = self.hub.device.look(Group::clone);
        let mut devices = group
            .peers
            .keys()
            .map(|&id| self.device_status(&group, id, counts))
            .collect::<Result<Vec<_>>>()?;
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

    fn device_status(&self, group: &Group, id: DeviceId, counts: bool) -> Result<DeviceStatus> {
        let (device, peer) = (&self.hub.device, &group.peers[&id]);
        let count =
            || read(&*device.replica, |source| merge::unconfirmed(source, &peer.confirmed, id.writer()));
        let (connected, unreached) = self.hub.look(|state| {
            let unreached = state.links.get(&id).and_then(|link| link.unreached.clone());
            (state.session_with(id).is_some(), unreached)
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
