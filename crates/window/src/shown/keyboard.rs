//! When a key takes effect: a command waits for its rows, and a choice for its key to come up.

use std::collections::VecDeque;
use std::time::Duration;

use winit::event::KeyEvent;
use winit::keyboard::{ModifiersState, PhysicalKey};

use crate::input::Press;
use crate::pages::{Context, Effect, Popup};
use crate::paint::Fonts;

/// How long a command blocks the window for its rows, before it is put off.
const ROWS_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Keyboard {
    /// The last key, while it is down. winit would take the key that closed the last window for a repeat.
    held_key: Option<PhysicalKey>,
    waiting_keys: VecDeque<(PhysicalKey, Press)>,
    /// The key that has made the choice. Were it still down when the window goes, it would repeat in the
    /// application, and a terminal would run what was pasted.
    choosing_key: Option<(PhysicalKey, Effect)>,
}

pub enum KeyOutcome {
    Ignored,
    /// [`Keyboard::take_waiting_keys`] comes next.
    Pressed,
    /// The key that made a choice repeats no more, so the window may go.
    EndsChoice(Effect),
}

impl Keyboard {
    pub fn take(&mut self, event: &KeyEvent, modifiers: ModifiersState) -> KeyOutcome {
        let key = event.physical_key;
        let is_press = event.state.is_pressed();
        let was_held = self.held_key == Some(key);
        if is_press {
            self.held_key = Some(key);
        } else if was_held {
            self.held_key = None;
        }
        if let Some((choosing_key, chosen)) = self.choosing_key.take() {
            let is_released = key == choosing_key && !is_press;
            // Another key ends the repeating of the first as well.
            let is_interrupted = key != choosing_key && is_press;
            if is_released || is_interrupted {
                return KeyOutcome::EndsChoice(chosen);
            }
            self.choosing_key = Some((choosing_key, chosen));
            return KeyOutcome::Ignored;
        }
        if !is_press {
            return KeyOutcome::Ignored;
        }
        let press = Press::of(event, modifiers, was_held);
        if press.is_escape() {
            self.waiting_keys.clear();
        }
        if !press.is_repeat || self.waiting_keys.is_empty() {
            self.waiting_keys.push_back((key, press));
        }
        KeyOutcome::Pressed
    }

    pub fn has_waiting_keys(&self) -> bool {
        !self.waiting_keys.is_empty()
    }

    /// A command is meant for the rows of all that was typed before it. While those are slow to come, it
    /// waits here with the keys after it, so that Escape still works.
    pub fn take_waiting_keys(
        &mut self,
        popup: &mut Popup,
        context: &mut Context,
        fonts: &mut Fonts,
    ) -> Effect {
        while let Some((key, press)) = self.waiting_keys.pop_front() {
            let needs_rows = popup.pages.is_empty() && press.needs_rows();
            let chooser = &mut context.chooser;
            let wait = if self.waiting_keys.is_empty() { ROWS_TIMEOUT } else { Duration::ZERO };
            if needs_rows && chooser.is_searching() && !chooser.receive(wait) {
                chooser.tell("Still searching. Esc gives up.");
                self.waiting_keys.push_front((key, press));
                break;
            }
            match popup.press(&press, context, fonts) {
                Effect::None => {}
                chosen @ Effect::Chosen { .. } if self.held_key == Some(key) => {
                    self.choosing_key = Some((key, chosen));
                    self.waiting_keys.clear();
                }
                Effect::AskState if !self.waiting_keys.is_empty() => {}
                effect => return effect,
            }
        }
        Effect::None
    }
}
