//! Reaching the X server of a session, which need not be the one in our own environment.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use x11rb::connection::Connection;
use x11rb::errors::{ConnectError, DisplayParsingError};
use x11rb::protocol::xfixes::{ConnectionExt as _, SelectionEventMask};
use x11rb::protocol::xproto::{ConnectionExt as _, CreateWindowAux, EventMask, Window, WindowClass};
use x11rb::reexports::x11rb_protocol::parse_display::parse_display;
use x11rb::rust_connection::{DefaultStream, RustConnection};

use super::{Atoms, State, X11};
use crate::handshake::Handshake;
use crate::{Desktop, Error, Listener, Result, Serial, Session};

const COOKIE_SCHEME: &[u8] = b"MIT-MAGIC-COOKIE-1";
const ANY_FAMILY: u16 = 0xFFFF;

pub(crate) fn open(session: &Session, listener: Listener) -> Result<Arc<dyn Desktop>> {
    let x11 = watch(session, listener)?;
    x11.offer_to_be_manager()?;
    Ok(x11)
}

pub(super) fn watch(session: &Session, listener: Listener) -> Result<Arc<X11>> {
    let display = session.display.as_deref().ok_or(Error::Unavailable("DISPLAY is not set".into()))?;
    let (connection, screen, _handshake) = connect(display, session)
        .map_err(|error| Error::Unavailable(format!("cannot open X display {display}: {error}")))?;
    let root = connection.setup().roots[screen].root;
    let window = hidden_window(&connection, root)?;
    let atoms = Atoms::new(&connection)?.reply()?;
    connection.xfixes_query_version(6, 0)?.reply()?;
    connection.xfixes_select_selection_input(window, atoms.CLIPBOARD, changes_of_owner())?;
    let owner = connection.get_selection_owner(atoms.CLIPBOARD)?.reply()?.owner;
    let x11 = Arc::new(X11 {
        connection,
        listener: listener.clone(),
        root,
        window,
        atoms,
        is_in_wayland: session.wayland_display.is_some(),
        names: Mutex::default(),
        state: Mutex::new(State { serial: Serial::next(), owner, ..State::default() }),
        progress: Default::default(),
        writing: Mutex::default(),
        ticks_sent: Mutex::default(),
    });
    let watcher = x11.clone();
    crate::spawn("x11", move || watcher.watch(&listener))?;
    Ok(x11)
}

pub(super) fn changes_of_owner() -> SelectionEventMask {
    SelectionEventMask::SET_SELECTION_OWNER
        | SelectionEventMask::SELECTION_WINDOW_DESTROY
        | SelectionEventMask::SELECTION_CLIENT_CLOSE
}

pub(super) fn hidden_window(connection: &RustConnection, root: Window) -> Result<Window> {
    let window = connection.generate_id()?;
    let events = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
    connection.create_window(0, window, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &events)?;
    Ok(window)
}

fn connect(
    display: &str,
    session: &Session,
) -> std::result::Result<(RustConnection, usize, Handshake), ConnectError> {
    let parsed = parse_display(Some(display))?;
    let mut first_error = None;
    for address in parsed.connect_instruction() {
        match DefaultStream::connect(&address) {
            Ok((stream, (_, host))) => {
                let cookie = cookie(session, &host, parsed.display).unwrap_or_default();
                let scheme = if cookie.is_empty() { Vec::new() } else { COOKIE_SCHEME.to_vec() };
                let screen = parsed.screen.into();
                let handshake = Handshake::on(&stream).map_err(std::io::Error::other)?;
                let connection =
                    RustConnection::connect_to_stream_with_auth_info(stream, screen, scheme, cookie)?;
                return Ok((connection, screen, handshake));
            }
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    Err(first_error.map_or(DisplayParsingError::Unknown.into(), ConnectError::IoError))
}

/// x11rb reads only the authority file that our own environment names.
fn cookie(session: &Session, host: &[u8], display: u16) -> Option<Vec<u8>> {
    let usual = || Some(std::env::home_dir()?.join(".Xauthority"));
    let file = std::fs::read(session.xauthority.as_ref().map(PathBuf::from).or_else(usual)?).ok()?;
    let mut rest = &file[..];
    let number = |rest: &mut &[u8]| Some(u16::from_be_bytes(rest.split_off(..2)?.try_into().ok()?));
    loop {
        let family = number(&mut rest)?;
        let mut field = || number(&mut rest).and_then(|len| rest.split_off(..usize::from(len)));
        let address = field()?;
        let digits = field()?;
        let scheme = field()?;
        let secret = field()?;
        let is_ours = digits.is_empty() || digits == display.to_string().as_bytes();
        if is_ours && scheme == COOKIE_SCHEME && (family == ANY_FAMILY || address == host) {
            return Some(secret.to_vec());
        }
    }
}
