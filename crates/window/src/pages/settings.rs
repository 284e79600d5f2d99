//! The page of settings.

use anyhow::{Context as _, Result, anyhow};
use cliplog_protocol::call;
use cliplog_protocol::model::Theme;
use vello_cpu::kurbo::Point;

use super::context::{Context, Destination, Effect};
use crate::field::Field;
use crate::hotkey::{Hotkey, Purpose};
use crate::input::{Click, Gesture, Press};
use crate::paint::{Fonts, Style};
use crate::scroll::Scroll;
use crate::setup::{Assistant, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Hotkey(Purpose),
    Paste,
    Permission,
    Theme,
    Login,
    MaxSize,
    MaxEntries,
    MaxAge,
    IgnoredApps,
    Reads,
    Devices,
    /// By its place among the assistants.
    Assistant(usize),
}

pub struct SettingsPage {
    pub rows: Vec<Setting>,
    pub selected: usize,
    /// The selected setting's value, while it is being typed.
    pub field: Option<Field>,
    pub scroll: Scroll,
    pub starts_at_login: bool,
    pub assistants: Vec<Assistant>,
}

impl Setting {
    /// Its key in `config.toml`, where its value is typed.
    fn typed_key(self) -> Option<&'static str> {
        match self {
            Self::Hotkey(purpose) => Some(purpose.setting()),
            Self::MaxSize => Some("max_size"),
            Self::MaxEntries => Some("max_entries"),
            Self::MaxAge => Some("max_age"),
            _ => None,
        }
    }

    pub fn typed_value(self, context: &Context) -> Option<&str> {
        let settings = &context.settings;
        match self {
            Self::Hotkey(Purpose::Open) => Some(&settings.window.hotkey),
            Self::Hotkey(Purpose::PasteNext) => Some(&settings.window.queue_hotkey),
            Self::MaxSize => Some(&settings.max_size),
            Self::MaxEntries => Some(&settings.max_entries),
            Self::MaxAge => Some(&settings.max_age),
            _ => None,
        }
    }
}

impl SettingsPage {
    pub fn load(context: &Context) -> Self {
        let assistants = context.setup.assistants();
        let mut rows =
            vec![Setting::Hotkey(Purpose::Open), Setting::Hotkey(Purpose::PasteNext), Setting::Paste];
        if context.needs_permission {
            rows.push(Setting::Permission);
        }
        rows.extend([Setting::Theme, Setting::Login, Setting::MaxSize, Setting::MaxEntries, Setting::MaxAge]);
        rows.extend([Setting::IgnoredApps, Setting::Reads, Setting::Devices]);
        rows.extend((0..assistants.len()).map(Setting::Assistant));
        let starts_at_login = context.setup.starts_at_login();
        Self { rows, selected: 0, field: None, scroll: Scroll::default(), starts_at_login, assistants }
    }

    pub fn press(&mut self, press: &Press, context: &mut Context, fonts: &mut Fonts) -> Effect {
        let takes_a_hotkey = matches!(self.rows[self.selected], Setting::Hotkey(_));
        let activates = press.activates_row(self.field.is_some());
        if press.is_repeat && (activates || press.is_escape()) {
            return Effect::None;
        }
        if press.is_escape() {
            return self.leave();
        }
        if activates {
            return self.activate(context, fonts);
        }
        match (&mut self.field, press.as_hotkey()) {
            (Some(field), Some(hotkey)) if takes_a_hotkey => {
                field.set_text(&hotkey.to_string(), fonts);
                return self.activate(context, fonts);
            }
            (Some(field), _) => field.press(press, fonts, &mut context.chooser.link),
            (None, _) => {
                let step = press.step_with_tab(self.scroll.rows_in_a_page());
                self.selected = self.selected.saturating_add_signed(step).min(self.rows.len() - 1);
            }
        }
        Effect::None
    }

