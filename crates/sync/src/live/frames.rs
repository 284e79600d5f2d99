//! What a stream carries: a kind, a length, and so many bytes. Every format has these same frames.

use iroh::endpoint::{Connection, ConnectionError};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

pub enum Frame {
    Bytes(Vec<u8>),
    /// Asks for a card that is up to date.
    Ask(u64),
    /// Follows that card.
    Answer(u64),
}

/// The connection has ended, or has carried what it must not.
pub struct Broken;

/// Why a device closes a connection.
#[derive(Clone, Copy, PartialEq)]
pub enum CloseReason {
    Done = 0,
    /// The other device has been removed.
    Removed = 1,
    Stranger = 2,
    /// The other device speaks a newer format.
    NewerFormat = 3,
    /// It could not store or read its own history.
    Fault = 4,
    WrongCode = 5,
    NoInvitation = 6,
}

impl CloseReason {
    pub fn close(self, connection: &Connection) {
        connection.close((self as u32).into(), b"");
    }

    pub fn has_closed(self, connection: &Connection) -> bool {
        let Some(ConnectionError::ApplicationClosed(close)) = connection.close_reason() else { return false };
        close.error_code == (self as u32).into()
    }
}

pub async fn write(stream: &mut (impl AsyncWrite + Unpin), frame: Frame) -> Result<(), Broken> {
    let (kind, bytes) = match frame {
        Frame::Bytes(bytes) => (0, bytes),
        Frame::Ask(number) => (1, number.to_le_bytes().into()),
        Frame::Answer(number) => (2, number.to_le_bytes().into()),
    };
    let length = u32::try_from(bytes.len()).or(Err(Broken))?;
    stream.write_all(&[&[kind], &length.to_le_bytes()[..]].concat()).await.or(Err(Broken))?;
    stream.write_all(&bytes).await.or(Err(Broken))
}

pub async fn read(stream: &mut (impl AsyncRead + Unpin), limit: usize) -> Result<Frame, Broken> {
    let mut head = [0; 5];
    stream.read_exact(&mut head).await.or(Err(Broken))?;
    let [kind, length @ ..] = head;
    let length = u32::from_le_bytes(length) as usize;
    if length > limit {
        return Err(Broken);
    }
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes).await.or(Err(Broken))?;
    let number = || bytes.as_slice().try_into().map(u64::from_le_bytes).or(Err(Broken));
    match kind {
        0 => Ok(Frame::Bytes(bytes)),
        1 => number().map(Frame::Ask),
        2 => number().map(Frame::Answer),
        _ => Err(Broken),
    }
}

pub async fn read_bytes(stream: &mut (impl AsyncRead + Unpin), limit: usize) -> Result<Vec<u8>, Broken> {
    if let Frame::Bytes(bytes) = read(stream, limit).await? { Ok(bytes) } else { Err(Broken) }
}
