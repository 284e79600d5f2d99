use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Sender};

use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::{wl_callback, wl_registry, wl_seat::WlSeat};
use wayland_client::{Connection, Dispatch, QueueHandle, delegate_noop};
use wayland_protocols_wlr::data_control::v1::client::{
    zwlr_data_control_device_v1::{self as device, ZwlrDataControlDeviceV1 as Device},
    zwlr_data_control_manager_v1::ZwlrDataControlManagerV1 as Manager,
    zwlr_data_control_offer_v1::ZwlrDataControlOfferV1 as Offered,
    zwlr_data_control_source_v1::{self as source, ZwlrDataControlSourceV1 as Source},
};

use super::{Application, Offer, Record};

struct Owner(Arc<Record>);

impl Application {
    pub(crate) fn on_wayland(socket: &Path) -> Self {
        let stream = UnixStream::connect(socket).unwrap();
        let (socket, connection) =
            (stream.try_clone().unwrap().into(), Connection::from_socket(stream).unwrap());
        let (globals, mut events) = registry_queue_init::<Owner>(&connection).unwrap();
        let (queue, record) = (events.handle(), Arc::<Record>::default());
        let seat: WlSeat = globals.bind(&queue, 1..=1, ()).unwrap();
        let manager: Manager = globals.bind(&queue, 1..=1, ()).unwrap();
        let (device, mut owner, shared) =
            (manager.get_data_device(&seat, &queue, ()), Owner(record.clone()), record.clone());
        std::thread::spawn(move || while events.blocking_dispatch(&mut owner).is_ok() {});
        let copy = move |offers: Vec<Offer>| {
            let source = (!offers.is_empty()).then(|| manager.create_data_source(&queue, offers.clone()));
            source.iter().for_each(|source| offers.iter().for_each(|offer| source.offer(offer.name.clone())));
            // The answer must come before any request, which may freeze the application.
            let (done, is_done) = mpsc::channel();
            device.set_selection(source.as_ref());
            connection.display().sync(&queue, (done, shared.clone()));
            connection.flush().unwrap();
            is_done.recv().unwrap();
        };
        Self { record, copy: Box::new(copy), socket }
    }
}

impl Dispatch<Source, Vec<Offer>> for Owner {
    fn event(
        owner: &mut Self,
        source: &Source,
        event: source::Event,
        offers: &Vec<Offer>,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let source::Event::Send { mime_type, fd } = event {
            let bytes =
                offers.iter().find(|offer| offer.name == mime_type).map(|offer| owner.0.answer(offer));
            drop(std::fs::File::from(fd).write_all(&bytes.unwrap_or_default()));
        } else {
            owner.0.is_owner.store(false, Ordering::SeqCst);
            source.destroy();
        }
    }
}

type Confirmation = (Sender<()>, Arc<Record>);

impl Dispatch<wl_callback::WlCallback, Confirmation> for Owner {
    fn event(
        _: &mut Self,
        _: &wl_callback::WlCallback,
        _: wl_callback::Event,
        (done, record): &Confirmation,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        record.is_owner.store(true, Ordering::SeqCst);
        done.send(()).unwrap();
    }
}

impl Dispatch<Device, ()> for Owner {
    fn event(_: &mut Self, _: &Device, event: device::Event, _: &(), _: &Connection, _: &QueueHandle<Self>) {
        if let device::Event::Selection { id: Some(offered) } = event {
            offered.destroy();
        }
    }

    wayland_client::event_created_child!(Owner, Device, [device::EVT_DATA_OFFER_OPCODE => (Offered, ())]);
}

impl Dispatch<wl_registry::WlRegistry, GlobalListContents> for Owner {
    fn event(
        _: &mut Self,
        _: &wl_registry::WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

delegate_noop!(Owner: ignore WlSeat);
delegate_noop!(Owner: ignore Manager);
delegate_noop!(Owner: ignore Offered);
