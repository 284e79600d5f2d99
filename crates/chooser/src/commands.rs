//! The commands, with their keys, and the menu that lists them.

#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    /// Several marked entries are merged.
    Paste,
    PastePlain,
    Copy,
    Mark,
    Pin,
    Name,
    MoveUp,
    MoveDown,
    Edit,
    Hide,
    Forget,
    Undo,
    Reveal,
    /// Substring, words, regular expression or meaning.
    NextMode,
    Snippets,
    /// Adds to the paste queue; in its tab, takes out.
    Enqueue,
    /// Starts the paste queue, or ends it.
    ToggleQueue,
    Menu,
    /// A menu of the user's actions alone.
    ActionMenu,
    Settings,
    /// Runs the action of this name.
    Run(String),
}

/// A key that can stand for a command, in terms that both a window and a terminal can give.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Key {
    Enter,
    ShiftEnter,
    ControlEnter,
    Tab,
    ControlUp,
    ControlDown,
    Control(char),
}

const KEYS: [(Key, Command); 21] = [
    (Key::Enter, Command::Paste),
    (Key::ShiftEnter, Command::PastePlain),
    // Terminals cannot tell Shift-Enter from Enter.
    (Key::Control('t'), Command::PastePlain),
    (Key::ControlEnter, Command::Copy),
    (Key::Control('y'), Command::Copy),
    (Key::Tab, Command::Mark),
    (Key::Control('p'), Command::Pin),
    (Key::Control('n'), Command::Name),
    (Key::ControlUp, Command::MoveUp),
    (Key::ControlDown, Command::MoveDown),
    (Key::Control('e'), Command::Edit),
    (Key::Control('o'), Command::Hide),
    (Key::Control('d'), Command::Forget),
    (Key::Control('z'), Command::Undo),
    (Key::Control('r'), Command::Reveal),
    (Key::Control('f'), Command::NextMode),
    (Key::Control('s'), Command::Snippets),
    (Key::Control('l'), Command::Enqueue),
    (Key::Control('b'), Command::ToggleQueue),
    (Key::Control('k'), Command::Menu),
    (Key::Control(','), Command::Settings),
];

impl Command {
    pub fn of(key: Key) -> Option<Self> {
        KEYS.into_iter().find(|(known, _)| *known == key).map(|(_, command)| command)
    }

    /// The best first.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        KEYS.into_iter().filter(move |(_, command)| command == self).map(|(key, _)| key)
    }
}

/// The commands that can be used now, each with its label.
pub struct Menu {
    /// Those whose label holds what has been typed. There is always one.
    pub items: Vec<(Command, String)>,
    pub selected: usize,
    all: Vec<(Command, String)>,
    typed: String,
}

impl Menu {
    pub(crate) fn new(items: Vec<(Command, String)>) -> Self {
        Self { all: items.clone(), items, selected: 0, typed: String::new() }
    }

    pub fn add(&mut self, command: Command, label: &str) {
        self.all.push((command, label.to_owned()));
        self.narrow_to(self.typed.clone());
    }

    /// Text that no label holds is ignored.
    pub fn type_in(&mut self, text: &str) {
        self.narrow_to(self.typed.clone() + &text.to_lowercase());
    }

    pub fn backspace(&mut self) {
        let mut typed = self.typed.clone();
        typed.pop();
        self.narrow_to(typed);
    }

    fn narrow_to(&mut self, typed: String) {
        let matching = self.all.iter().filter(|(_, label)| label.to_lowercase().contains(&typed));
        let items = Vec::from_iter(matching.cloned());
        if !items.is_empty() {
            self.items = items;
            self.selected = 0;
            self.typed = typed;
        }
    }

    pub fn step(&mut self, by: isize) {
        self.selected = self.selected.saturating_add_signed(by).min(self.items.len().saturating_sub(1));
    }

    pub fn command(&self) -> Option<Command> {
        self.items.get(self.selected).map(|(command, _)| command.clone())
    }
}
