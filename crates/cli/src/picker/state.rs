//! What the picker adds to the chooser: the keys of a terminal, and its questions.

use cliplog_chooser::{Choice, Chooser, Command, Key, Next, shows_picture};
use cliplog_protocol::call;
use cliplog_protocol::model::{EntryId, Picture, Summary};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::widgets::ListState;

const TYPED_LIMIT: usize = 1000;

/// What a key leaves for the picker's loop to do.
pub enum Outcome {
    Stay,
    Dismissed,
    Chosen(Choice),
    Edit(EntryId),
}

pub enum Question {
    Forget(Vec<Summary>),
    Name { id: EntryId, name: String },
}

pub struct Picker {
    pub chooser: Chooser,
    pub list: ListState,
    pub question: Option<Question>,
    picture: Option<CachedPicture>,
}

/// The selected image, so that not every frame fetches it.
struct CachedPicture {
    id: EntryId,
    /// Of the box that it was made for.
    size: (u32, u32),
    /// `None` where it could not be loaded.
    picture: Option<Picture>,
}

impl Picker {
    pub fn new(chooser: Chooser) -> Self {
        Self { chooser, list: ListState::default(), question: None, picture: None }
    }

    pub fn picture(&mut self, width: u32, height: u32) -> Option<&Picture> {
        let is_revealed = self.chooser.is_revealed();
        let entry = self.chooser.rows.selected().filter(|entry| shows_picture(entry, is_revealed))?;
        let id = entry.id;
        let size = (width, height);
        let is_cached = self.picture.as_ref().is_some_and(|cached| cached.id == id && cached.size == size);
        if !is_cached {
            let picture = self.chooser.link.call(call::Picture(id, width, height)).ok();
            self.picture = Some(CachedPicture { id, size, picture });
        }
        self.picture.as_ref()?.picture.as_ref()
    }

    pub fn type_in(&mut self, text: &str) {
        self.change_text(|typed| typed.extend(text.chars().filter(|c| !c.is_control()).take(TYPED_LIMIT)));
    }

    /// The name that is asked for, or else the query.
    fn change_text(&mut self, change: impl FnOnce(&mut String)) {
        if let Some(Question::Name { name, .. }) = &mut self.question {
            return change(name);
        }
        let mut typed = self.chooser.typed().to_owned();
        change(&mut typed);
        self.chooser.menu = None;
        self.chooser.set_query(&typed);
    }

    pub fn press(&mut self, key: KeyEvent) -> Outcome {
        self.chooser.notice = None;
        let control = key.modifiers.contains(KeyModifiers::CONTROL);
        let alt = key.modifiers.contains(KeyModifiers::ALT);
        if control && key.code == KeyCode::Char('c') {
            return Outcome::Dismissed;
        }
        if let Some(Question::Forget(entries)) =
            self.question.take_if(|asked| matches!(asked, Question::Forget(_)))
        {
            if key.code == KeyCode::Char('y') {
                // There is no time to undo: the user has confirmed, and a terminal can close at any moment.
                self.chooser.forget(&entries);
                if let Err(problem) = self.chooser.forget_due(None) {
                    self.chooser.complain(problem);
                }
            }
            return Outcome::Stay;
        }
        let menu = self.chooser.menu.as_mut();
        match key.code {
            // Windows gives AltGr as both.
            KeyCode::Char(c) if control == alt => match menu {
                Some(menu) => menu.type_in(&c.to_string()),
                None => self.type_in(&c.to_string()),
            },
            KeyCode::Char('u') if control => self.change_text(String::clear),
            KeyCode::Backspace if let Some(menu) = menu => menu.backspace(),
            KeyCode::Backspace => self.change_text(|typed| _ = typed.pop()),
            KeyCode::Esc if self.question.is_some() => self.question = None,
            KeyCode::Enter if self.question.is_some() => self.answer(),
            _ if self.question.is_some() => {}
            code => return self.press_in_list(code, control || alt),
        }
        Outcome::Stay
    }

    fn answer(&mut self) {
        let Some(Question::Name { id, name }) = self.question.take() else { return };
        if let Err(problem) = self.chooser.name(id, &name) {
            self.chooser.complain(problem);
        }
    }

    fn press_in_list(&mut self, code: KeyCode, is_modified: bool) -> Outcome {
        let chooser = &mut self.chooser;
        let command = match code {
            KeyCode::Esc if chooser.menu.is_none() => return Outcome::Dismissed,
            KeyCode::Esc => {
                chooser.menu = None;
                // As after any other key that is no command, the completions go.
                chooser.step(0);
                None
            }
            KeyCode::Enter => chooser.menu.as_ref().map_or(Command::of(Key::Enter), |menu| menu.command()),
            KeyCode::Tab => {
                let is_completed = chooser.complete(0);
                if is_completed { None } else { Command::of(Key::Tab) }
            }
            KeyCode::Up if is_modified => Command::of(Key::ControlUp),
            KeyCode::Down if is_modified => Command::of(Key::ControlDown),
            KeyCode::Char('a') => Some(Command::ActionMenu),
            KeyCode::Char(digit @ '1'..='9') => {
                let row = self.list.offset() + (digit as usize - '1' as usize);
                chooser.pick(row).then_some(Command::Paste)
            }
            KeyCode::Char(letter) => Command::of(Key::Control(letter)),
            _ => {
                chooser.step(step_of(code));
                None
            }
        };
        match command.map_or(Next::Stay, |command| chooser.run(command)) {
            Next::Stay | Next::Settings => {}
            Next::Chosen { choice, .. } => return Outcome::Chosen(choice),
            Next::Edit(id) => return Outcome::Edit(id),
            Next::Name { id, name } => self.question = Some(Question::Name { id, name }),
            Next::Forget(entries) => self.question = Some(Question::Forget(entries)),
        }
        Outcome::Stay
    }
}

fn step_of(code: KeyCode) -> isize {
    match code {
        KeyCode::Up => -1,
        KeyCode::Down => 1,
        KeyCode::PageUp => -10,
        KeyCode::PageDown => 10,
        _ => 0,
    }
}
