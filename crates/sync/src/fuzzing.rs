//! What the fuzz target checks. Each function panics where a property does not hold, and has valid seeds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use cliplog_formats::Encoding;
use cliplog_protocol::model::Mailbox;
use cliplog_protocol::time::Micros;
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};

use crate::codec::encode;
use crate::device::{Alone, CARD_LIMIT, Device, Stored, Via};
use crate::group::{Addresses, Content, DeviceId, Envelope, Group, Letter, SigningKey};
use crate::live::frames::{self, Frame};
use crate::live::{Code, Greeting, Invitation};
use crate::mailbox::files::File;
use crate::mailbox::names::{Kind, MailboxFile, new_name};
use crate::memory::{Data, MemoryReplica, value};
use crate::merge::{
    self, Body, Cause, Details, EntryBody, Head, Heard, ItemId, Payload, Pin, Record, State, Stream,
    VariableBody, VariableText,
};
use crate::replica::{Replica, read};

pub const NOW: Micros = 1_780_000_000_000_000;
/// What the fuzzed device has copied itself.
pub const OWN_TEXT: &str = "own text";

/// The fuzzed device and its two peers. Their ids are fixed, so that an input can name them.
static GROUPS: LazyLock<[Group; 3]> = LazyLock::new(|| {
    let found = |number| {
        Group::with_key(SigningKey::from_seed([number; 32]), format!("device {number}"), Head::default(), NOW)
    };
    let mut groups = [0, 1, 2].map(found);
    for roster in groups.each_ref().map(|group| group.roster.clone()) {
        groups.iter_mut().for_each(|group| group.merge_roster(&roster));
    }
    groups
});

/// What the person does on the fuzzed device.
#[derive(Serialize, Deserialize)]
pub enum LocalChange {
    Copy,
    HideAll,
    ForgetAll,
}

#[derive(Serialize, Deserialize)]
enum Step {
    /// As it is once opened, since a paired device can seal anything.
    Letter {
        is_from_second: bool,
        is_by_mailbox: bool,
        letter: Letter,
    },
    /// All of an envelope but its signature.
    Envelope(Vec<u8>),
    Local(LocalChange),
    Restart,
    /// Renews keys, and writes letters with what has come.
    Answer,
}

/// Whatever its peers send, a device has no fault of its own, and passes on nothing hidden or forgotten.
pub fn steps(replica: Arc<dyn Replica>, mut input: &[u8], change: &dyn Fn(LocalChange)) {
    let mut device = Device::new(replica.clone(), GROUPS[0].clone()).unwrap();
    device.catch_up().unwrap();
    while let Ok((step, rest)) = postcard::take_from_bytes(input) {
        input = rest;
        match step {
            Step::Letter { is_from_second, is_by_mailbox, mut letter } => {
                let from = GROUPS[1 + usize::from(is_from_second)].id();
                let via = if is_by_mailbox { Via::Mailbox } else { Via::Network(from) };
                sign_members(&mut letter);
                _ = device.take(from, letter, via, replica.now()).unwrap();
            }
            Step::Envelope(mut bytes) => {
                Envelope::sign(&mut bytes, &GROUPS[1].key);
                _ = device.receive(bytes, Via::Mailbox).unwrap();
            }
            Step::Local(local) => change(local),
            Step::Restart => {
                device.save().unwrap();
                let Stored::Member(group) = Stored::load(&*replica).unwrap() else { return };
                device = Device::new(replica.clone(), *group).unwrap();
            }
            Step::Answer => answer(&device),
        }
        if device.is_out() {
            return;
        }
    }
    device.catch_up().unwrap();
    check_streams(&device);
}

/// Each device signs its own entry, whatever that says.
fn sign_members(letter: &mut Letter) {
    let Content::Card(_, card) = &mut letter.content else { return };
    for group in &*GROUPS {
        let member = card.roster.members.get_mut(&group.id());
        if let Some(member) = member.filter(|member| member.signature.is_empty()) {
            member.sign(&group.key);
        }
    }
}

