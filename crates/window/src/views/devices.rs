//! The page of devices.

use cliplog_chooser::devices::{presence, progress, why_not_reached};
use cliplog_chooser::text::one_line;
use cliplog_protocol::model::{Pairing, SyncStatus};

use super::parts::{Bands, Canvas, MARGIN, ROW_HEIGHT, hints, title};
use super::setting_rows::{Described, Shown, draw_message, draw_row};
use crate::input::Click;
use crate::pages::{DeviceRow, DevicesPage, device_rows};
use crate::paint::Style;

pub fn draw(canvas: &mut Canvas, bands: &Bands, page: &mut DevicesPage, sync: &SyncStatus) {
    let palette = canvas.palette;
    let rows = device_rows(sync);
    let selected = page.place(&rows);
    let (back, enter) = match (&rows[selected], &sync.pairing) {
        _ if page.field.is_some() => ("Cancel", Some("Join")),
        (DeviceRow::Device(_), _) if page.is_confirming => ("Keep", Some("Remove")),
        (DeviceRow::Device(_), _) => ("Back", Some("Remove…")),
        (DeviceRow::Invite, Some(Pairing::Inviting { .. })) => ("Back", Some("Call off")),
        (DeviceRow::Mailbox, _) => ("Back", None),
        _ => ("Back", Some("Choose")),
    };
    let mut keys = vec![(back.into(), "Esc".into(), Click::Back)];
    keys.extend(enter.map(|verb| (verb.into(), "Enter".into(), Click::Confirm)));
    title(canvas, bands.header, "Devices");
    let rest = hints(canvas, bands.footer.inflate(-9.0, 0.0), keys);
    let own = sync.name.as_ref().map_or("Sync is off.".into(), |name| format!("This device is {name}."));
    canvas.line(&own, rest.inflate(-7.0, 0.0), Style::SMALL, palette.faint);

    let mut area = bands.body.inset(-MARGIN);
    let ending = match &sync.pairing {
        Some(Pairing::Paired { with }) => Some((format!("Paired with {with}."), palette.text)),
        Some(Pairing::Failed { problem }) => Some((problem.clone(), palette.warning)),
        _ => None,
    };
    let notes = sync.problem.iter().chain(&sync.note).map(|note| (note.clone(), palette.warning));
    for (message, colour) in ending.into_iter().chain(notes) {
        draw_message(canvas, &mut area, &message, colour);
    }
    let in_sight = page.scroll.arrange(area, ROW_HEIGHT, rows.len(), selected);
    canvas.within(area, |canvas| {
        for place in in_sight {
            let is_selected = place == selected;
            let described = describe(&rows[place], sync, is_selected && page.is_confirming);
            let field = page.field.as_mut().filter(|_| is_selected);
            draw_row(canvas, page.scroll.area_of(place), place, is_selected, described, field);
        }
    });
    page.scroll.draw_bar(canvas);
}

fn describe(row: &DeviceRow, sync: &SyncStatus, is_confirming: bool) -> Described {
    let plain = |label: &str, about: &str, shown| (label.to_owned(), about.to_owned(), shown);
    match (row, &sync.pairing, &sync.mailbox) {
        (DeviceRow::Invite, Some(Pairing::Inviting { is_announced: false, .. }), _) => plain(
            "Give the ticket to the other device",
            "Discovery is off here, so there is no code",
            Shown::Value("waiting…".into(), true),
        ),
        (DeviceRow::Invite, Some(Pairing::Inviting { code, .. }), _) => plain(
            "Type this code on the other device",
            "It holds for ten minutes, and for one attempt",
            Shown::Value(code.clone(), false),
        ),
        (DeviceRow::Invite, ..) => {
            plain("Invite a device", "The two histories become one", Shown::Button("Show a code"))
        }
        (DeviceRow::Ticket, ..) => {
            plain("Ticket", "For a device that does not find this one by the code", Shown::Button("Copy"))
        }
        (DeviceRow::Join, Some(Pairing::Joining), _) => {
            plain("Join a device", "The other device is being sought", Shown::Value("joining…".into(), true))
        }
        (DeviceRow::Join, ..) => {
            plain("Join a device", "With the code or the ticket that it shows", Shown::Button("Join…"))
        }
        (DeviceRow::Device(name), ..) if is_confirming => plain(
            &format!("Remove {name}?"),
            "It gets nothing more, and keeps what it has",
            Shown::Button("Remove"),
        ),
        (DeviceRow::Device(name), ..) => {
            let Some(device) = sync.devices.iter().find(|device| device.name == *name) else {
                return plain(name, "", Shown::Value(String::new(), true));
            };
            let about =
                Vec::from_iter([&*progress(device)].into_iter().chain(why_not_reached(device))).join(" · ");
            (name.clone(), about, Shown::Value(presence(device), !device.connected))
        }
        (DeviceRow::Mailbox, _, Some(mailbox)) => {
            let state = if mailbox.problem.is_some() { "failing" } else { "in use" };
            let about = one_line(mailbox.problem.as_ref().unwrap_or(&mailbox.place));
            ("Mailbox".into(), about, Shown::Value(state.into(), true))
        }
        (DeviceRow::Mailbox, _, None) => plain(
            "Mailbox",
            "For devices that are never on together; set it with “cliplog sync mailbox”",
            Shown::Value("none".into(), true),
        ),
    }
}
