//! The page of settings.

use cliplog_chooser::devices::summary;
use cliplog_chooser::text::{one_line, plural};
use cliplog_protocol::model::Theme;

use super::key_buttons::{KeyButton, page_footer};
use super::parts::{Bands, Canvas, MARGIN, ROW_HEIGHT, title};
use super::setting_rows::{SettingRow, Widget, draw_message, draw_row};
use crate::hotkey::Purpose;
use crate::pages::{Context, Setting, SettingsPage};

pub fn draw(canvas: &mut Canvas, bands: &Bands, page: &mut SettingsPage, context: &Context) {
    title(canvas, bands.header, "Settings");
    let (back, enter) = if page.field.is_some() { ("Cancel", "Save") } else { ("Back", "Change") };
    let buttons = vec![KeyButton::escape(back), KeyButton::enter(enter)];
    page_footer(canvas, bands.footer, "These and more are in config.toml.", buttons);

    let mut area = bands.body.inset(-MARGIN);
    for problem in context.problems() {
        draw_message(canvas, &mut area, &problem, canvas.palette.warning);
    }
    if let Some(advice) = &context.hotkeys.advice {
        draw_message(canvas, &mut area, advice, canvas.palette.faint);
    }
    let in_sight = page.scroll.arrange(area, ROW_HEIGHT, page.rows.len(), page.selected);
    canvas.within(area, |canvas| {
        for place in in_sight {
            let is_selected = place == page.selected;
            let described = describe(page.rows[place], page, context);
            let field = page.field.as_mut().filter(|_| is_selected);
            draw_row(canvas, page.scroll.area_of(place), place, is_selected, described, field);
        }
    });
    page.scroll.draw_bar(canvas);
}

fn describe(setting: Setting, page: &SettingsPage, context: &Context) -> SettingRow {
    let window = &context.settings.window;
    let typed = |unset: &str| match setting.typed_value(context).unwrap_or_default() {
        "" => Widget::Note(unset.to_owned()),
        value => Widget::Value(one_line(value)),
    };
    let (label, about, widget) = match setting {
        Setting::Hotkey(Purpose::Open) => {
            ("Hotkey for this window", "Press the keys, or type their names", typed("off"))
        }
        Setting::Hotkey(Purpose::PasteNext) => {
            ("Hotkey for the paste queue", "Pastes the next entry", typed("off"))
        }
        Setting::Paste => {
            ("Paste the choice", "When this is off, Enter only copies", Widget::Switch(window.paste))
        }
        Setting::Permission => ("Permission to paste", "The desktop asks you once", Widget::Button("Allow…")),
        Setting::Theme => {
            let theme = match window.theme {
                Theme::System => "as the desktop",
                Theme::Light => "light",
                Theme::Dark => "dark",
            };
            ("Appearance", "Light or dark", Widget::Value(theme.into()))
        }
        Setting::Login => (
            "Start at login",
            "Recording, the hotkeys and the tray icon",
            Widget::Switch(page.starts_at_login),
        ),
        Setting::MaxSize => {
            ("Most disk space", "Past it the oldest entries are erased, never a pin", typed("4GiB"))
        }
        Setting::MaxEntries => ("Most entries", "A number, such as 5000", typed("no limit")),
        Setting::MaxAge => ("Keep entries for", "A span, such as 90d or 1y", typed("no limit")),
        Setting::IgnoredApps => {
            let count = plural(context.settings.ignored_apps.len(), "application", "applications");
            ("Ignored applications", "What is copied in them is never recorded", Widget::Value(count))
        }
        Setting::Devices => {
            ("Devices", "One history on all your computers", Widget::Value(summary(&context.state.sync)))
        }
        Setting::Reads => ("What assistants have read", "Each search and each read", Widget::Button("Show…")),
        Setting::Assistant(place) => {
            let assistant = &page.assistants[place];
            let widget = if assistant.is_connected {
                Widget::Note("connected".into())
            } else {
                Widget::Button("Connect")
            };
            (assistant.name, "Can then search your copies, with credentials masked", widget)
        }
    };
    SettingRow::new(label, about, widget)
}
