//! The first page: the search field over the entries.

use cliplog_chooser::{Command, Key, Next, Problem, Tab};
use cliplog_protocol::call;
use cliplog_protocol::model::EntryId;
use vello_cpu::kurbo::{Point, Rect};
use winit::keyboard::NamedKey;

use super::context::{Context, Destination, Effect};
use super::preview::Preview;
use crate::field::Field;
use crate::input::{Click, Gesture, Press, key_name_of};
use crate::paint::{Fonts, Style};
use crate::scroll::Scroll;

const PREVIEW_STEP: f64 = 60.0;

pub struct List {
    pub search: Field,
    /// The entry that is being named, and its name so far.
    pub naming: Option<(EntryId, Field)>,
    pub scroll: Scroll,
    pub menu_scroll: Scroll,
    pub preview: Preview,
    pub preview_area: Rect,
}

impl List {
    pub fn new(fonts: &mut Fonts) -> Self {
        Self {
            search: Field::line("", Style::TITLE, fonts),
            naming: None,
            scroll: Scroll::default(),
            menu_scroll: Scroll::default(),
            preview: Preview::default(),
            preview_area: Rect::ZERO,
        }
    }

    pub fn field(&mut self) -> &mut Field {
        self.naming.as_mut().map_or(&mut self.search, |(_, name)| name)
    }

    pub fn update_query(&mut self, context: &mut Context) {
        let typed = self.search.text();
        if typed != context.chooser.typed() {
            context.chooser.menu = None;
            context.chooser.set_query(&typed);
            self.scroll.show_selected();
        }
    }

    pub fn press(&mut self, press: &Press, context: &mut Context, fonts: &mut Fonts) -> Effect {
        let key = press.key();
        let command = key.and_then(Command::of);
        let is_move = matches!(command, Some(Command::MoveUp | Command::MoveDown | Command::Mark));
        // A key that is held must not forget one entry after the other.
        let acts_once = (command.is_some() && !is_move) || press.is_escape();
        if press.is_repeat && acts_once {
            return Effect::None;
        }
        match (press.named, key) {
            (Some(NamedKey::Escape), _) => return self.leave(context),
            (_, Some(Key::Enter)) => return self.confirm(context, fonts),
            _ if self.naming.is_some() => self.field().press(press, fonts, &mut context.chooser.link),
            (_, Some(Key::Tab)) if press.has_main_modifier() => {
                return self.cycle_tab(press.has_shift(), context);
            }
            (_, Some(Key::Tab)) => {
                let is_completed = self.complete(0, context, fonts);
                if !is_completed {
                    return self.press_other(press, command, context, fonts);
                }
            }
            (_, Some(Key::Control('c'))) if !self.search.has_selection() => {
                return self.run(Command::Copy, context, fonts);
            }
            (Some(NamedKey::F2), _) => return self.run(Command::Name, context, fonts),
            _ if command == Some(Command::Undo) && context.chooser.forgetting_count() == 0 => {
                self.edit_query(press, context, fonts)
            }
            _ => return self.press_other(press, command, context, fonts),
        }
        Effect::None
    }

    fn press_other(
        &mut self,
        press: &Press,
        command: Option<Command>,
        context: &mut Context,
        fonts: &mut Fonts,
    ) -> Effect {
        if let Some(command) = command {
            return self.run(command, context, fonts);
        }
        if let Some(number) = press.row_number().filter(|_| !press.is_repeat) {
            // The rows of a query that has just been typed start at the top.
            let first = if context.chooser.is_searching() { 0 } else { self.scroll.first_row() };
            if context.chooser.pick(first + number) {
                let command = if press.has_shift() { Command::PastePlain } else { Command::Paste };
                return self.run(command, context, fonts);
            }
        } else if let Some(rows) = press.step(self.scroll.rows_in_a_page()) {
            if press.has_shift() {
                // A page moves it by no more than its height.
                let per_row = PREVIEW_STEP.min(self.preview_area.height() / rows.abs() as f64);
                self.preview.scroll(rows as f64 * per_row);
            } else {
                context.chooser.step(rows);
                self.scroll.show_selected();
            }
        } else if let Some(menu) = &mut context.chooser.menu {
            match press.typed() {
                Some(text) => menu.type_in(text),
                None if press.named == Some(NamedKey::Backspace) => menu.backspace(),
                None => {}
            }
            self.menu_scroll.show_selected();
        } else {
            self.edit_query(press, context, fonts);
        }
        Effect::None
    }

    /// Closes the question or the menu first, where there is one.
    fn leave(&mut self, context: &mut Context) -> Effect {
        if self.naming.is_some() {
            self.naming = None;
        } else if context.chooser.menu.is_some() {
            context.chooser.menu = None;
        } else {
            return Effect::Back;
        }
        Effect::None
    }