fn answer(device: &Device) {
    device.maintain().unwrap();
    let readers = device
        .look(|group| Vec::from_iter(group.peers.iter().map(|(&id, peer)| (id, peer.confirmed.clone()))));
    device.card(&device.peers(), Vec::new()).unwrap();
    device.parcel(&readers).unwrap();
}

fn check_streams(device: &Device) {
    let head = device.head().unwrap();
    let checked = read(&*device.replica, |source| {
        for stream in Stream::ALL {
            for Record { state, body } in merge::collect(source, stream, 0..head[stream], None)?.records {
                let is_hidden_entry = matches!(body, Some(Body::Entry(_))) && state.marks.hiding.is_hidden();
                assert!(!is_hidden_entry, "a hidden entry is passed on");
                for &id in state.marks.ids.iter().filter(|_| body.is_some()) {
                    assert!(!merge::is_forgotten(source, id)?, "a forgotten item is passed on");
                }
            }
        }
        merge::unconfirmed(source, &Heard::default(), 0)
    });
    checked.unwrap();
}

pub fn steps_seeds() -> Vec<Vec<u8>> {
    let letter = |is_from_second: bool, end: u64, stream: Stream, content| {
        let mut head = Head::default();
        head[stream] = end;
        let lineage = GROUPS[1 + usize::from(is_from_second)].lineage.clone();
        let letter = Letter { lineage, head, sent_at: NOW, content };
        Step::Letter { is_from_second, is_by_mailbox: is_from_second, letter }
    };
    let records = |is_from_second, number: u64, stream, records| {
        let payload = Payload { stream, span: number..number + 1, tombstones: Vec::new(), records };
        letter(is_from_second, number + 1, stream, Content::Parcel(payload))
    };
    let entries = |number, list| records(false, number, Stream::Entries, list);
    let variables = |list| records(true, 0, Stream::Variables, list);
    let tombstone = |cause| {
        let tombstones = vec![(id(1), cause)];
        let payload = Payload { stream: Stream::Tombstones, span: 0..1, tombstones, records: Vec::new() };
        letter(true, 1, Stream::Tombstones, Content::Parcel(payload))
    };
    let card = |version| {
        let mut card = GROUPS[1].card(&[GROUPS[0].id()], vec!["a file".into()]);
        for member in card.roster.members.values_mut() {
            member.version = version;
            member.parcel_key.0 = version;
            member.addresses = addresses();
            member.signature.clear();
        }
        letter(false, 0, Stream::Entries, Content::Card(0, card))
    };
    let first = || entries(0, vec![entry(&[1], 1, "one"), entry(&[2], 1, "two")]);
    let mut hidden = entry(&[1], 2, "one");
    hidden.state.marks.hiding.hide(NOW, 1);
    let mut scripts = vec![
        vec![card(1), Step::Answer, Step::Restart, card(2)],
        vec![Step::Envelope(unsigned_card())],
        vec![first(), entries(1, vec![entry(&[1], 2, "edited")]), Step::Answer],
        vec![first(), entries(1, vec![entry(&[1, 2], 2, "joined")])],
        vec![first(), entries(1, vec![hidden]), Step::Restart],
        vec![Step::Local(LocalChange::Copy), entries(0, vec![entry(&[1], 1, OWN_TEXT)])],
        vec![first(), Step::Local(LocalChange::HideAll), entries(1, vec![entry(&[2], 2, "edited")])],
        vec![first(), Step::Local(LocalChange::ForgetAll), entries(1, vec![entry(&[2], 2, "two")])],
        vec![first(), variables(vec![variable(3, 1), variable(4, 2)]), Step::Answer],
        vec![entries(0, vec![full_entry()]), entries(1, vec![entry(&[1], 2, "edited")])],
    ];
    // A mutation seldom makes a varint of ten bytes.
    for time in [Micros::MIN, Micros::MAX] {
        let extreme = || entries(0, vec![extreme_entry(time)]);
        scripts.push(vec![extreme(), Step::Local(LocalChange::Copy), Step::Answer]);
        scripts.push(vec![Step::Local(LocalChange::Copy), extreme(), Step::Local(LocalChange::Copy)]);
    }
    scripts.push(vec![card(u64::MAX), tombstone(Cause::Forgotten), Step::Answer]);
    for cause in [Cause::Expired, Cause::Deleted, Cause::Withdrawn, Cause::Forgotten] {
        scripts.push(vec![first(), tombstone(cause), entries(1, vec![entry(&[1, 2], 2, "one")])]);
    }
    scripts.iter().map(|steps| steps.iter().flat_map(encode).collect()).collect()
}

