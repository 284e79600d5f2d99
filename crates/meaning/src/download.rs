//! Fetching a file of an offered model. Only `model install` comes here.

use std::io::Read;
use std::time::Duration;

use reqwest::blocking::Client;
use sha2::{Digest, Sha256};

use crate::catalogue::{Offered, PinnedFile};
use crate::error::{Error, Result};

pub const DEFAULT_HUB: &str = "https://huggingface.co";
/// For the answer, and then for each read.
const TIMEOUT: Duration = Duration::from_secs(60);
const STEP: u64 = 256 << 10;

/// `on_progress` is told of each further run of bytes.
pub(crate) fn fetch(
    hub: &str,
    model: &Offered,
    file: &PinnedFile,
    on_progress: &dyn Fn(u64),
) -> Result<Vec<u8>> {
    let hub = hub.trim_end_matches('/');
    let address = format!("{hub}/{}/resolve/{}/{}", model.repository, model.revision, file.path);
    let client = Client::builder().timeout(TIMEOUT).build();
    let response = client.and_then(|client| client.get(&address).send()?.error_for_status());
    let response = match response {
        Ok(response) => response,
        Err(error) => return Err(Error::Unreachable { address, problem: cause_of(&error.without_url()) }),
    };
    let announced = response.content_length();
    if announced.is_some_and(|size| size != file.size) {
        return Err(Error::WrongDownload { address });
    }
    let mut body = response.take(file.size);
    let mut bytes = Vec::new();
    while let Ok(length @ 1..) = (&mut body).take(STEP).read_to_end(&mut bytes) {
        on_progress(length as u64);
    }
    let received = bytes.len() as u64;
    if received < file.size {
        return Err(Error::BrokenOff { address, received, size: file.size });
    }
    if hex::encode(Sha256::digest(&bytes)) != file.sha256 {
        return Err(Error::WrongDownload { address });
    }
    Ok(bytes)
}

/// The outer errors only say that a request failed.
fn cause_of(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
