//! What a device does about those that are not of its group, or no longer.

use iroh::endpoint::presets;
use iroh::{Endpoint, SecretKey};

use super::world::World;
use crate::device::{CARD_LIMIT, Device, Stored, Via};
use crate::group::{Group, Refusal};
use crate::memory::Data;
use crate::merge::Head;
use crate::running::Running;

/// A device that believes itself to be of the group, and that no member has heard of.
fn stranger_to(member: &Device) -> Device {
    let mut group = Group::new("stranger".into(), Head::default(), 0);
    group.merge_roster(&member.look(|group| group.roster.clone()));
    Device::new(World::paired(vec![Data::default()]).computers.remove(0).history, group).unwrap()
}

#[test]
fn a_stolen_device_leaves_no_key_and_no_voucher_behind() {
    let mut world = World::paired(vec![Data::default(); 3]);
    world.talk(0, 1);
    let [owner, other, stolen] = [0, 1, 2].map(|place| &world.computers[place].device);
    let (others_id, true_entry) = other.look(|group| (group.id(), group.own().clone()));
    stolen.change(|group| {
        let mut forged = group.own().clone();
        forged.version = u64::MAX;
        forged.sign(&group.key);
        group.roster.members.insert(others_id, forged);
    });
    let card_of = |device: &Device| device.card(&[owner.id()], Vec::new()).unwrap().0;
    assert_eq!(owner.receive(card_of(stolen), Via::Mailbox).unwrap(), Ok(()));
    assert!(owner.look(|group| group.roster.members[&others_id] == true_entry));

    let accomplice = stranger_to(owner);
    assert_eq!(owner.receive(card_of(&accomplice), Via::Mailbox).unwrap(), Err(Refusal::Stranger));
    let voucher = stolen.look(|group| group.key.vouch_for(accomplice.id()));
    accomplice.change(|group| group.add_voucher(voucher));
    owner.change(|group| group.remove(stolen.id()));
    assert_eq!(owner.receive(card_of(&accomplice), Via::Mailbox).unwrap(), Err(Refusal::Stranger));
    assert_eq!(owner.receive(card_of(stolen), Via::Mailbox).unwrap(), Err(Refusal::Removed));
}

#[test]
fn whoever_dials_is_sent_nothing_before_its_card_is_accepted() {
    let world = World::paired(vec![Data::default(); 2]);
    let (history, member) = (world.computers[0].history.clone(), &world.computers[1].device);
    let Ok(Stored::Member(group)) = Stored::load(&*history) else { panic!("it has no group") };
    let running = Running::start(Device::new(history, *group).unwrap(), || ()).unwrap();
    let hub = &running.hub;
    let frame = |length: usize, bytes: &[u8]| [&[0], &(length as u32).to_le_bytes()[..], bytes].concat();
    let card_of = |device: &Device, version| {
        let (mut card, _) = device.card(&[hub.device.id()], Vec::new()).unwrap();
        card[7] = version;
        frame(card.len(), &card)
    };
    let is_answered = |device: &Device, bytes: Vec<u8>| {
        running.runtime.block_on(async {
            let listener = hub.wait_for(|| hub.look(|state| state.endpoint.clone())).await.unwrap();
            let key = SecretKey::from_bytes(&device.look(|group| group.key.seed));
            let builder = Endpoint::builder(presets::Minimal).secret_key(key).clear_ip_transports();
            let endpoint = builder.bind_addr("127.0.0.1:0").unwrap().bind().await.unwrap();
            let address = iroh::EndpointAddr::new(listener.id()).with_ip_addr(listener.bound_sockets()[0]);
            let connection = endpoint.connect(address, b"cliplog/sync").await.unwrap();
            let (mut send, mut receive) = connection.open_bi().await.unwrap();
            send.write_all(&bytes).await.unwrap();
            let is_answered = receive.read_exact(&mut [0]).await.is_ok();
            endpoint.close().await;
            is_answered
        })
    };
    let stranger = stranger_to(&hub.device);
    assert!(!is_answered(&stranger, card_of(&stranger, 1)));
    assert!(!is_answered(&stranger, card_of(member, 1)), "a member's card, replayed");
    assert!(!is_answered(&stranger, frame(CARD_LIMIT + 1, b"")));
    assert!(!is_answered(member, card_of(member, 2)));
    assert!(running.status(false).unwrap().devices[0].problem.as_ref().unwrap().contains("a newer cliplog"));
    assert!(is_answered(member, card_of(member, 1)));
    running.stop();
}
