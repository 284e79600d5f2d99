//! The tray icon on Windows and macOS. It belongs to the thread of the event loop.

use std::sync::Arc;

use anyhow::Result;
use tray_icon::menu::{Menu, MenuEvent, MenuItem, PredefinedMenuItem};
use tray_icon::{Icon, TrayIcon, TrayIconBuilder};

use super::menu::{self, ICON_SIDE, Item};
use crate::signal::{Signal, Signals, State};

pub struct Tray(Option<TrayIcon>);

impl Tray {
    pub fn start(signals: Signals) -> Self {
        // An item's id is its action, so that a menu which is open stays right while a new one is made.
        MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
            if let Ok(action) = serde_json::from_str(&event.id.0) {
                signals.send(Signal::Tray(action));
            }
        })));
        let icon = TrayIconBuilder::new().build();
        Self(icon.inspect_err(|error| tracing::info!("no tray icon: {error}")).ok())
    }

    pub fn is_shown(&self) -> bool {
        self.0.is_some()
    }

    pub fn show(&mut self, state: &State) {
        if let Some(Err(error)) = self.0.as_ref().map(|tray| update(tray, state)) {
            tracing::debug!("the tray icon is not updated: {error}");
        }
    }
}

fn update(tray: &TrayIcon, state: &State) -> Result<()> {
    let list = Menu::new();
    for item in menu::items(state) {
        match item {
            Item::Separator => list.append(&PredefinedMenuItem::separator())?,
            Item::Line(label, action) => {
                // A single one would mark an access key.
                let label = label.replace('&', "&&");
                list.append(&MenuItem::with_id(
                    serde_json::to_string(&action)?,
                    label,
                    action.is_some(),
                    None,
                ))?;
            }
        }
    }
    tray.set_menu(Some(Box::new(list)));
    tray.set_icon(Some(Icon::from_rgba(menu::icon(state), ICON_SIDE.into(), ICON_SIDE.into())?))?;
    Ok(tray.set_tooltip(Some(menu::title(state)))?)
}
