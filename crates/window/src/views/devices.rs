//! The page of devices.

use cliplog_chooser::devices::{presence, progress, why_not_reached};
use cliplog_chooser::text::one_line;
use cliplog_protocol::model::{Pairing, SyncStatus};

use super::key_buttons::{KeyButton, page_footer};
use super::parts::{Bands, Canvas, MARGIN, ROW_HEIGHT, title};
use super::setting_rows::{SettingRow, Widget, draw_message, draw_row};
use crate::pages::{DeviceRow, DevicesPage, device_rows};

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
    let mut buttons = vec![KeyButton::escape(back)];
    buttons.extend(enter.map(KeyButton::enter));
    title(canvas, bands.header, "Devices");
    let own = sync.name.as_ref().map_or("Sync is off.".into(), |name| format!("This device is {name}."));
    page_footer(canvas, bands.footer, &own, buttons);

    let mut area = bands.body.inset(-MARGIN);
    match &sync.pairing {
        Some(Pairing::Paired { with }) => {
            draw_message(canvas, &mut area, &format!("Paired with {with}."), palette.text)
        }
        Some(Pairing::Failed { problem }) => draw_message(canvas, &mut area, problem, palette.warning),
        _ => {}
    }
    for warning in sync.problem.iter().chain(&sync.note) {
        draw_message(canvas, &mut area, warning, palette.warning);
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

fn describe(row: &DeviceRow, sync: &SyncStatus, is_confirming: bool) -> SettingRow {
    match (row, &sync.pairing, &sync.mailbox) {
        (DeviceRow::Invite, Some(Pairing::Inviting { is_announced: false, .. }), _) => SettingRow::new(
            "Give the ticket to the other device",
            "Discovery is off here, so there is no code",
            Widget::Note("waiting…".into()),
        ),
        (DeviceRow::Invite, Some(Pairing::Inviting { code, .. }), _) => SettingRow::new(
            "Type this code on the other device",
            "It holds for ten minutes, and for one attempt",
            Widget::Value(code.clone()),
        ),
        (DeviceRow::Invite, ..) => {
            SettingRow::new("Invite a device", "The two histories become one", Widget::Button("Show a code"))
        }
        (DeviceRow::Ticket, ..) => SettingRow::new(
            "Ticket",
            "For a device that does not find this one by the code",
            Widget::Button("Copy"),
        ),
        (DeviceRow::Join, Some(Pairing::Joining), _) => SettingRow::new(
            "Join a device",
            "The other device is being sought",
            Widget::Note("joining…".into()),
        ),
        (DeviceRow::Join, ..) => SettingRow::new(
            "Join a device",
            "With the code or the ticket that it shows",
            Widget::Button("Join…"),
        ),
        (DeviceRow::Device(name), ..) if is_confirming => SettingRow::new(
            &format!("Remove {name}?"),
            "It gets nothing more, and keeps what it has",
            Widget::Button("Remove"),
        ),
        (DeviceRow::Device(name), ..) => {
            let Some(device) = sync.devices.iter().find(|device| device.name == *name) else {
                return SettingRow::new(name, "", Widget::Note(String::new()));
            };
            let mut about = progress(device);
            if let Some(why) = why_not_reached(device) {
                about += &format!(" · {why}");
            }
            let widget = if device.connected {
                Widget::Value(presence(device))
            } else {
                Widget::Note(presence(device))
            };
            SettingRow::new(name, &about, widget)
        }
        (DeviceRow::Mailbox, _, Some(mailbox)) => {
            let state = if mailbox.problem.is_some() { "failing" } else { "in use" };
            let about = one_line(mailbox.problem.as_ref().unwrap_or(&mailbox.place));
            SettingRow::new("Mailbox", &about, Widget::Note(state.into()))
        }
        (DeviceRow::Mailbox, _, None) => SettingRow::new(
            "Mailbox",
            "For devices that are never on together; set it with “cliplog sync mailbox”",
            Widget::Note("none".into()),
        ),
    }
}
