//! The service on a clock and a desktop that the test moves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::time::{Duration, Instant};

use bytes::Bytes;
use cliplog_desktop::{Desktop, Listing, Serial};
use cliplog_formats::{Content, Format, Offer, Platform, offers};
use cliplog_service::model::{Rule, Writing};
use cliplog_service::{Backend, Folders, Host, Options, Service, Session};
use parking_lot::Mutex;
use serde_json::json;
use tempfile::TempDir;

const HOUR: i64 = 3_600_000_000;

fn start(host: Host) -> (Service, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().to_owned();
    let folders = Folders { config: home.clone(), data: home.clone(), state: home, is_isolated: true };
    let options =
        Options { folders, ephemeral: true, backend: Some(Backend::Memory), session: Session::default() };
    (Service::start_on(options, host).unwrap(), folder)
}

/// Both clocks show `time`, so it passes and does not jump.
fn host_at(time: &Arc<AtomicI64>) -> Host {
    let time = time.clone();
    let clock = Arc::new(move || time.load(Ordering::Relaxed));
    Host { steady_clock: clock.clone(), clock, ..Host::default() }
}

fn await_entries(service: &Service, count: u64) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while service.owner().status().unwrap().entries != count {
        assert!(Instant::now() < deadline, "there never were {count} entries");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Gives the test the desktop too, to copy on as another application would.
fn start_with_desktop(
    host: Host,
    wrap: fn(Arc<dyn Desktop>) -> Arc<dyn Desktop>,
) -> (Service, TempDir, Arc<dyn Desktop>) {
    let opened = Arc::new(Mutex::new(None));
    let slot = opened.clone();
    let connect = move |backend, session: &Session, listener| {
        let desktop = wrap(cliplog_desktop::connect(backend, session, listener)?);
        *slot.lock() = Some(desktop.clone());
        Ok(desktop)
    };
    let (service, folder) = start(Host { connect: Box::new(connect), ..host });
    let desktop = opened.lock().take().unwrap();
    (service, folder, desktop)
}

#[test]
fn a_withheld_text_is_recorded_when_it_is_copied_on_purpose_later() {
    let time = Arc::new(AtomicI64::new(1000 * HOUR));
    let (service, _folder, desktop) = start_with_desktop(host_at(&time), |desktop| desktop);
    let copy = |text: &'static str| {
        desktop.write(offers(Platform::Linux, &Content::from_text(text), false), None).unwrap();
        service.owner().status().unwrap().entries
    };
    service.owner().copy_concealed("plain words".into()).unwrap();
    time.fetch_add(HOUR, Ordering::Relaxed);
    assert_eq!([copy("plain words"), copy("other"), copy("plain words"), copy("more")], [0, 1, 1, 2]);
    assert_eq!(service.owner().full_status().unwrap().withheld.unwrap().count, 2);
    time.fetch_add(HOUR, Ordering::Relaxed);
    assert_eq!(copy("plain words"), 3);
    service.stop();
}

#[test]
fn a_merge_with_a_generated_password_is_hidden() {
    let (service, _folder) = start(Host::default());
    let owner = service.owner();
    for text in ["ann", "k9Vq2xLm7RtwZp3Nc"] {
        owner.write(Writing::Value(Format::Text, text.into())).unwrap();
    }
    owner.write(Writing::Texts(vec![1, 2])).unwrap();
    assert_eq!(owner.full_status().unwrap().hidden, 1);
    service.stop();
}

#[test]
fn pauses_and_expiry_go_by_the_clock_that_is_handed_in() {
    let time = Arc::new(AtomicI64::new(1000 * HOUR));
    let (service, _folder) = start(host_at(&time));
    let owner = service.owner();
    let copy = |text: &'static str| owner.write(Writing::Value(Format::Text, text.into())).unwrap().entry_id;
    let rule = json!({"trigger": {"regex": "^code", "effect": "expire", "after": "2h"}});
    owner.set_rule("codes", serde_json::from_value::<Rule>(rule).unwrap()).unwrap();
    copy("code 1");
    owner.pause(Some("1h".parse().unwrap())).unwrap();
    assert_eq!(copy("in the pause"), None);
    time.fetch_add(HOUR, Ordering::Relaxed);
    assert_eq!(copy("after it"), Some(2));
    await_entries(&service, 2);
    time.fetch_add(HOUR, Ordering::Relaxed);
    copy("two hours on");
    assert_eq!(owner.entry_value(1, Format::Text).err().unwrap().reason, cliplog_service::Reason::NotFound);
    service.stop();
}

/// Panics at the first read of a value, and at every read of one that says so.
struct Flawed {
    inner: Arc<dyn Desktop>,
    has_failed: AtomicBool,
}

impl Desktop for Flawed {
    fn backend(&self) -> Backend {
        self.inner.backend()
    }

    fn serial(&self) -> cliplog_desktop::Result<Serial> {
        self.inner.serial()
    }

    fn list(&self, deadline: Instant) -> cliplog_desktop::Result<Listing> {
        self.inner.list(deadline)
    }

    fn read(&self, serial: Serial, name: &str, deadline: Instant) -> cliplog_desktop::Result<Bytes> {
        assert!(self.has_failed.swap(true, Ordering::Relaxed), "a fault that the test has planted");
        self.inner.read(serial, name, deadline).inspect(|bytes| assert!(bytes != "poison"))
    }

    fn write(&self, offers: Vec<Offer>, replacing: Option<Serial>) -> cliplog_desktop::Result<Serial> {
        self.inner.write(offers, replacing)
    }
}

#[test]
fn a_thread_that_panics_starts_again_and_a_stop_ends_every_thread() {
    let flawed = |inner| Arc::new(Flawed { inner, has_failed: AtomicBool::new(false) }) as _;
    let (service, _folder, desktop) = start_with_desktop(Host::default(), flawed);
    desktop.write(offers(Platform::Linux, &Content::from_text("copied"), false), None).unwrap();
    await_entries(&service, 1);

    desktop.write(offers(Platform::Linux, &Content::from_text("poison"), false), None).unwrap();
    let deadline = Instant::now() + Duration::from_secs(30);
    while service.owner().status().unwrap().skipped.is_none() {
        assert!(Instant::now() < deadline, "the copy was never passed over");
    }
    desktop.write(offers(Platform::Linux, &Content::from_text("later"), false), None).unwrap();
    await_entries(&service, 2);
    assert!(service.owner().status().unwrap().recording);
    service.stop();
    assert_eq!(Arc::strong_count(&desktop), 1, "a thread still has the service");
}
