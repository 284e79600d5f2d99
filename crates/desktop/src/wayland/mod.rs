//! The Wayland clipboard, through the ext- or wlr-data-control protocol.

mod pipe;

mod focus;

mod protocol;

use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use bytes::Bytes;
use cliplog_formats::{Offer, Platform, RawValue};
use parking_lot::{Condvar, Mutex, MutexGuard};
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::{
    wl_callback::WlCallback, wl_registry, wl_registry::WlRegistry, wl_seat::WlSeat,
};
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle};

use crate::handshake::Handshake;
use crate::{Backend, Desktop, Error, Event, Listener, Listing, Result, Serial, Session};
use focus::Focus;
use protocol::{DataControl, DataOffer};

const COMPOSITOR_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Wayland {
    connection: Connection,
    queue: QueueHandle<Watcher>,
    control: Box<dyn DataControl>,
    shared: Arc<Shared>,
    writing: Mutex<()>,
    /// Whether the compositor tells which application has the focus.
    knows_focus: bool,
    pub compositor_pid: Option<i32>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    progress: Condvar,
}

#[derive(Default)]
struct State {
    serial: Serial,
    offer: Option<Box<dyn DataOffer>>,
    /// The application that had the focus when the offer came.
    app: Option<String>,
    is_writing: bool,
    lost: Option<Error>,
}

/// What the thread that reads the connection works with.
struct Watcher {
    shared: Arc<Shared>,
    listener: Listener,
    focus: Focus,
    /// The registry's name of the seat whose clipboard this is.
    seat: u32,
}

/// One of our own writes.
struct Written {
    offers: Vec<RawValue>,
    is_replaced: AtomicBool,
}

fn unavailable(error: impl std::fmt::Display) -> Error {
    Error::Unavailable(format!("the Wayland connection failed: {error}"))
}

pub(crate) fn open(session: &Session, listener: Listener) -> Result<Wayland> {
    let name =
        session.wayland_display.as_ref().ok_or(Error::Unavailable("WAYLAND_DISPLAY is not set".into()))?;
    let socket = UnixStream::connect(session.runtime_dir().join(name))
        .map_err(|error| Error::Unavailable(format!("cannot open Wayland display {name}: {error}")))?;
    let compositor_pid =
        rustix::net::sockopt::socket_peercred(&socket).ok().map(|peer| peer.pid.as_raw_pid());
    let _handshake = Handshake::on(&socket)?;
    let connection = Connection::from_socket(socket).map_err(unavailable)?;
    let (globals, mut events) = registry_queue_init::<Watcher>(&connection).map_err(unavailable)?;
    let queue = events.handle();
    let mut seats =
        globals.contents().clone_list().into_iter().filter(|global| global.interface == "wl_seat");
    let seat_name = seats.next().ok_or_else(|| unavailable("the compositor has no seat"))?.name;
    let seat: WlSeat = globals.registry().bind(seat_name, 1, &queue, ());
    let control = protocol::ext::bind(&globals, &seat, &queue)
        .or_else(|| protocol::wlr::bind(&globals, &seat, &queue))
        .ok_or(Error::Unavailable("the Wayland compositor has no data-control protocol".into()))?;
    // Bound second, so that the copy that is there already is not put down to the window in use now.
    let knows_focus = focus::bind(&globals, &queue);
    let shared = Arc::new(Shared::default());
    let mut watcher = Watcher { shared: shared.clone(), listener, focus: Focus::default(), seat: seat_name };
    events.roundtrip(&mut watcher).map_err(unavailable)?;
    crate::spawn("wayland", move || watcher.watch(events))?;
    Ok(Wayland { connection, queue, control, shared, writing: Mutex::default(), knows_focus, compositor_pid })
}

impl Wayland {
    /// Waits until every earlier event has been handled.
    fn catch_up(&self) -> Result<MutexGuard<'_, State>> {
        let is_done = Arc::new(AtomicBool::new(false));
        self.connection.display().sync(&self.queue, is_done.clone());
        self.connection.flush().map_err(unavailable)?;
        let mut state = self.shared.state.lock();
        let is_waiting = |state: &mut State| !is_done.load(Ordering::Relaxed) && state.lost.is_none();
        if self.shared.progress.wait_while_for(&mut state, is_waiting, COMPOSITOR_TIMEOUT).timed_out() {
            return Err(unavailable("the compositor does not answer"));
        }
        state.lost.clone().map_or(Ok(state), Err)
    }
}

impl Desktop for Wayland {
    fn backend(&self) -> Backend {
        Backend::Wayland
    }

