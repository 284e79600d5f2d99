//! The opaque cursors and marks that results give, and later calls hand back.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use cliplog_protocol::time::Micros;
use cliplog_protocol::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

const FOREIGN: &str = "it is not one that a result gave";

pub(super) fn encode_cursor(value: &impl Serialize) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(postcard::to_stdvec(value).unwrap_or_default())
}

pub(super) fn decode_cursor<T: DeserializeOwned>(cursor: &str) -> Result<T> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(cursor).unwrap_or_default();
    match postcard::take_from_bytes(&bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(Error::invalid("cursor", FOREIGN)),
    }
}

pub(super) fn parse_mark(argument: &str, mark: &str) -> Result<Micros> {
    mark.parse().map_err(|_| Error::invalid(argument, FOREIGN))
}