    pub fn click(
        &mut self,
        click: Click,
        gesture: Gesture,
        at: Point,
        context: &mut Context,
        fonts: &mut Fonts,
    ) -> Effect {
        match click {
            Click::Back => return self.leave(),
            Click::Confirm => return self.activate(context, fonts),
            Click::Scrollbar => self.scroll.drag_to(at.y),
            // The second click of a double click would switch it back.
            Click::Row(row) if gesture == Gesture::Single => {
                self.field = None;
                self.selected = row;
                return self.activate(context, fonts);
            }
            _ => {}
        }
        Effect::None
    }

    /// Closes the field first, where there is one.
    fn leave(&mut self) -> Effect {
        if self.field.take().is_some() { Effect::None } else { Effect::Back }
    }

    fn activate(&mut self, context: &mut Context, fonts: &mut Fonts) -> Effect {
        self.try_to_activate(context, fonts).unwrap_or_else(|error| {
            context.chooser.complain(format!("{error:#}"));
            Effect::None
        })
    }

    fn try_to_activate(&mut self, context: &mut Context, fonts: &mut Fonts) -> Result<Effect> {
        let setting = self.rows[self.selected];
        let setup = &context.setup;
        let window = &context.settings.window;
        match setting {
            Setting::Paste => setup.change("window.paste", Value::Flag(!window.paste))?,
            Setting::Theme => {
                let next = match window.theme {
                    Theme::System => "light",
                    Theme::Light => "dark",
                    Theme::Dark => "system",
                };
                setup.change("window.theme", Value::Text(next.into()))?;
            }
            Setting::Login => {
                setup.start_at_login(!self.starts_at_login)?;
                self.starts_at_login = setup.starts_at_login();
            }
            Setting::Assistant(place) => {
                let name = self.assistants[place].name;
                setup.connect(name)?;
                self.assistants = setup.assistants();
                context.chooser.tell(format!("Restart {name} to connect it."));
            }
            Setting::Permission => return Ok(Effect::AskToPaste),
            Setting::IgnoredApps => return Ok(Effect::Open(Destination::IgnoredApps)),
            Setting::Devices => return Ok(Effect::Open(Destination::Devices)),
            Setting::Reads => return Ok(Effect::Open(Destination::Reads)),
            Setting::Hotkey(_) | Setting::MaxSize | Setting::MaxEntries | Setting::MaxAge => {
                let Some(field) = &self.field else {
                    self.field =
                        setting.typed_value(context).map(|value| Field::line(value, Style::BODY, fonts));
                    return Ok(Effect::None);
                };
                save(setting, field.text().trim(), context)?;
                self.field = None;
            }
        }
        Ok(Effect::Reconfigure)
    }
}

fn save(setting: Setting, typed: &str, context: &mut Context) -> Result<()> {
    let Some(key) = setting.typed_key() else { return Ok(()) };
    if setting.typed_value(context) == Some(typed) {
        return Ok(());
    }
    let value = match setting {
        Setting::Hotkey(_) if typed.is_empty() => Value::Text(String::new()),
        Setting::Hotkey(_) => {
            let hotkey: Hotkey = typed.parse().map_err(|problem| anyhow!("That is no hotkey: {problem}."))?;
            Value::Text(hotkey.to_string())
        }
        _ if typed.is_empty() => Value::Default,
        Setting::MaxEntries => {
            Value::Number(typed.parse().ok().context("That is no whole number, such as 5000.")?)
        }
        _ if typed.bytes().all(|byte| byte.is_ascii_digit()) => {
            anyhow::bail!("It needs a unit, as in 4GiB or 90d.")
        }
        _ => Value::Text(typed.to_owned()),
    };
    context.setup.change(key, value)?;
    let limits = context.chooser.link.call(call::Status).map(|status| status.limits).unwrap_or_default();
    match limits.into_iter().find(|limit| limit.name == key) {
        Some(limit) if limit.waiting => context.chooser.complain(format!(
            "Read as {}. That would erase much of the history, so it waits until you run `cliplog prune`.",
            limit.read_as
        )),
        Some(limit) => context.chooser.tell(format!("Saved, and read as {}.", limit.read_as)),
        None => {}
    }
    Ok(())
}
