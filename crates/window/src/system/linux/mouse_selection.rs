//! Lending a text to X11's mouse selection for one paste.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use x11rb::CURRENT_TIME;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ConnectionExt as _, CreateWindowAux, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, SelectionRequestEvent, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::keymap::connect;

const TIMEOUT: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(2);
const REQUEST_HEADER: usize = 64;

x11rb::atom_manager! {
    Atoms: AtomsCookie { TARGETS, UTF8_STRING, TEXT_PLAIN: b"text/plain;charset=utf-8", }
}

/// The selection is given up after one paste, so that no later middle click finds the text there.
pub fn lend(text: &[u8], press_keys: impl FnOnce() -> Result<()>) -> Result<()> {
    let (connection, root) = connect()?;
    ensure!(
        text.len() + REQUEST_HEADER < connection.maximum_request_bytes(),
        "it is too long for this terminal"
    );
    let atoms = Atoms::new(&connection)?.reply()?;
    let owner = connection.generate_id()?;
    connection.create_window(
        0,
        owner,
        root,
        0,
        0,
        1,
        1,
        0,
        WindowClass::INPUT_ONLY,
        0,
        &CreateWindowAux::new(),
    )?;
    connection.set_selection_owner(owner, AtomEnum::PRIMARY.into(), CURRENT_TIME)?.check()?;
    press_keys()?;
    let mut deadline = Instant::now() + TIMEOUT;
    while Instant::now() < deadline {
        match connection.poll_for_event()? {
            // The first to ask may be a manager of selections, so the terminal gets a moment more.
            Some(Event::SelectionRequest(request)) if answer(&connection, &atoms, &request, text)? => {
                deadline = deadline.min(Instant::now() + TIMEOUT / 10);
            }
            Some(_) => {}
            None => thread::sleep(POLL_INTERVAL),
        }
    }
    Ok(())
}

/// Says whether it gave the text.
fn answer(
    connection: &RustConnection,
    atoms: &Atoms,
    request: &SelectionRequestEvent,
    text: &[u8],
) -> Result<bool> {
    let &SelectionRequestEvent { time, requestor, selection, target, mut property, .. } = request;
    let text_types = [atoms.UTF8_STRING, atoms.TEXT_PLAIN];
    let is_for_text = text_types.contains(&target);
    if is_for_text {
        connection.change_property8(PropMode::REPLACE, requestor, property, target, text)?;
    } else if target == atoms.TARGETS {
        connection.change_property32(PropMode::REPLACE, requestor, property, AtomEnum::ATOM, &text_types)?;
    } else {
        property = x11rb::NONE;
    }
    let response_type = SELECTION_NOTIFY_EVENT;
    let notice =
        SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
    connection.send_event(false, requestor, EventMask::NO_EVENT, notice)?;
    connection.flush()?;
    Ok(is_for_text)
}