fn id(number: u64) -> ItemId {
    ItemId { prefix: 1, number }
}

fn state(numbers: &[u64], version: u8) -> State {
    let mut state = State::default();
    state.marks.ids = BTreeSet::from_iter(numbers.iter().copied().map(id));
    let versions = &mut state.versions;
    for stamp in [&mut versions.value, &mut versions.copy, &mut versions.details, &mut versions.pin] {
        stamp.advance(version.into(), 1);
    }
    versions.copies = BTreeMap::from([(1, version.into())]);
    state
}

fn entry(numbers: &[u64], version: u8, text: &str) -> Record {
    let body = EntryBody { value: value(text), copied_at: NOW, first_copied_at: NOW, ..EntryBody::default() };
    Record { state: state(numbers, version), body: Some(Body::Entry(body.into())) }
}

fn full_entry() -> Record {
    let bytes = |text: &str| text.as_bytes().to_vec().into();
    let body = EntryBody {
        value: vec![(Encoding::Html, bytes("<b>rich</b>")), (Encoding::UriList, bytes("file:///a\r\n"))],
        earlier: vec![(value("before"), NOW)],
        details: Details {
            address: Some("https://a.example/x?y=1".into()),
            formats: vec![("application/x-own".into(), bytes("own"))],
        },
        app: Some("editor".into()),
        device: "device 1".into(),
        copied_at: NOW,
        first_copied_at: NOW,
        fresh_at: Some(NOW),
        pin: Some(Pin { is_a_guests: false, name: Some("name".into()), position: Some(1) }),
        expires_at: Some(2 * NOW),
        ..EntryBody::default()
    };
    Record { state: state(&[1], 1), body: Some(Body::Entry(body.into())) }
}

fn extreme_entry(time: Micros) -> Record {
    let mut state = state(&[1], 1);
    state.versions.copy.advance(time, u64::MAX);
    state.versions.copies.insert(1, u64::MAX);
    let body = EntryBody {
        value: value(OWN_TEXT),
        earlier: vec![(value("before"), time)],
        copied_at: time,
        first_copied_at: time,
        jumped: time,
        pin: Some(Pin { is_a_guests: false, name: None, position: Some(u64::MAX) }),
        expires_at: Some(time),
        ..EntryBody::default()
    };
    Record { state, body: Some(Body::Entry(body.into())) }
}

fn variable(number: u64, version: u8) -> Record {
    let texts = vec![VariableText { text: format!("text {version}"), made_from: vec![id(1)] }];
    let body = VariableBody { name: "name".into(), is_list: version == 1, texts };
    Record { state: state(&[number], version), body: Some(Body::Variable(body)) }
}

fn addresses() -> Addresses {
    Addresses { direct: vec![([127, 0, 0, 1], 1).into()], relay: Some("https://relay.example".into()) }
}

fn unsigned_card() -> Vec<u8> {
    let mut sender = GROUPS[1].clone();
    sender.add_voucher(GROUPS[2].key.vouch_for(sender.id()));
    sender.remove(DeviceId([9; 32]));
    let device = Device::new(in_memory(), sender).unwrap();
    let (mut bytes, _) = device.card(&[GROUPS[0].id()], Vec::new()).unwrap();
    bytes.truncate(bytes.len() - crate::group::SIGNATURE_LEN);
    bytes
}

