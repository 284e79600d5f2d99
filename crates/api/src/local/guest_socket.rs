//! The socket that takes guests' calls only. It is never handed the owner.

use std::io::{self, BufReader};

use cliplog_protocol::address::Stream;
use cliplog_protocol::guest::{GuestGreeting, GuestRequest, REQUEST_LIMIT, request_too_large};
use cliplog_protocol::{Error, Folders, Reason, Result, VERSION, frame, without_panic};
use cliplog_service::Guests;
use serde_json::{Value, json};

use super::accepting::{accept_all, has_left};
use super::place::Place;
use crate::mcp::dispatch;

const CONNECTION_LIMIT: usize = 512;

pub struct GuestSocket(Place);

impl GuestSocket {
    /// Only for the daemon that has claimed the owner's socket. The folder stays from one start to
    /// the next, so that a mount of it goes on working.
    pub fn bind(folders: &Folders) -> io::Result<Self> {
        let path = folders.guest_socket();
        Folders::make_private(path.parent().unwrap_or(&folders.state))?;
        Ok(Self(Place::bind(path)?))
    }

    /// Serves for ever.
    pub fn serve(self, guests: Guests) {
        accept_all(self.0, CONNECTION_LIMIT, move |stream| converse(&guests, stream));
    }
}

fn converse(guests: &Guests, stream: &Stream) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let request = match frame::read_within(&mut reader, REQUEST_LIMIT) {
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => {
                return frame::write(stream, &Result::<()>::Err(request_too_large()), &[]);
            }
            request => request?,
        };
        if has_left(stream) {
            return Ok(());
        }
        frame::write(stream, &without_panic(|| answer(guests, &request.header, stream)), &[])?;
    }
}

fn answer(guests: &Guests, request: &[u8], stream: &Stream) -> Result<Value> {
    match serde_json::from_slice(request) {
        Ok(GuestRequest::HelloGuest) => {
            Ok(json!(GuestGreeting { version: VERSION.into(), needs_session: guests.needs_session() }))
        }
        Ok(GuestRequest::Tool(call)) => dispatch::run(call.into_owned(), guests, &|| has_left(stream)),
        Err(_) => {
            let hint = "Connect with `cliplog mcp --socket`, of the daemon's version.";
            Err(Error::new(Reason::NotAllowed, "This socket takes tool calls only.", hint))
        }
    }
}
