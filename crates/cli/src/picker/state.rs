//! What the picker shows, and what each key does.

use anyhow::{Result, ensure};
use cliplog_api::local::Request;
use cliplog_formats::{Encoding, Format, Kind, Representation};
use cliplog_service::Pattern;
use cliplog_service::model::{Amendment, EntryId, Mode, NamedRule, Page, RuleKind, Search, Summary};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::widgets::ListState;

use crate::commands::{MASKING_ROOM, mask};
use crate::link::Link;

const PAGE: usize = 60;

pub enum Next {
    Stay,
    Leave,
    Edit(EntryId),
}

pub enum Question {
    Forget(Vec<EntryId>),
    Action(Vec<String>, usize),
}

pub struct Picker {
    pub link: Link,
    pub query: String,
    pub mode: Mode,
    pub pattern: Pattern,
    pub entries: Vec<Summary>,
    pub list: ListState,
    pub marked: Vec<EntryId>,
    pub image: Option<(EntryId, Representation)>,
    pub question: Option<Question>,
    pub message: String,
    pub is_stale: bool,
    is_revealed: bool,
    cursor: Option<String>,
}

impl Picker {
    pub fn new(link: Link) -> Self {
        let (query, mode, entries, marked, image, question, message, cursor) = Default::default();
        let (pattern, list) = (Pattern::ANY, ListState::default().with_selected(Some(0)));
        Self {
            link,
            query,
            mode,
            pattern,
            entries,
            list,
            marked,
            image,
            question,
            message,
            is_stale: true,
            is_revealed: false,
            cursor,
        }
    }

    fn row(&self) -> usize {
        self.list.selected().unwrap_or(0)
    }

    pub fn selected(&self) -> Option<&Summary> {
        self.entries.get(self.row())
    }

    /// Fetches what the last keys call for.
    pub fn refresh(&mut self) -> Result<()> {
        let search = Search {
            query: Some(self.query.clone()),
            mode: Some(self.mode),
            limit: Some(PAGE),
            ..Search::default()
        };
        // A new copy must not move the selection to another entry, unless it is at the top.
        let (kept, mut is_first) =
            (self.selected().filter(|_| self.row() > 0).map(|entry| entry.id), self.is_stale);
        if std::mem::take(&mut self.is_stale) {
            (self.entries, self.cursor) = (Vec::new(), None);
            match search.pattern() {
                Ok(pattern) => self.pattern = pattern,
                Err(error) => (self.message, is_first) = (error.message.into(), false),
            }
        }
        while std::mem::take(&mut is_first)
            || self.cursor.is_some() && self.row() + PAGE / 2 > self.entries.len()
        {
            let mut page: Page = self.link.ask(Request::Search(
                Search { cursor: self.cursor.take(), ..search.clone() },
                MASKING_ROOM,
            ))?;
            if !self.is_revealed {
                mask(&mut self.link, &mut page.entries)?;
            }
            self.entries.extend(page.entries);
            self.cursor = page.next_cursor;
        }
        let row = self.entries.iter().position(|entry| Some(entry.id) == kept).unwrap_or(self.row());
        self.list.select(Some(row.min(self.entries.len().saturating_sub(1))));
        let wanted = self
            .selected()
            .filter(|entry| entry.kind == Kind::Image && (self.is_revealed || !entry.hidden))
            .map(|entry| entry.id);
        if wanted != self.image.as_ref().map(|(id, _)| *id) {
            let png = |id| {
                Some((
                    id,
                    Representation::new(
                        Encoding::Png,
                        self.link.bytes(Request::EntryValue(id, Format::Image)).ok()?,
                    ),
                ))
            };
            self.image = wanted.and_then(png);
        }
        Ok(())
    }

    pub fn type_in(&mut self, text: &str) {
        self.query.extend(text.chars().filter(|c| !c.is_control()).take(1000));
        (self.is_stale, self.list) = (true, ListState::default().with_selected(Some(0)));
    }

