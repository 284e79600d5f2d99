//! The page of the devices that share this history, and of pairing.

use anyhow::Result;
use cliplog_protocol::call;
use cliplog_protocol::model::{Pairing, SyncCommand, SyncStatus};
use vello_cpu::kurbo::Point;

use super::context::{Context, Effect};
use crate::field::Field;
use crate::input::{Click, Gesture, Press};
use crate::paint::{Fonts, Style};
use crate::scroll::Scroll;

#[derive(Clone, PartialEq)]
pub enum DeviceRow {
    Invite,
    Ticket,
    Join,
    Device(String),
    Mailbox,
}

pub struct DevicesPage {
    /// Rows come and go while the page is open, so it is not kept by its place.
    pub selected: DeviceRow,
    /// The code or the ticket, while it is being typed.
    pub field: Option<Field>,
    /// The selected device is removed at the next press.
    pub is_confirming: bool,
    pub scroll: Scroll,
}

pub fn device_rows(sync: &SyncStatus) -> Vec<DeviceRow> {
    let mut rows = vec![DeviceRow::Invite];
    if matches!(sync.pairing, Some(Pairing::Inviting { .. })) {
        rows.push(DeviceRow::Ticket);
    }
    rows.push(DeviceRow::Join);
    rows.extend(sync.devices.iter().map(|device| DeviceRow::Device(device.name.clone())));
    rows.push(DeviceRow::Mailbox);
    rows
}

impl DevicesPage {
    pub fn new() -> Self {
        Self { selected: DeviceRow::Invite, field: None, is_confirming: false, scroll: Scroll::default() }
    }

    pub fn place(&self, rows: &[DeviceRow]) -> usize {
        rows.iter().position(|row| *row == self.selected).unwrap_or(0)
    }

    fn select(&mut self, place: usize, context: &Context) {
        let rows = device_rows(&context.state.sync);
        let row = rows[place.min(rows.len() - 1)].clone();
        if row != self.selected {
            self.is_confirming = false;
        }
        self.field = None;
        self.selected = row;
    }

    pub fn press(&mut self, press: &Press, context: &mut Context, fonts: &mut Fonts) -> Effect {
        let activates = press.activates_row(self.field.is_some());
        if press.is_repeat && (activates || press.is_escape()) {
            return Effect::None;
        }
        if press.is_escape() {
            return self.leave();
        }
        if activates {
            self.activate(context, fonts);
        } else if let Some(field) = &mut self.field {
            field.press(press, fonts, &mut context.chooser.link);
        } else {
            let step = press.step_with_tab(self.scroll.rows_in_a_page());
            let place = self.place(&device_rows(&context.state.sync));
            self.select(place.saturating_add_signed(step), context);
        }
        Effect::None
    }

    pub fn click(
        &mut self,
        click: Click,
        gesture: Gesture,
        at: Point,
        context: &mut Context,
        fonts: &mut Fonts,
    ) -> Effect {
        match click {
            Click::Back => return self.leave(),
            Click::Confirm => self.activate(context, fonts),
            Click::Scrollbar => self.scroll.drag_to(at.y),
            // A double click must not remove a device.
            Click::Row(row) if gesture == Gesture::Single => {
                self.select(row, context);
                self.activate(context, fonts);
            }
            _ => {}
        }
        Effect::None
    }

    /// Closes the field or the question first, where there is one.
    fn leave(&mut self) -> Effect {
        if self.field.is_some() {
            self.field = None;
        } else if self.is_confirming {
            self.is_confirming = false;
        } else {
            return Effect::Back;
        }
        Effect::None
    }

    fn activate(&mut self, context: &mut Context, fonts: &mut Fonts) {
        if let Err(error) = self.try_to_activate(context, fonts) {
            context.chooser.complain(format!("{error:#}"));
        }
    }

    fn try_to_activate(&mut self, context: &mut Context, fonts: &mut Fonts) -> Result<()> {
        let rows = device_rows(&context.state.sync);
        if !rows.contains(&self.selected) {
            self.select(0, context);
            return Ok(());
        }
        let command = match (&self.selected, context.state.sync.pairing.clone(), &self.field) {
            (DeviceRow::Invite, Some(Pairing::Inviting { .. }), _) => SyncCommand::CancelPairing,
            (DeviceRow::Invite, ..) => SyncCommand::Invite { name: None },
            (DeviceRow::Ticket, Some(Pairing::Inviting { ticket, .. }), _) => {
                context.chooser.link.call(call::CopyConcealed(ticket.into()))?;
                context.chooser.tell("The ticket is on the clipboard, and not in the history.");
                return Ok(());
            }
            (DeviceRow::Join, _, Some(field)) => SyncCommand::Join { code: field.text(), name: None },
            (DeviceRow::Join, _, None) => {
                self.field = Some(Field::line("", Style::BODY, fonts));
                return Ok(());
            }
            (DeviceRow::Device(name), ..) if self.is_confirming => SyncCommand::Remove { name: name.clone() },
            (DeviceRow::Device(_), ..) => {
                self.is_confirming = true;
                return Ok(());
            }
            (DeviceRow::Ticket | DeviceRow::Mailbox, ..) => return Ok(()),
        };
        context.state.sync = context.chooser.link.call(call::Sync(command))?;
        self.field = None;
        self.is_confirming = false;
        Ok(())
    }
}
