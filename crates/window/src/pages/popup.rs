//! The pages of one opening of the window, of which the last has the keys.

use vello_cpu::kurbo::Point;
use winit::event::Ime;
use winit::keyboard::NamedKey;

use super::context::{Context, Destination, Effect};
use super::devices::DevicesPage;
use super::editor::Editor;
use super::list::List;
use super::reads::Reads;
use super::settings::SettingsPage;
use crate::field::Field;
use crate::input::{Click, Gesture, Press};
use crate::paint::Fonts;

pub enum Page {
    Editor(Box<Editor>),
    Settings(Box<SettingsPage>),
    Reads(Box<Reads>),
    Devices(Box<DevicesPage>),
}

pub struct Popup {
    pub list: List,
    /// Those over the list.
    pub pages: Vec<Page>,
}

impl Popup {
    pub fn new(fonts: &mut Fonts) -> Self {
        Self { list: List::new(fonts), pages: Vec::new() }
    }

    pub fn field(&mut self) -> Option<&mut Field> {
        match self.pages.last_mut() {
            None => Some(self.list.field()),
            Some(Page::Editor(editor)) => Some(&mut editor.field),
            Some(Page::Settings(settings)) => settings.field.as_mut(),
            Some(Page::Devices(devices)) => devices.field.as_mut(),
            Some(Page::Reads(_)) => None,
        }
    }

    pub fn shows_devices(&self) -> bool {
        matches!(self.pages.last(), Some(Page::Devices(_)))
    }

    /// Such a window stays when the user looks something up elsewhere.
    pub fn has_unsaved_text(&self) -> bool {
        matches!(self.pages.last(), Some(Page::Editor(editor)) if editor.is_changed())
    }

    pub fn press(&mut self, press: &Press, context: &mut Context, fonts: &mut Fonts) -> Effect {
        use NamedKey::{Alt, Control, Meta, Shift, Super};
        let is_modifier = matches!(press.named, Some(Shift | Control | Alt | Super | Meta));
        if is_modifier || self.field().is_some_and(|field| field.is_composing()) {
            return Effect::None;
        }
        context.chooser.notice = None;
        let effect = match self.pages.last_mut() {
            None => self.list.press(press, context, fonts),
            Some(Page::Editor(editor)) => editor.press(press, context, fonts),
            Some(Page::Settings(settings)) => settings.press(press, context, fonts),
            Some(Page::Devices(devices)) => devices.press(press, context, fonts),
            Some(Page::Reads(reads)) => reads.press(press, context),
        };
        self.navigate(effect, context)
    }

    pub fn compose(&mut self, ime: &Ime, context: &mut Context, fonts: &mut Fonts) {
        if let Some(field) = self.field() {
            field.compose(ime, fonts);
        }
        self.list.update_query(context);
    }

    pub fn click(
        &mut self,
        click: Click,
        gesture: Gesture,
        at: Point,
        context: &mut Context,
        fonts: &mut Fonts,
    ) -> Effect {
        context.chooser.notice = None;
        if click == Click::Field {
            if let Some(field) = self.field() {
                field.click(gesture, at, fonts);
            }
            return Effect::None;
        }
        let effect = match self.pages.last_mut() {
            None => self.list.click(click, gesture, at, context, fonts),
            Some(Page::Editor(editor)) => match click {
                Click::Confirm => editor.save(context),
                Click::Back => editor.leave(context),
                _ => Effect::None,
            },
            Some(Page::Settings(settings)) => settings.click(click, gesture, at, context, fonts),
            Some(Page::Devices(devices)) => devices.click(click, gesture, at, context, fonts),
            Some(Page::Reads(reads)) => reads.click(click, at, context),
        };
        self.navigate(effect, context)
    }

    pub fn wheel(&mut self, by: f64, pointer: Point, context: &Context) {
        match self.pages.last_mut() {
            None => self.list.wheel(by, pointer, context),
            Some(Page::Editor(editor)) => editor.field.scroll(by),
            Some(Page::Settings(settings)) => settings.scroll.by(by),
            Some(Page::Devices(devices)) => devices.scroll.by(by),
            Some(Page::Reads(reads)) => reads.scroll_at(pointer).by(by),
        }
    }

    pub fn open_settings(&mut self, context: &mut Context) {
        if self.pages.is_empty() {
            self.navigate(Effect::Open(Destination::Settings), context);
        }
    }

    /// Returns what is left for the window to do.
    fn navigate(&mut self, effect: Effect, context: &mut Context) -> Effect {
        let page = match effect {
            Effect::Back if !self.pages.is_empty() => {
                self.pages.pop();
                // The page may have saved a setting.
                return Effect::Reconfigure;
            }
            Effect::Open(Destination::Entry(id)) => {
                Editor::of_entry(id, context).map(|page| Page::Editor(page.into()))
            }
            Effect::Open(Destination::IgnoredApps) => {
                Ok(Page::Editor(Editor::of_ignored_apps(context).into()))
            }
            Effect::Open(Destination::Settings) => Ok(Page::Settings(SettingsPage::load(context).into())),
            Effect::Open(Destination::Devices) => Ok(Page::Devices(DevicesPage::new().into())),
            Effect::Open(Destination::Reads) => Reads::load(context).map(|page| Page::Reads(page.into())),
            other => return other,
        };
        match page {
            Ok(page) => self.pages.push(page),
            Err(error) => context.chooser.complain(error),
        }
        Effect::None
    }
}
