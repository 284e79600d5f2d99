//! One connection to a member: letters go both ways for as long as it lasts.

use std::sync::Arc;

use iroh::endpoint::{Connection, RecvStream, SendStream};

use super::endpoint::device_of;
use super::frames::{self, Broken, CloseReason, Frame};
use super::hub::{Hub, Session, blocking};
use crate::device::{CARD_LIMIT, PARCEL_LIMIT, Via};
use crate::group::{DeviceId, Refusal};
use crate::outbox::Outbox;

/// Both ends may dial at once, and a connection outlives a killed daemon for a while.
const SESSIONS_PER_PEER: usize = 4;

pub struct Conversation {
    hub: Arc<Hub>,
    connection: Connection,
    peer: DeviceId,
    streams: (SendStream, RecvStream),
    is_ready: bool,
}

impl Conversation {
    pub async fn begin(hub: Arc<Hub>, connection: Connection) -> Result<Self, Broken> {
        let streams = connection.open_bi().await.or(Err(Broken))?;
        Ok(Self { hub, peer: device_of(connection.remote_id()), connection, streams, is_ready: false })
    }

    /// Nothing is sent to whoever dialled until its card has shown it to be a member.
    pub async fn accept(hub: Arc<Hub>, connection: Connection) -> Result<Self, Broken> {
        let (send, mut receive) = connection.accept_bi().await.or(Err(Broken))?;
        let card = frames::read_bytes(&mut receive, CARD_LIMIT).await?;
        let is_ready = take(&hub, &connection, card).await?;
        Ok(Self {
            hub,
            peer: device_of(connection.remote_id()),
            connection,
            streams: (send, receive),
            is_ready,
        })
    }

    /// Returns once the connection has ended, with what went wrong where something did.
    pub async fn run(self) -> Option<&'static str> {
        let Self { hub, connection, peer, streams: (mut send, mut receive), is_ready } = self;
        hub.change(|state| {
            let mut others = state.sessions.iter().filter(|session| session.peer == peer).rev();
            if let Some(oldest) = others.nth(SESSIONS_PER_PEER - 1) {
                CloseReason::Done.close(&oldest.connection);
            }
            state.sessions.push(Session {
                peer,
                connection: connection.clone(),
                is_ready,
                asked: 0,
                answered: 0,
            });
        });
        tokio::select! {
            _ = keep_reading(&hub, &connection, &mut receive) => {}
            _ = keep_writing(&hub, &connection, &mut send) => {}
        }
        let closed_for = |reason: CloseReason| reason.has_closed(&connection);
        if closed_for(CloseReason::Removed) && hub.device.peers().contains(&peer) {
            report(blocking(&hub, move |device| device.leave_group(Some(peer))).await, &connection).ok();
        }
        let problem = [
            (CloseReason::Stranger, "it does not know this device yet; it will once it has met another"),
            (CloseReason::NewerFormat, "it runs an older cliplog; upgrade it"),
            (CloseReason::Fault, "it cannot use its own history; run `cliplog doctor` there"),
        ];
        let problem = problem.into_iter().find_map(|(reason, problem)| closed_for(reason).then_some(problem));
        CloseReason::Done.close(&connection);
        hub.change(|state| {
            state.sessions.retain(|session| session.connection.stable_id() != connection.stable_id())
        });
        problem
    }
}

fn report<T>(outcome: cliplog_protocol::Result<T>, connection: &Connection) -> Result<T, Broken> {
    outcome.map_err(|error| {
        tracing::warn!("an exchange was broken off: {}", error.message);
        CloseReason::Fault.close(connection);
        Broken
    })
}

/// Says whether the letter was taken. A clone's is not, but it needs this device's card to learn what it is.
async fn take(hub: &Arc<Hub>, connection: &Connection, bytes: Vec<u8>) -> Result<bool, Broken> {
    let peer = device_of(connection.remote_id());
    let received = blocking(hub, move |device| device.receive(bytes, Via::Network(peer))).await;
    let reason = match report(received, connection)? {
        Ok(()) => return Ok(true),
        Err(Refusal::Forked) => return Ok(false),
        Err(Refusal::Removed) => CloseReason::Removed,
        Err(Refusal::Stranger) => CloseReason::Stranger,
        Err(Refusal::NewerFormat) => {
            hub.device.note_refusal(peer, Refusal::NewerFormat);
            CloseReason::NewerFormat
        }
        Err(Refusal::Damaged | Refusal::NotForThisDevice | Refusal::Early) => CloseReason::Done,
    };
    reason.close(connection);
    Err(Broken)
}

async fn keep_reading(
    hub: &Arc<Hub>,
    connection: &Connection,
    stream: &mut RecvStream,
) -> Result<(), Broken> {
    loop {
        let frame = frames::read(stream, PARCEL_LIMIT).await?;
        let mut is_taken = false;
        let (mut asked, mut answered) = (0, 0);
        match frame {
            Frame::Bytes(bytes) => is_taken = take(hub, connection, bytes).await?,
            Frame::Ask(number) => asked = number,
            Frame::Answer(number) => answered = number,
        }
        hub.change(|state| {
            let Some(session) = state.session_on(connection) else { return };
            session.is_ready |= is_taken;
            session.asked = session.asked.max(asked);
            session.answered = session.answered.max(answered);
        });
    }
}

async fn keep_writing(
    hub: &Arc<Hub>,
    connection: &Connection,
    stream: &mut SendStream,
) -> Result<(), Broken> {
    let (peer, own_id) = (device_of(connection.remote_id()), hub.device.id());
    let mut changes = hub.changes();
    let mut outbox = Outbox::new(peer);
    let (mut own_asks, mut answered) = (0, 0);
    // A device that has become a new one speaks on a new endpoint.
    while hub.device.id() == own_id && !hub.device.is_out() {
        changes.mark_unchanged();
        if hub.device.look(|group| group.roster.removed.contains(&peer)) {
            CloseReason::Removed.close(connection);
            return Err(Broken);
        }
        let (asks, asked, sends_parcels) = hub.look(|state| {
            let in_use = state.session_with(peer).map(|session| session.connection.stable_id());
            let asked = state.session_on(connection).map_or(0, |session| session.asked);
            (state.asks, asked, in_use == Some(connection.stable_id()))
        });
        let owes_answer = asked > answered;
        let next = blocking(hub, move |device| {
            let letter = if owes_answer {
                device.number_changes()?;
                Some(outbox.card(device)?)
            } else {
                outbox.next(device, sends_parcels)?
            };
            Ok((outbox, letter))
        });
        let letter;
        (outbox, letter) = report(next.await, connection)?;
        let is_idle = letter.is_none();
        let answer = owes_answer.then_some(Frame::Answer(asked));
        let ask = (asks > own_asks).then_some(Frame::Ask(asks));
        for frame in [letter.map(Frame::Bytes), answer, ask].into_iter().flatten() {
            frames::write(stream, frame).await?;
        }
        (own_asks, answered) = (asks, asked);
        if is_idle {
            _ = changes.changed().await;
        }
    }
    Ok(())
}
