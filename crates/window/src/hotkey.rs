//! A hotkey, as it is written in `config.toml`.

use std::fmt;
use std::str::FromStr;

use cliplog_protocol::model::WindowConfig;

const PUNCTUATION: &str = "`-=[]\\;',./";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HotkeyKey {
    /// A lower-case letter, a digit, or a sign that needs no Shift on a US keyboard.
    Character(char),
    Function(u8),
    Space,
    Insert,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hotkey {
    pub control: bool,
    pub alt: bool,
    pub shift: bool,
    /// The Super, Windows or Command key.
    pub logo: bool,
    pub key: HotkeyKey,
}

/// What a hotkey is for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    PasteNext,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Binding {
    pub purpose: Purpose,
    pub hotkey: Hotkey,
}

impl Purpose {
    pub fn setting(self) -> &'static str {
        match self {
            Self::Open => "window.hotkey",
            Self::PasteNext => "window.queue_hotkey",
        }
    }
}

impl Binding {
    /// Also gives a message for each hotkey that cannot be read.
    pub fn all_of(config: &WindowConfig) -> (Vec<Self>, Vec<String>) {
        let mut bindings: Vec<Self> = Vec::new();
        let mut problems = Vec::new();
        for (purpose, written) in
            [(Purpose::Open, &config.hotkey), (Purpose::PasteNext, &config.queue_hotkey)]
        {
            if written.trim().is_empty() {
                continue;
            }
            let is_used = |hotkey| bindings.iter().any(|binding| binding.hotkey == hotkey);
            let parsed = match written.parse() {
                Ok(hotkey) if is_used(hotkey) => Err("it is the other hotkey too".to_owned()),
                parsed => parsed,
            };
            match parsed {
                Ok(hotkey) => bindings.push(Self { purpose, hotkey }),
                Err(problem) => {
                    problems.push(format!("`{}` in config.toml is off: {problem}.", purpose.setting()));
                }
            }
        }
        (bindings, problems)
    }

    pub fn taken_message(self) -> String {
        let (hotkey, setting) = (self.hotkey, self.purpose.setting());
        format!(
            "The hotkey {hotkey} is taken by another program. Choose another in the window's settings, or as `{setting}` in config.toml."
        )
    }
}

impl FromStr for HotkeyKey {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let function = name.strip_prefix('f').and_then(|number| number.parse().ok());
        match (name, name.parse::<char>(), function) {
            ("space", ..) => Ok(Self::Space),
            ("insert" | "ins", ..) => Ok(Self::Insert),
            (_, Ok(c), _) if c.is_ascii_alphanumeric() || PUNCTUATION.contains(c) => Ok(Self::Character(c)),
            (_, _, Some(number @ 1..=24)) => Ok(Self::Function(number)),
            _ => Err(
                "it must end in a letter, a digit, a sign, space, insert or f1 to f24, as ctrl+alt+h does"
                    .into(),
            ),
        }
    }
}

impl FromStr for Hotkey {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let written = written.to_lowercase();
        let mut names = written.rsplit('+').map(str::trim);
        let key = names.next().unwrap_or_default().parse()?;
        let mut hotkey = Self { control: false, alt: false, shift: false, logo: false, key };
        for name in names {
            match name {
                "ctrl" | "control" => hotkey.control = true,
                "alt" | "option" | "opt" => hotkey.alt = true,
                "shift" => hotkey.shift = true,
                "super" | "cmd" | "command" | "win" | "meta" | "logo" => hotkey.logo = true,
                _ => return Err("before its key come only ctrl, alt, shift, and super or cmd".into()),
            }
        }
        let Self { control, alt, shift, logo, .. } = hotkey;
        if !(control || alt || logo || matches!(key, HotkeyKey::Function(_))) {
            return Err("it needs ctrl, alt, or super or cmd, or that key could not be typed".into());
        }
        let has_other_modifier = alt || if cfg!(target_os = "macos") { control } else { logo };
        let is_clipboard_key = matches!(key, HotkeyKey::Character('c' | 'v' | 'x') | HotkeyKey::Insert);
        // Terminals on Linux copy and paste with Shift as well.
        if !has_other_modifier && is_clipboard_key && (!shift || cfg!(target_os = "linux")) {
            return Err("applications copy or paste with it".into());
        }
        Ok(hotkey)
    }
}

impl fmt::Display for HotkeyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Character(c) => write!(f, "{c}"),
            Self::Function(number) => write!(f, "f{number}"),
            Self::Space => f.write_str("space"),
            Self::Insert => f.write_str("insert"),
        }
    }
}

impl fmt::Display for Hotkey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let logo = if cfg!(target_os = "macos") { "cmd" } else { "super" };
        let modifiers = [(self.control, "ctrl"), (self.alt, "alt"), (self.shift, "shift"), (self.logo, logo)];
        for (_, name) in modifiers.into_iter().filter(|&(is_held, _)| is_held) {
            write!(f, "{name}+")?;
        }
        self.key.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hotkeys_are_read_in_any_case_and_order() {
        for (written, read) in
            [("Alt + Ctrl + H", "ctrl+alt+h"), ("F9", "f9"), ("control+`", "ctrl+`"), ("alt+f", "alt+f")]
        {
            assert_eq!(written.parse::<Hotkey>().unwrap().to_string(), read);
        }
    }

    #[test]
    fn those_that_would_break_typing_or_pasting_are_refused() {
        let paste = if cfg!(target_os = "macos") { "cmd+v" } else { "ctrl+v" };
        for written in
            ["h", "shift+h", paste, "ctrl+alt", "ctrl+", "ctrl-alt-h", "hyper+h", "ctrl+f25", "ctrl+ж"]
        {
            assert!(written.parse::<Hotkey>().is_err(), "{written}");
        }
    }
}