fn in_memory() -> Arc<MemoryReplica> {
    Arc::new(MemoryReplica::new(Data::default(), Arc::new(NOW.into())))
}

/// What loads is saved as it loads again.
pub fn stored_state(input: &[u8]) {
    let replica = in_memory();
    replica.save_state(input).unwrap();
    let Ok(stored) = Stored::load(&*replica) else { return };
    stored.save(&*replica).unwrap();
    assert_eq!(encode(&Stored::load(&*replica).unwrap()), encode(&stored));
}

pub fn stored_state_seeds() -> Vec<Vec<u8>> {
    let alone = Alone { mailbox: Some(Mailbox::Folder("/a".into())), removal_told_by: Some("other".into()) };
    let saved = |stored: Stored| {
        let replica = in_memory();
        stored.save(&*replica).unwrap();
        replica.load_state().unwrap().unwrap()
    };
    vec![saved(Stored::Alone(alone)), saved(Stored::Member(GROUPS[0].clone().into()))]
}

/// The input is read as typed, and as the inside of a ticket whose checksum holds.
pub fn invitation(input: &[u8]) {
    let typed = Invitation::parse(&String::from_utf8_lossy(input)).ok();
    for invitation in typed.into_iter().chain(postcard::from_bytes(input).ok()) {
        let ticket = invitation.ticket();
        assert_eq!(Invitation::parse(&ticket).unwrap().ticket(), ticket);
        if let Ok(again) = Invitation::parse(&invitation.code.to_string()) {
            assert!(again.code == invitation.code);
        }
    }
}

pub fn invitation_seeds() -> Vec<Vec<u8>> {
    let invitation = Invitation { code: Code::generate(), inviter: Some((GROUPS[1].id(), addresses())) };
    vec![invitation.code.to_string().into(), invitation.ticket().into(), encode(&invitation)]
}

/// What a stranger may send while an invitation is open. It is answered, or refused.
pub fn greeting(input: &[u8]) {
    let Ok(greeting) = postcard::from_bytes::<Greeting>(input) else { return };
    if let Ok((_, key)) = greeting.answer(Code::generate(), GROUPS[1].id(), GROUPS[0].id()) {
        assert_eq!(key.len(), 32);
    }
}

pub fn greeting_seeds() -> Vec<Vec<u8>> {
    let (greeting, _) = Greeting::new(Code::generate(), GROUPS[1].id(), GROUPS[0].id());
    vec![encode(&greeting)]
}

pub fn file_name(input: &[u8]) {
    let parse =
        |name| MailboxFile::of(File { name, size: 0, changed_at: 0 }).map(|named| (named.writer, named.kind));
    if let Some((writer, kind)) = parse(String::from_utf8_lossy(input).into_owned()) {
        assert_eq!(parse(new_name(writer, &kind)), Some((writer, kind)));
    }
}

pub fn file_name_seeds() -> Vec<Vec<u8>> {
    let kinds = Stream::ALL.map(|stream| Kind::Parcel(stream, 5..90)).into_iter().chain([Kind::Card]);
    kinds.map(|kind| new_name(0xab, &kind).into()).collect()
}

/// The frames that are read are written as the same bytes.
pub fn frames(input: &[u8]) {
    let mut rest = input;
    let mut written = Vec::new();
    while let Ok(frame) = frames::read(&mut rest, CARD_LIMIT).now_or_never().unwrap() {
        written.extend(frame_bytes(frame));
    }
    assert!(input.starts_with(&written));
}

pub fn frames_seeds() -> Vec<Vec<u8>> {
    vec![[Frame::Bytes(vec![1, 2]), Frame::Ask(1), Frame::Answer(1)].map(frame_bytes).concat()]
}

fn frame_bytes(frame: Frame) -> Vec<u8> {
    let mut bytes = Vec::new();
    assert!(frames::write(&mut bytes, frame).now_or_never().unwrap().is_ok());
    bytes
}