    /// A failure shows on the last line, and the picker stays open.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        work(self).map_err(|error| self.message = format!("{error:#}")).ok().inspect(|_| self.is_stale = true)
    }

    pub fn press(&mut self, key: KeyEvent) -> Next {
        self.message.clear();
        let control = key.modifiers.contains(KeyModifiers::CONTROL);
        let step = match key.code {
            KeyCode::Char('c') if control => return Next::Leave,
            KeyCode::Up => -1,
            KeyCode::Down => 1,
            KeyCode::PageUp => -10,
            KeyCode::PageDown => 10,
            _ => 0,
        };
        match (self.question.take(), key.code) {
            (Some(Question::Action(names, at)), _) if step != 0 => {
                let at = at.saturating_add_signed(step).min(names.len() - 1);
                self.question = Some(Question::Action(names, at));
            }
            (Some(Question::Action(mut names, at)), KeyCode::Enter) => {
                let request = Request::Run(names.swap_remove(at), self.selected().map(|entry| entry.id));
                return self
                    .attempt(|picker| picker.link.order(request))
                    .map_or(Next::Stay, |()| Next::Leave);
            }
            (Some(Question::Forget(ids)), KeyCode::Char('y')) => {
                self.marked.clear();
                self.attempt(|picker| picker.link.order(Request::Forget(ids.into_iter().collect())));
            }
            (Some(_), _) => {}
            (None, _) if step != 0 => self.list.select(Some(self.row().saturating_add_signed(step))),
            (None, KeyCode::Esc) => return Next::Leave,
            (None, KeyCode::Char(c)) if !control => self.type_in(&c.to_string()),
            (None, KeyCode::Backspace) => self.query.pop().into_iter().for_each(|_| self.type_in("")),
            (None, KeyCode::Char('u')) => {
                self.query.clear();
                self.type_in("");
            }
            (None, KeyCode::Char('f')) => {
                self.mode = [Mode::Words, Mode::Regex, Mode::Substring][self.mode as usize];
                self.type_in("");
            }
            (None, KeyCode::Char('r')) => (self.is_revealed, self.is_stale) = (!self.is_revealed, true),
            (None, code) => return self.attempt(|picker| picker.act(code)).unwrap_or(Next::Stay),
        }
        Next::Stay
    }

    fn act(&mut self, key: KeyCode) -> Result<Next> {
        // The key is meant for the results of all that was typed before it.
        self.refresh()?;
        let Some(&Summary { id, pinned, hidden, .. }) = self.selected() else { return Ok(Next::Stay) };
        let chosen = if self.marked.is_empty() { vec![id] } else { self.marked.clone() };
        let leave = |()| Next::Leave;
        match key {
            KeyCode::Enter if chosen.len() > 1 => return self.link.order(Request::Merge(chosen)).map(leave),
            KeyCode::Enter => {
                return self.link.order(Request::WriteEntry { id: chosen[0], plain: false }).map(leave);
            }
            KeyCode::Char('t') => return self.link.order(Request::Merge(chosen)).map(leave),
            KeyCode::Char('e') => return Ok(Next::Edit(id)),
            KeyCode::Char('p') => {
                self.link.order(Request::Amend(id, Amendment { pinned: Some(!pinned), text: None }))?
            }
            KeyCode::Char('o') => self.link.order(Request::Hide(id, !hidden))?,
            KeyCode::Char('d') => self.question = Some(Question::Forget(chosen)),
            KeyCode::Char('a') => {
                let actions: Vec<NamedRule> = self.link.ask(Request::Rules(RuleKind::Action))?;
                ensure!(!actions.is_empty(), "There are no actions; see `cliplog action set --help`.");
                self.question =
                    Some(Question::Action(actions.into_iter().map(|action| action.name).collect(), 0));
            }
            KeyCode::Tab => {
                match self.marked.iter().position(|&marked| marked == id) {
                    Some(at) => drop(self.marked.remove(at)),
                    None => self.marked.push(id),
                }
                self.list.select(Some(self.row() + 1));
            }
            _ => {}
        }
        Ok(Next::Stay)
    }
}
