//! Keys and clicks, as the pages take them.

use cliplog_chooser::{Command, Key, Tab};
use winit::event::KeyEvent;
use winit::keyboard::{self, KeyCode, ModifiersState, NamedKey, PhysicalKey};

use crate::hotkey::{Hotkey, HotkeyKey};

const IS_MAC: bool = cfg!(target_os = "macos");
const LETTER_KEYS: [KeyCode; 26] = {
    use KeyCode::*;
    [
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM, KeyN, KeyO, KeyP, KeyQ,
        KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
    ]
};
const DIGIT_KEYS: [KeyCode; 10] = {
    use KeyCode::*;
    [Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
};

/// A key that went down, with its modifiers.
pub struct Press {
    pub named: Option<NamedKey>,
    /// For shortcuts: in lower case, and as on a US keyboard where the layout has no Latin character.
    character: Option<char>,
    text: Option<String>,
    modifiers: ModifiersState,
    pub is_repeat: bool,
}

/// What a click on a control means.
#[derive(Debug, Clone, PartialEq)]
pub enum Click {
    Field,
    Row(usize),
    Scrollbar,
    Command(Command),
    Tab(Tab),
    Completion(usize),
    /// Closes the menu, the question or the page.
    Back,
    /// As Enter.
    Confirm,
    StartDaemon,
    Resume,
}

/// How a control was clicked.
#[derive(Clone, Copy, PartialEq)]
pub enum Gesture {
    Single,
    Double,
    /// With the main modifier held.
    Marking,
    Secondary,
    /// The pointer moves with the button down.
    Drag,
}

impl Press {
    pub fn of(event: &KeyEvent, modifiers: ModifiersState, is_repeat: bool) -> Self {
        let named = if let keyboard::Key::Named(named) = event.logical_key { Some(named) } else { None };
        let character = if named.is_none() { shortcut_character(event) } else { None };
        let text = event.text.as_deref().filter(|text| !text.contains(char::is_control)).map(str::to_owned);
        Self { named, character, text, modifiers, is_repeat }
    }

    pub fn is_escape(&self) -> bool {
        self.named == Some(NamedKey::Escape)
    }

    /// Ctrl, or Command on a Mac.
    pub fn has_main_modifier(&self) -> bool {
        has_main_modifier(self.modifiers)
    }

    pub fn has_shift(&self) -> bool {
        self.modifiers.shift_key()
    }

    pub fn has_alt(&self) -> bool {
        self.modifiers.alt_key()
    }

    /// Whether the arrows and the erasing keys go by words.
    pub fn is_by_words(&self) -> bool {
        if IS_MAC { self.has_alt() } else { self.has_main_modifier() }
    }

    /// Whether the arrows and Backspace go to the end of the line.
    pub fn is_by_lines(&self) -> bool {
        IS_MAC && self.has_main_modifier()
    }

    /// The character pressed with the main modifier. With Alt too, it is the hotkey's, which is still down.
    pub fn shortcut(&self) -> Option<char> {
        self.character.filter(|_| self.has_main_modifier() && !self.has_alt())
    }

    pub fn typed(&self) -> Option<&str> {
        let has_only_alt = self.has_alt() && !self.modifiers.control_key() && !IS_MAC;
        // On a Mac, a key pressed with Control still has its plain text.
        let has_control_on_mac = IS_MAC && self.modifiers.control_key();
        let is_command =
            self.shortcut().is_some() || self.modifiers.super_key() || has_only_alt || has_control_on_mac;
        self.text.as_deref().filter(|_| !is_command)
    }

    /// From 0, for the main modifier or Alt with a digit from 1.
    pub fn row_number(&self) -> Option<usize> {
        let has_alt_for_rows = self.has_alt() && !IS_MAC;
        // Both together are a hotkey, or AltGr.
        if self.has_main_modifier() == has_alt_for_rows {
            return None;
        }
        let digit = self.character?.to_digit(10)? as usize;
        digit.checked_sub(1)
    }

    pub fn key(&self) -> Option<Key> {
        let is_modified = self.has_main_modifier() || self.has_alt();
        Some(match self.named {
            Some(NamedKey::Enter) if self.has_main_modifier() => Key::ControlEnter,
            Some(NamedKey::Enter) if self.has_shift() || self.has_alt() => Key::ShiftEnter,
            Some(NamedKey::Enter) => Key::Enter,
            Some(NamedKey::Tab) => Key::Tab,
            Some(NamedKey::ArrowUp) if is_modified => Key::ControlUp,
            Some(NamedKey::ArrowDown) if is_modified => Key::ControlDown,
            _ => Key::Control(self.shortcut()?),
        })
    }

    /// Whether it is a command for the rows, and no key of the search field.
    pub fn needs_rows(&self) -> bool {
        let is_command = self.key().and_then(Command::of).is_some();
        is_command
            || self.row_number().is_some()
            || self.shortcut() == Some('c')
            || self.named == Some(NamedKey::F2)
    }

    /// How many rows an arrow or a page key moves.
    pub fn step(&self, page: usize) -> Option<isize> {
        match self.named? {
            NamedKey::ArrowUp => Some(-1),
            NamedKey::ArrowDown => Some(1),
            NamedKey::PageUp => Some(-page.cast_signed()),
            NamedKey::PageDown => Some(page.cast_signed()),
            _ => None,
        }
    }

    /// As [`Self::step`], on a page of settings, where Tab moves too.
    pub fn step_with_tab(&self, page: usize) -> isize {
        match self.named {
            Some(NamedKey::Tab) if self.has_shift() => -1,
            Some(NamedKey::Tab) => 1,
            _ => self.step(page).unwrap_or(0),
        }
    }

    /// Whether it activates a row of settings. In a field, Space is text.
    pub fn activates_row(&self, has_field: bool) -> bool {
        self.key() == Some(Key::Enter) || (self.named == Some(NamedKey::Space) && !has_field)
    }

    /// Where it is a combination that no field uses.
    pub fn as_hotkey(&self) -> Option<Hotkey> {
        let key = match self.named {
            Some(NamedKey::Space) => HotkeyKey::Space,
            _ => HotkeyKey::Character(self.character?),
        };
        let control = self.modifiers.control_key();
        let logo = self.modifiers.super_key();
        let hotkey = Hotkey { control, alt: self.has_alt(), shift: self.has_shift(), logo, key };
        let is_for_a_field =
            self.shortcut().is_some_and(|character| "acvxz".contains(character)) && !hotkey.shift;
        ((control || logo || hotkey.alt) && !is_for_a_field).then_some(hotkey)
    }
}

fn shortcut_character(event: &KeyEvent) -> Option<char> {
    let on_us_keyboard = |keys: &[KeyCode], first: u8| {
        let place = keys.iter().position(|&key| event.physical_key == PhysicalKey::Code(key))?;
        Some(char::from(first + place as u8))
    };
    let in_layout = event.logical_key.to_text().and_then(|text| text.parse::<char>().ok());
    match in_layout.filter(char::is_ascii_graphic) {
        Some(c) if c.is_ascii_alphanumeric() || c == ',' => Some(c.to_ascii_lowercase()),
        // On a French keyboard the digits need Shift.
        Some(c) => on_us_keyboard(&DIGIT_KEYS, b'0').or(Some(c)),
        None => on_us_keyboard(&DIGIT_KEYS, b'0').or_else(|| on_us_keyboard(&LETTER_KEYS, b'a')),
    }
}

pub fn has_main_modifier(modifiers: ModifiersState) -> bool {
    if IS_MAC { modifiers.super_key() } else { modifiers.control_key() }
}

pub fn name_of(key: Key) -> String {
    let (main, shift) = if IS_MAC { ("⌘", "⇧") } else { ("Ctrl+", "Shift+") };
    match key {
        Key::Enter => "Enter".into(),
        Key::ShiftEnter => format!("{shift}Enter"),
        Key::ControlEnter => format!("{main}Enter"),
        Key::Tab => "Tab".into(),
        Key::ControlUp => format!("{main}↑"),
        Key::ControlDown => format!("{main}↓"),
        Key::Control(character) => format!("{main}{}", character.to_ascii_uppercase()),
    }
}

/// Empty for a command that has none.
pub fn key_name_of(command: &Command) -> String {
    command.keys().next().map(name_of).unwrap_or_default()
}
