//! The tray icon on Linux, which the desktop's panel draws.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use ksni::blocking::TrayMethods;
use ksni::menu::StandardItem;
use ksni::{MenuItem, OfflineReason, ToolTip};

use super::menu::{self, ICON_SIDE, Item};
use crate::APP_ID;
use crate::signal::{Signal, Signals, State, TrayAction};

pub struct Tray {
    states: mpsc::Sender<State>,
    has_panel: Arc<AtomicBool>,
}

/// What the panel is served over D-Bus.
struct TrayItem {
    state: State,
    signals: Signals,
    has_panel: Arc<AtomicBool>,
}

impl Tray {
    pub fn start(signals: Signals) -> Self {
        let (states, updates) = mpsc::channel();
        let has_panel = Arc::new(AtomicBool::new(true));
        let item = TrayItem { state: State::default(), signals, has_panel: has_panel.clone() };
        let flag = has_panel.clone();
        // At login the panel may come later.
        thread::spawn(move || match item.assume_sni_available(true).spawn() {
            Ok(handle) => {
                for state in updates {
                    _ = handle.update(|item| item.state = state);
                }
            }
            Err(error) => {
                flag.store(false, Ordering::Relaxed);
                tracing::info!("no tray icon: {error}");
            }
        });
        Self { states, has_panel }
    }

    pub fn is_shown(&self) -> bool {
        self.has_panel.load(Ordering::Relaxed)
    }

    pub fn show(&mut self, state: &State) {
        if self.is_shown() {
            drop(self.states.send(state.clone()));
        }
    }
}

impl TrayItem {
    fn act(&self, action: TrayAction) {
        self.signals.send(Signal::Tray(action));
    }
}

impl ksni::Tray for TrayItem {
    fn id(&self) -> String {
        APP_ID.into()
    }

    fn title(&self) -> String {
        menu::title(&self.state).into()
    }

    fn tool_tip(&self) -> ToolTip {
        ToolTip { title: self.title(), ..ToolTip::default() }
    }

    fn icon_pixmap(&self) -> Vec<ksni::Icon> {
        let mut data = menu::icon(&self.state);
        // The protocol has alpha first.
        for pixel in data.as_chunks_mut::<4>().0 {
            pixel.rotate_right(1);
        }
        vec![ksni::Icon { width: ICON_SIDE.into(), height: ICON_SIDE.into(), data }]
    }

    fn activate(&mut self, _: i32, _: i32) {
        self.act(TrayAction::Open);
    }

    fn menu(&self) -> Vec<MenuItem<Self>> {
        let convert = |item| match item {
            Item::Separator => MenuItem::Separator,
            Item::Line(label, action) => MenuItem::Standard(StandardItem {
                // A single one would mark an access key.
                label: label.replace('_', "__"),
                enabled: action.is_some(),
                activate: Box::new(move |item: &mut Self| item.act(action.unwrap_or(TrayAction::Refresh))),
                ..StandardItem::default()
            }),
        };
        menu::items(&self.state).into_iter().map(convert).collect()
    }

    fn menu_about_to_show(&mut self) {
        self.act(TrayAction::Refresh);
    }

    fn watcher_online(&self) {
        self.has_panel.store(true, Ordering::Relaxed);
        self.act(TrayAction::Refresh);
    }

    fn watcher_offline(&self, _: OfflineReason) -> bool {
        self.has_panel.store(false, Ordering::Relaxed);
        true
    }
}