    fn serial(&self) -> Result<Serial> {
        Ok(self.catch_up()?.serial)
    }

    fn list(&self, _: Instant) -> Result<Listing> {
        let state = self.catch_up()?;
        let types = state.offer.as_ref().map(|offer| offer.types()).unwrap_or_default();
        Ok(Listing { app: state.app.clone(), ..Listing::new(Platform::Linux, state.serial, types) })
    }

    fn read(&self, serial: Serial, name: &str, deadline: Instant) -> Result<Bytes> {
        let (reader, writer) = std::io::pipe().map_err(unavailable)?;
        match &*self.shared.state.lock() {
            State { serial: now, offer: Some(offer), .. } if *now == serial => {
                offer.ask(name, writer.as_fd())
            }
            _ => return Err(Error::Changed),
        }
        self.connection.flush().map_err(unavailable)?;
        drop(writer);
        let bytes = pipe::read(reader, deadline, || self.shared.state.lock().serial == serial)?;
        // A replaced offer, or an owner that died half-way, closes the pipe like a whole value.
        if self.serial()? == serial { Ok(bytes.into()) } else { Err(Error::Changed) }
    }

    fn write(&self, offers: Vec<Offer>, replacing: Option<Serial>) -> Result<Serial> {
        self.write_with(offers, Vec::new(), replacing)
    }

    fn write_with(
        &self,
        offers: Vec<Offer>,
        app_formats: Vec<RawValue>,
        replacing: Option<Serial>,
    ) -> Result<Serial> {
        let offers = RawValue::all(offers, app_formats);
        let _one_at_a_time = self.writing.lock();
        let mut state = self.catch_up()?;
        if replacing.is_some_and(|serial| serial != state.serial) {
            return Err(Error::Changed);
        }
        state.is_writing = true;
        drop(state);
        let written = Arc::new(Written { offers, is_replaced: AtomicBool::new(false) });
        self.control.select(written.clone(), &self.queue);
        let mut state = self.catch_up().inspect_err(|_| self.shared.state.lock().is_writing = false)?;
        state.is_writing = false;
        let is_ours = state.offer.is_none() == written.offers.is_empty();
        if is_ours && !written.is_replaced.load(Ordering::Relaxed) {
            state.app = None;
            Ok(state.serial)
        } else {
            Err(Error::Changed)
        }
    }

    fn names_applications(&self) -> bool {
        self.knows_focus
    }
}

impl Watcher {
    fn watch(mut self, mut events: EventQueue<Self>) {
        let error = crate::run_until_lost(|| {
            loop {
                if let Err(error) = events.blocking_dispatch(&mut self) {
                    self.lose(unavailable(error));
                }
                if let Some(error) = self.shared.state.lock().lost.clone() {
                    break error;
                }
            }
        });
        self.lose(error.clone());
        (self.listener)(Event::Lost(error.to_string()));
    }

    /// For each new state of the clipboard.
    fn selected(&self, offer: Option<Box<dyn DataOffer>>) {
        let mut state = self.shared.state.lock();
        let was = state.serial;
        let now = Serial::next();
        let is_emptied = offer.is_none() && state.offer.is_some() && !state.is_writing;
        state.serial = now;
        state.app = offer.as_ref().and(self.focus.application());
        if let Some(replaced) = std::mem::replace(&mut state.offer, offer) {
            replaced.release();
        }
        drop(state);
        let event = if is_emptied { Event::OwnerLeft { was, now, certain: false } } else { Event::Changed };
        (self.listener)(event);
    }

    fn lose(&self, error: Error) {
        self.shared.state.lock().lost = Some(error);
        self.shared.progress.notify_all();
    }
}

impl Dispatch<WlCallback, Arc<AtomicBool>> for Watcher {
    fn event(
        watcher: &mut Self,
        _: &WlCallback,
        _: <WlCallback as Proxy>::Event,
        is_done: &Arc<AtomicBool>,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let _state = watcher.shared.state.lock();
        is_done.store(true, Ordering::Relaxed);
        watcher.shared.progress.notify_all();
    }
}

impl Dispatch<WlRegistry, GlobalListContents> for Watcher {
    fn event(
        watcher: &mut Self,
        _: &WlRegistry,
        event: <WlRegistry as Proxy>::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        // Its device turns inert, and need not say so.
        if matches!(event, wl_registry::Event::GlobalRemove { name } if name == watcher.seat) {
            watcher.lose(unavailable("the seat is gone"));
        }
    }
}

wayland_client::delegate_noop!(Watcher: ignore WlSeat);
