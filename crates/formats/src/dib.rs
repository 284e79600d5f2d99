//! Windows' bitmaps, which do not say where their pixels start. A BMP file does, so one is made of them.

use crate::Error;

pub(crate) const FILE_HEADER: usize = 14;
const CORE_HEADER: usize = 12;
const INFO_HEADER: usize = 40;
/// Red, green and blue. A longer header has them where they follow the plain one.
const MASKS: usize = 12;
const COMPRESSION_AT: usize = 16;
const PLAIN: u32 = 0;
const BIT_FIELDS: u32 = 3;
/// Those of a plain pixel of 32 bits.
const USUAL_MASKS: [u8; MASKS] = [0, 0, 0xFF, 0, 0, 0xFF, 0, 0, 0xFF, 0, 0, 0];
const ALPHA_MASK: [u8; 4] = [0, 0, 0, 0xFF];

fn field<const N: usize>(dib: &[u8], at: usize) -> Result<[u8; N], Error> {
    dib.get(at..).and_then(|rest| rest.first_chunk()).copied().ok_or(Error::Undecodable)
}

fn number(dib: &[u8], at: usize) -> Result<u32, Error> {
    field(dib, at).map(u32::from_le_bytes)
}

pub(crate) fn to_bmp(dib: &[u8]) -> Result<Vec<u8>, Error> {
    let header_size = number(dib, 0)? as usize;
    let mut bmp = [&b"BM"[..], &[0; FILE_HEADER - 2], dib].concat();
    let pixels_at = if header_size == CORE_HEADER {
        CORE_HEADER as u64 + 3 * palette_size(u16::from_le_bytes(field(dib, 10)?), 0)
    } else {
        repair_header(&mut bmp[FILE_HEADER..], header_size)?
    };
    let offset = u32::try_from(FILE_HEADER as u64 + pixels_at).or(Err(Error::Undecodable))?;
    bmp[FILE_HEADER - 4..FILE_HEADER].copy_from_slice(&offset.to_le_bytes());
    Ok(bmp)
}

/// A bitmap of many colours may have a palette too, as a hint.
fn palette_size(bits: u16, stated: u32) -> u64 {
    if stated == 0 && bits <= 8 { 1 << bits } else { stated.into() }
}

/// Puts the masks where a decoder seeks them, and returns where the pixels start.
fn repair_header(dib: &mut [u8], header_size: usize) -> Result<u64, Error> {
    let bits = u16::from_le_bytes(field(dib, 14)?);
    let compression = number(dib, COMPRESSION_AT)?;
    let pixels_at = header_size as u64 + 4 * palette_size(bits, number(dib, 32)?);
    if header_size < INFO_HEADER + MASKS {
        return Ok(pixels_at + if compression == BIT_FIELDS { MASKS as u64 } else { 0 });
    }
    let has_alpha = header_size > INFO_HEADER + MASKS && field(dib, INFO_HEADER + MASKS)? == ALPHA_MASK;
    let masks = match compression {
        BIT_FIELDS => field(dib, INFO_HEADER)?,
        PLAIN if bits == 32 => USUAL_MASKS,
        _ => return Ok(pixels_at),
    };
    // The first pixels may look like masks, and padding may make room for them, but hardly both.
    let has_room = (dib.len() as u64).saturating_sub(pixel_bytes(dib, bits)?) >= pixels_at + MASKS as u64;
    let following =
        field(dib, header_size).ok().filter(|&after| has_room && (after == masks || masks == [0; MASKS]));
    if compression == BIT_FIELDS || has_alpha {
        dib[COMPRESSION_AT..COMPRESSION_AT + 4].copy_from_slice(&BIT_FIELDS.to_le_bytes());
        dib[INFO_HEADER..INFO_HEADER + MASKS].copy_from_slice(&following.unwrap_or(masks));
    }
    Ok(pixels_at + following.map_or(0, |_| MASKS as u64))
}

fn pixel_bytes(dib: &[u8], bits: u16) -> Result<u64, Error> {
    let side = |at| field(dib, at).map(|side| u64::from(i32::from_le_bytes(side).unsigned_abs()));
    let row = (side(4)? * u64::from(bits)).div_ceil(32) * 4;
    Ok(row.saturating_mul(side(8)?))
}
