//! A frame: two lengths, a JSON header, and raw bytes.

use std::io::{self, Read, Write};

/// Small frames go out in one write.
const JOIN_LIMIT: usize = 64 << 10;

pub(super) fn write(mut to: impl Write, header: &impl serde::Serialize, payload: &[u8]) -> io::Result<()> {
    let mut frame = vec![0; 8];
    serde_json::to_writer(&mut frame, header)?;
    let lengths =
        [frame.len() - 8, payload.len()].map(|length| u32::try_from(length).map_err(io::Error::other));
    for (field, length) in frame.chunks_mut(4).zip(lengths) {
        field.copy_from_slice(&length?.to_le_bytes());
    }
    let (joined, rest) = payload.split_at(payload.len().min(JOIN_LIMIT));
    frame.extend_from_slice(joined);
    to.write_all(&frame).and_then(|()| to.write_all(rest))
}

pub(super) fn read(from: &mut impl Read) -> io::Result<(Vec<u8>, Vec<u8>)> {
    let mut lengths = [[0; 4]; 2];
    from.read_exact(lengths.as_flattened_mut())?;
    let [header, payload] = lengths.map(|length| {
        let (length, mut bytes) = (u32::from_le_bytes(length) as usize, Vec::new());
        from.take(length as u64).read_to_end(&mut bytes)?;
        if bytes.len() == length { Ok(bytes) } else { Err(io::Error::from(io::ErrorKind::UnexpectedEof)) }
    });
    Ok((header?, payload?))
}
