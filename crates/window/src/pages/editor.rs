//! The page on which a longer text is edited.

use anyhow::{Result, ensure};
use cliplog_chooser::Key;
use cliplog_formats::Kind;
use cliplog_protocol::call;
use cliplog_protocol::model::{EntryId, Room, Window};
use winit::keyboard::NamedKey;

use super::context::{Context, Effect};
use crate::field::{Field, TEXT_LIMIT};
use crate::input::{Press, name_of};
use crate::paint::{Fonts, Style};
use crate::setup::Value;

pub struct Editor {
    pub title: &'static str,
    pub hint: &'static str,
    pub field: Field,
    /// What is being edited; `None` for the list of ignored applications.
    entry: Option<EntryId>,
    original: String,
    is_warned: bool,
}

impl Editor {
    pub fn of_entry(id: EntryId, context: &mut Context) -> Result<Self> {
        let chooser = &mut context.chooser;
        let window =
            Window { offset: 0, characters: TEXT_LIMIT, earlier: Room { entries: 0, characters: 0 } };
        let is_revealed = chooser.is_revealed();
        let entry = chooser.link.show(call::Entry(id, window), is_revealed)?.summary;
        ensure!(entry.kind != Kind::Image, "An image cannot be edited.");
        ensure!(
            !entry.masked,
            "It holds a credential. Reveal it with {} to edit it.",
            name_of(Key::Control('r'))
        );
        let fits = !entry.truncated && entry.text.len() <= TEXT_LIMIT;
        ensure!(fits, "It is too long to edit here. `cliplog edit {id}` opens it in your editor.");
        let hint = match entry.kind {
            Kind::Rich | Kind::Files => "It is saved as plain text; what it was stays as an earlier value.",
            _ => "The old text stays as an earlier value.",
        };
        Ok(Self::new("Edit the entry", hint, Some(id), entry.text))
    }

    pub fn of_ignored_apps(context: &Context) -> Self {
        let text = String::from_iter(context.settings.ignored_apps.iter().map(|app| format!("{app}\n")));
        Self::new("Ignored applications", "One a line. A part of the name is enough.", None, text)
    }

    fn new(title: &'static str, hint: &'static str, entry: Option<EntryId>, original: String) -> Self {
        Self { title, hint, field: Field::lines(&original, Style::CODE), entry, original, is_warned: false }
    }

    pub fn is_changed(&self) -> bool {
        self.field.text() != self.original
    }

    pub fn press(&mut self, press: &Press, context: &mut Context, fonts: &mut Fonts) -> Effect {
        match (press.named, press.key()) {
            (Some(NamedKey::Escape), _) if press.is_repeat => {}
            (Some(NamedKey::Escape), _) => return self.leave(context),
            (_, Some(Key::ControlEnter | Key::Control('s'))) => return self.save(context),
            _ => {
                self.is_warned = false;
                self.field.press(press, fonts, &mut context.chooser.link);
            }
        }
        Effect::None
    }

    pub fn leave(&mut self, context: &mut Context) -> Effect {
        if self.is_changed() && !self.is_warned {
            self.is_warned = true;
            context.chooser.complain("Your changes are not saved. Cancel once more to drop them.");
            return Effect::None;
        }
        Effect::Back
    }

    pub fn save(&mut self, context: &mut Context) -> Effect {
        let text = self.field.text();
        let saved = match self.entry {
            _ if !self.is_changed() => Ok(()),
            Some(id) => context.chooser.edit(id, text).map_err(Into::into),
            None => {
                let names = text.lines().map(str::trim).filter(|name| !name.is_empty());
                context.setup.change("ignored_apps", Value::List(names.map(String::from).collect()))
            }
        };
        if let Err(error) = saved {
            context.chooser.complain(format!("{error:#}"));
            return Effect::None;
        }
        context.loader.drop_texts();
        Effect::Back
    }
}
