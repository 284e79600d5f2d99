//! The two data-control protocols, which differ only in their names.

use std::os::fd::BorrowedFd;
use std::sync::Arc;

use wayland_client::QueueHandle;

use super::{Watcher, Written};

/// Writing the clipboard, in either protocol.
pub(super) trait DataControl: Send + Sync {
    fn select(&self, written: Arc<Written>, queue: &QueueHandle<Watcher>);
}

/// What an application offers, in either protocol.
pub(super) trait DataOffer: Send {
    fn types(&self) -> Vec<String>;
    fn ask(&self, name: &str, pipe: BorrowedFd);
    fn release(&self);
}

macro_rules! data_control {
    ($name:ident, $manager:path, $device:path, $offer:path, $source:path) => {
        pub(super) mod $name {
            use std::sync::atomic::Ordering;

            use parking_lot::Mutex;
            use wayland_client::globals::GlobalList;
            use wayland_client::protocol::wl_seat::WlSeat;
            use wayland_client::{Connection, Dispatch, Proxy};

            use super::super::{pipe, unavailable};
            use super::*;

            type DeviceEvent = <$device as Proxy>::Event;
            type OfferEvent = <$offer as Proxy>::Event;
            type SourceEvent = <$source as Proxy>::Event;
            type Queue = QueueHandle<Watcher>;
            type Types = Mutex<Vec<String>>;
            const DATA_OFFER_OPCODE: u16 = 0;

            pub(in super::super) fn bind(globals: &GlobalList, seat: &WlSeat, queue: &Queue) -> Option<Box<dyn DataControl>> {
                let manager: $manager = globals.bind(queue, 1..=1, ()).ok()?;
                let device = manager.get_data_device(seat, queue, ());
                Some(Box::new((manager, device)))
            }

            impl DataControl for ($manager, $device) {
                fn select(&self, written: Arc<Written>, queue: &Queue) {
                    let source = (!written.offers.is_empty()).then(|| {
                        let source = self.0.create_data_source(queue, written.clone());
                        for offer in &written.offers {
                            source.offer(offer.name.clone());
                        }
                        source
                    });
                    self.1.set_selection(source.as_ref());
                }
            }

            impl DataOffer for $offer {
                fn types(&self) -> Vec<String> {
                    self.data::<Types>().map(|types| types.lock().clone()).unwrap_or_default()
                }

                fn ask(&self, name: &str, pipe: BorrowedFd) {
                    self.receive(name.into(), pipe);
                }

                fn release(&self) {
                    self.destroy();
                }
            }

            impl Dispatch<$device, ()> for Watcher {
                fn event(watcher: &mut Self, _: &$device, event: DeviceEvent, _: &(), _: &Connection, _: &Queue) {
                    match event {
                        DeviceEvent::Selection { id } => watcher.selected(id.map(|id| Box::new(id) as _)),
                        DeviceEvent::PrimarySelection { id: Some(offer) } => offer.destroy(),
                        DeviceEvent::Finished => watcher.lose(unavailable("the seat is gone")),
                        _ => {}
                    }
                }

                wayland_client::event_created_child!(Watcher, $device, [
                    DATA_OFFER_OPCODE => ($offer, Types::default()),
                ]);
            }

            impl Dispatch<$offer, Types> for Watcher {
                fn event(_: &mut Self, _: &$offer, event: OfferEvent, types: &Types, _: &Connection, _: &Queue) {
                    if let OfferEvent::Offer { mime_type } = event {
                        types.lock().push(mime_type);
                    }
                }
            }

            impl Dispatch<$source, Arc<Written>> for Watcher {
                fn event(
                    _: &mut Self,
                    source: &$source,
                    event: SourceEvent,
                    written: &Arc<Written>,
                    _: &Connection,
                    _: &Queue,
                ) {
                    match event {
                        SourceEvent::Send { mime_type, fd } => {
                            if let Some(offer) = written.offers.iter().find(|offer| offer.name == mime_type) {
                                pipe::send(fd, offer.bytes.clone());
                            }
                        }
                        SourceEvent::Cancelled => {
                            written.is_replaced.store(true, Ordering::Relaxed);
                            source.destroy();
                        }
                        _ => {}
                    }
                }
            }

            wayland_client::delegate_noop!(Watcher: ignore $manager);
        }
    };
}

use wayland_protocols::ext::data_control::v1::client as standard;
data_control!(
    ext,
    standard::ext_data_control_manager_v1::ExtDataControlManagerV1,
    standard::ext_data_control_device_v1::ExtDataControlDeviceV1,
    standard::ext_data_control_offer_v1::ExtDataControlOfferV1,
    standard::ext_data_control_source_v1::ExtDataControlSourceV1
);

use wayland_protocols_wlr::data_control::v1::client as wlroots;
data_control!(
    wlr,
    wlroots::zwlr_data_control_manager_v1::ZwlrDataControlManagerV1,
    wlroots::zwlr_data_control_device_v1::ZwlrDataControlDeviceV1,
    wlroots::zwlr_data_control_offer_v1::ZwlrDataControlOfferV1,
    wlroots::zwlr_data_control_source_v1::ZwlrDataControlSourceV1
);
