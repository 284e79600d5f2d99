//! The live clipboard, with each daemon on a display of its own.

use std::io::Cursor;
use std::time::Duration;

use image::{ImageFormat, RgbImage};

use super::devices::*;
use crate::common::*;

fn paired_on(screens: [&Screen; 2]) -> [Cliplog; 2] {
    let [desktop, laptop] =
        screens.map(|screen| unstarted().configured(&config("", "")).on(screen).started());
    desktop.pair("desktop", &laptop, "laptop");
    [desktop, laptop]
}

/// Gives an echo the time to come, and then counts.
fn check_that_each_has_one_copy(devices: &[Cliplog; 2], entries: usize) {
    for _ in 0..2 {
        std::thread::sleep(Duration::from_millis(400));
        devices.iter().for_each(Cliplog::sync);
    }
    for cliplog in devices {
        assert_eq!(cliplog.status()["entries"], entries);
        assert!(!cliplog.run(&["export"]).contains("copyCount"));
    }
}

on_each_desktop!(a_copy_pastes_on_the_other_display_in_all_its_formats, a_takeover_does_not_echo);

fn a_copy_pastes_on_the_other_display_in_all_its_formats(there: &mut Screen) {
    let here = Screen::x11();
    let devices = paired_on([&here, there]);
    let formats = [("text/html", "<b>sum</b>"), ("application/x-sheet", "=A1+A2")];
    let offers = formats.iter().chain([&("UTF8_STRING", "sum")]).map(|(name, value)| offer(name, value));
    let _sheet = here.offer(Vec::from_iter(offers));
    for (name, value) in formats {
        eventually(name, || there.paste(name).as_deref() == Some(value.as_bytes()));
    }
    let _answer = there.copy("the other way");
    eventually("it pastes", || here.paste_text().as_deref() == Some("the other way"));

    let _manager =
        here.offer([offer("UTF8_STRING", "hunter2"), offer("x-kde-passwordManagerHint", "secret")]);
    check_that_each_has_one_copy(&devices, 2);
    assert_eq!(there.paste_text().unwrap(), "the other way");

    let _files = here.offer([
        offer("text/uri-list", "file:///tmp/a.txt\r\n"),
        offer("x-special/gnome-copied-files", "cut\nfile:///tmp/a.txt"),
    ]);
    eventually("its path pastes", || there.paste_text().is_some_and(|text| text.trim() == "/tmp/a.txt"));
    assert!(there.types().iter().all(|name| !name.contains("uri-list") && !name.contains("files")));
}

fn a_takeover_does_not_echo(there: &mut Screen) {
    let here = Screen::x11();
    let devices = paired_on([&here, there]);
    let picture = RgbImage::from_fn(320, 200, |x, y| [x as u8, y as u8, 90].into());
    let [original, encoded_anew, slowly_encoded] = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Bmp]
        .map(|format| {
            let mut bytes = Cursor::new(Vec::new());
            picture.write_to(&mut bytes, format).unwrap();
            bytes.into_inner()
        });
    let application = here.offer([offer("image/png", &original)]);
    eventually("it follows", || there.paste("image/png").as_ref() == Some(&original));
    let manager = there.offer([offer("image/jpeg", encoded_anew)]);
    check_that_each_has_one_copy(&devices, 1);

    application.copy([offer("UTF8_STRING", "line one\r\nline two\r\n"), offer("text/html", "<p>lines</p>")]);
    eventually("it follows", || there.paste_text().is_some_and(|text| text.starts_with("line one")));
    manager.copy([offer("UTF8_STRING", "line one\nline two")]);
    check_that_each_has_one_copy(&devices, 2);

    // A takeover that comes late is recorded, and still sets no other clipboard.
    application.copy([offer("image/png", &original)]);
    eventually("it follows", || there.paste("image/png").as_ref() == Some(&original));
    std::thread::sleep(Duration::from_millis(3500));
    manager.copy([offer("image/bmp", slowly_encoded)]);
    eventually("it has come", || devices[0].status()["entries"] == 3);
    devices[0].sync();
    assert!(application.is_owner());
}
