//! The hotkeys on Windows and macOS. They belong to the thread of the event loop.

use std::sync::Arc;

use global_hotkey::hotkey::HotKey;
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager, HotKeyState};
use parking_lot::Mutex;

use super::common::HotkeyStatus;
use crate::hotkey::{Binding, Purpose};
use crate::signal::{Pressed, Signal, Signals};

pub struct Hotkeys {
    manager: global_hotkey::Result<GlobalHotKeyManager>,
    registered: Arc<Mutex<Vec<(HotKey, Purpose)>>>,
}

impl Hotkeys {
    pub fn start(signals: Signals) -> Self {
        let registered: Arc<Mutex<Vec<(HotKey, Purpose)>>> = Arc::default();
        let known = registered.clone();
        GlobalHotKeyEvent::set_event_handler(Some(move |event: GlobalHotKeyEvent| {
            let pressed = known.lock().iter().find(|(hotkey, _)| hotkey.id() == event.id()).copied();
            if let (Some((_, purpose)), HotKeyState::Pressed) = (pressed, event.state()) {
                signals.send(Signal::Hotkey(Pressed { purpose, keyboard: None, token: None }));
            }
        }));
        Self { manager: GlobalHotKeyManager::new(), registered }
    }

    pub fn bind(&mut self, bindings: &[Binding]) -> HotkeyStatus {
        let manager = match &self.manager {
            Ok(manager) => manager,
            Err(error) => {
                return HotkeyStatus {
                    problems: vec![format!("There are no hotkeys: {error}.")],
                    advice: None,
                };
            }
        };
        let before = std::mem::take(&mut *self.registered.lock());
        for (hotkey, _) in before {
            drop(manager.unregister(hotkey));
        }
        let mut bound = HotkeyStatus::default();
        for binding in bindings {
            #[cfg(windows)]
            if super::windows::types_a_character(binding.hotkey) {
                let (hotkey, setting) = (binding.hotkey, binding.purpose.setting());
                bound.problems.push(format!("The hotkey {hotkey} is off, since your keyboard types a character with it. Choose another as `{setting}`."));
                continue;
            }
            let hotkey = binding.hotkey;
            #[cfg(target_os = "macos")]
            let hotkey = super::macos::as_on_us_keyboard(hotkey);
            let hotkey = hotkey.to_string().parse::<HotKey>().ok();
            match hotkey.filter(|&hotkey| manager.register(hotkey).is_ok()) {
                Some(hotkey) => self.registered.lock().push((hotkey, binding.purpose)),
                None => bound.problems.push(binding.taken_message()),
            }
        }
        bound
    }
}
