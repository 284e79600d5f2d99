//! Replacing lone surrogates in JSON with U+FFFD, as JavaScript does wherever it saves text.
//!
//! JavaScript sends half of an emoji that was cut as an escape. No parser here takes that, so its request
//! would never be answered.

use std::io;

use bytes::Bytes;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio_util::io::StreamReader;

const ESCAPE: usize = br"\ud83d".len();
/// A longer line is passed on in pieces, and refused for its size.
const PIECE_LIMIT: u64 = 64 << 20;

pub(crate) fn replace_lone(json: &mut [u8]) {
    let mut at = 0;
    while let Some(skipped) = json.get(at..).and_then(|rest| rest.iter().position(|&byte| byte == b'\\')) {
        at += skipped;
        at += match (unit_at(json, at), unit_at(json, at + ESCAPE)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 2 * ESCAPE,
            (Some(0xD800..=0xDFFF), _) => {
                json[at..at + ESCAPE].copy_from_slice(br"\ufffd");
                ESCAPE
            }
            _ => 2,
        };
    }
}

fn unit_at(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + ESCAPE)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

pub(super) fn replace_lone_in_lines(
    input: impl AsyncRead + Send + Unpin + 'static,
) -> impl AsyncRead + Send + Unpin {
    let lines = futures_util::stream::try_unfold(BufReader::new(input), |mut input| async move {
        let mut line = Vec::new();
        (&mut input).take(PIECE_LIMIT).read_until(b'\n', &mut line).await?;
        replace_lone(&mut line);
        io::Result::Ok((!line.is_empty()).then(|| (Bytes::from(line), input)))
    });
    StreamReader::new(Box::pin(lines))
}
