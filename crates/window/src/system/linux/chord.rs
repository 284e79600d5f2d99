//! Which keys paste in which application.

/// They paste on Ctrl+Shift+V. A name that ends in `term`, `terminal` or `console` needs no row.
const TERMINALS: [&str; 23] = [
    "alacritty",
    "blackbox",
    "contour",
    "foot",
    "footclient",
    "ghostty",
    "guake",
    "hyper",
    "kgx",
    "kitty",
    "konsole",
    "ptyxis",
    "rio",
    "sakura",
    "st",
    "st-256color",
    "tabby",
    "terminator",
    "terminology",
    "termite",
    "tilda",
    "tilix",
    "yakuake",
];
/// They have no key for the clipboard, and paste the mouse selection on Shift+Insert.
const SELECTION_PASTERS: [&str; 6] = ["gvim", "koi8rxterm", "rxvt", "urxvt", "uxterm", "xterm"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Chord {
    ControlV,
    ControlShiftV,
    ShiftInsert,
    /// The text must be the mouse selection for that moment.
    ShiftInsertOfSelection,
}

impl Chord {
    /// `names` are an application's app id, or the two parts of its window class.
    pub fn for_application(names: &[String], own_terminals: &[String]) -> Self {
        let names = Vec::from_iter(names.iter().map(|name| name.to_lowercase()));
        let last_parts = || names.iter().filter_map(|name| name.rsplit('.').next());
        let is_among = |known: &[&str]| last_parts().any(|name| known.contains(&name));
        let says_terminal = |name: &str| {
            let mut words = name.split(['-', '_', ' ']);
            words.any(|word| ["term", "terminal", "console"].iter().any(|end| word.ends_with(end)))
        };
        if own_terminals.iter().any(|own| names.contains(&own.to_lowercase())) {
            Self::ControlShiftV
        } else if is_among(&SELECTION_PASTERS) {
            Self::ShiftInsertOfSelection
        } else if is_among(&TERMINALS) || last_parts().any(says_terminal) {
            Self::ControlShiftV
        } else if is_among(&["emacs"]) {
            Self::ShiftInsert
        } else {
            Self::ControlV
        }
    }

    /// For a layout that has no V.
    pub fn without_v(self) -> Self {
        match self {
            Self::ControlV => Self::ShiftInsert,
            Self::ControlShiftV => Self::ShiftInsertOfSelection,
            _ => self,
        }
    }

    /// In the order of pressing.
    pub fn keys<K>(self, [control, shift, v, insert]: [K; 4]) -> Vec<K> {
        match self {
            Self::ControlV => vec![control, v],
            Self::ControlShiftV => vec![control, shift, v],
            Self::ShiftInsert | Self::ShiftInsertOfSelection => vec![shift, insert],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminals_are_told_from_other_applications() {
        let chord = |name: &str| Chord::for_application(&[name.to_owned()], &["Mine".to_owned()]);
        for name in
            ["Gnome-terminal", "org.kde.konsole", "org.wezfurlong.wezterm", "foot", "lxterminal", "mine"]
        {
            assert_eq!(chord(name), Chord::ControlShiftV, "{name}");
        }
        for name in ["firefox", "Mattermost", "steam", "libreoffice-writer", ""] {
            assert_eq!(chord(name), Chord::ControlV, "{name}");
        }
        assert_eq!(chord("XTerm"), Chord::ShiftInsertOfSelection);
    }
}
