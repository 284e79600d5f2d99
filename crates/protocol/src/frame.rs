//! A frame: two lengths, a JSON header, and raw bytes.

use std::io::{self, Read, Write};

const LENGTHS_SIZE: usize = 8;
/// Small frames go out in one write.
const JOIN_LIMIT: usize = 64 << 10;

pub struct Frame {
    pub header: Vec<u8>,
    pub payload: Vec<u8>,
}

pub fn write(to: impl Write, header: &impl serde::Serialize, payload: &[u8]) -> io::Result<()> {
    write_within(to, header, payload, usize::MAX)
}

/// A frame of more than `limit` bytes is not sent, and fails as `InvalidInput`.
pub fn write_within(
    mut to: impl Write,
    header: &impl serde::Serialize,
    payload: &[u8],
    limit: usize,
) -> io::Result<()> {
    let mut frame = vec![0; LENGTHS_SIZE];
    serde_json::to_writer(&mut frame, header)?;
    let lengths = [frame.len() - LENGTHS_SIZE, payload.len()];
    check(lengths, limit)?;
    for (field, length) in frame.chunks_mut(4).zip(lengths) {
        let length = u32::try_from(length).map_err(io::Error::other)?;
        field.copy_from_slice(&length.to_le_bytes());
    }
    let (joined, rest) = payload.split_at(payload.len().min(JOIN_LIMIT));
    frame.extend_from_slice(joined);
    to.write_all(&frame)?;
    to.write_all(rest)
}

pub fn read(from: &mut impl Read) -> io::Result<Frame> {
    read_within(from, usize::MAX)
}

/// A frame of more than `limit` bytes is not read, and fails as `InvalidInput`.
pub fn read_within(from: &mut impl Read, limit: usize) -> io::Result<Frame> {
    let mut fields = [[0; 4]; 2];
    from.read_exact(fields.as_flattened_mut())?;
    let lengths = fields.map(|field| u32::from_le_bytes(field) as usize);
    check(lengths, limit)?;
    Ok(Frame { header: read_part(from, lengths[0])?, payload: read_part(from, lengths[1])? })
}

fn check([header, payload]: [usize; 2], limit: usize) -> io::Result<()> {
    if header.saturating_add(payload) > limit {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "the request is over the size limit"));
    }
    Ok(())
}

/// Memory grows with the bytes that come, whatever the length says.
fn read_part(from: &mut impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(length as u64).read_to_end(&mut bytes)?;
    if bytes.len() < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes)
}