    fn edit_query(&mut self, press: &Press, context: &mut Context, fonts: &mut Fonts) {
        self.search.press(press, fonts, &mut context.chooser.link);
        self.update_query(context);
    }

    fn complete(&mut self, place: usize, context: &mut Context, fonts: &mut Fonts) -> bool {
        let is_completed = context.chooser.complete(place);
        if is_completed {
            self.search.set_text(context.chooser.typed(), fonts);
        }
        is_completed
    }

    fn cycle_tab(&mut self, backwards: bool, context: &mut Context) -> Effect {
        let tabs = [Tab::History, Tab::Snippets, Tab::Queue];
        let now = tabs.iter().position(|&tab| tab == context.chooser.tab()).unwrap_or(0);
        let turn = if backwards { tabs.len() - 1 } else { 1 };
        context.chooser.set_tab(tabs[(now + turn) % tabs.len()]);
        Effect::AskState
    }

    fn confirm(&mut self, context: &mut Context, fonts: &mut Fonts) -> Effect {
        let chooser = &mut context.chooser;
        if let Some((id, name)) = &self.naming {
            match chooser.name(*id, &name.text()) {
                Ok(()) => self.naming = None,
                Err(problem) => chooser.complain(problem),
            }
            return Effect::None;
        }
        if matches!(chooser.problem, Some(Problem::NoDaemon)) {
            return Effect::StartDaemon;
        }
        let in_menu = chooser.menu.as_ref().and_then(|menu| menu.command());
        self.run(in_menu.unwrap_or(Command::Paste), context, fonts)
    }

    fn run(&mut self, command: Command, context: &mut Context, fonts: &mut Fonts) -> Effect {
        let chooser = &mut context.chooser;
        let is_for_menu = command == Command::Menu;
        if is_for_menu && chooser.menu.is_some() {
            chooser.menu = None;
            return Effect::None;
        }
        self.naming = None;
        self.scroll.show_selected();
        match chooser.run(command) {
            Next::Stay => {}
            Next::Settings => return Effect::Open(Destination::Settings),
            Next::Edit(id) => return Effect::Open(Destination::Entry(id)),
            Next::Name { id, name } => self.naming = Some((id, Field::line(&name, Style::BODY, fonts))),
            Next::Forget(entries) => {
                chooser.forget(&entries);
                if entries.iter().any(|entry| entry.pinned) {
                    chooser.complain(format!(
                        "A snippet is forgotten. {} takes that back.",
                        key_name_of(&Command::Undo)
                    ));
                }
            }
            Next::Chosen { choice, pastes } => match chooser.copy(choice) {
                Ok(_) => return Effect::Chosen { pastes },
                Err(problem) => chooser.complain(problem),
            },
        }
        if is_for_menu && let Some(menu) = &mut chooser.menu {
            menu.add(Command::Settings, "Settings…");
        }
        Effect::AskState
    }

    pub fn click(
        &mut self,
        click: Click,
        gesture: Gesture,
        at: Point,
        context: &mut Context,
        fonts: &mut Fonts,
    ) -> Effect {
        let chooser = &mut context.chooser;
        match click {
            // The pop-up gives it to the field that has the keys.
            Click::Field => {}
            Click::Scrollbar if chooser.menu.is_some() => self.menu_scroll.drag_to(at.y),
            Click::Scrollbar => self.scroll.drag_to(at.y),
            Click::Row(row) => {
                if gesture == Gesture::Double && chooser.pick(row) {
                    return self.run(Command::Paste, context, fonts);
                }
                chooser.select(row);
                match gesture {
                    Gesture::Secondary => return self.run(Command::Menu, context, fonts),
                    Gesture::Marking => {
                        chooser.run(Command::Mark);
                        chooser.select(row);
                    }
                    _ => {}
                }
            }
            Click::Command(command) => return self.run(command, context, fonts),
            Click::Tab(tab) => {
                chooser.set_tab(tab);
                return Effect::AskState;
            }
            Click::Completion(place) => _ = self.complete(place, context, fonts),
            Click::Back => return self.leave(context),
            Click::Confirm => return self.confirm(context, fonts),
            Click::StartDaemon => return Effect::StartDaemon,
            Click::Resume => {
                if let Err(problem) = chooser.link.call(call::Resume) {
                    chooser.complain(problem);
                }
            }
        }
        Effect::None
    }

    pub fn wheel(&mut self, by: f64, pointer: Point, context: &Context) {
        if context.chooser.menu.is_some() {
            self.menu_scroll.by(by);
        } else if self.preview_area.contains(pointer) {
            self.preview.scroll(by);
        } else {
            self.scroll.by(by);
        }
    }
}
