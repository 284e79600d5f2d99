//! The page of settings.

use cliplog_chooser::devices::summary;
use cliplog_chooser::text::{one_line, plural};
use cliplog_protocol::model::Theme;

use super::parts::{Bands, Canvas, MARGIN, ROW_HEIGHT, hints, title};
use super::setting_rows::{Described, Shown, draw_message, draw_row};
use crate::hotkey::Purpose;
use crate::input::Click;
use crate::pages::{Context, Setting, SettingsPage};
use crate::paint::Style;

pub fn draw(canvas: &mut Canvas, bands: &Bands, page: &mut SettingsPage, context: &Context) {
    title(canvas, bands.header, "Settings");
    let (back, enter) = if page.field.is_some() { ("Cancel", "Save") } else { ("Back", "Change") };
    let keys = vec![(back.into(), "Esc".into(), Click::Back), (enter.into(), "Enter".into(), Click::Confirm)];
    let rest = hints(canvas, bands.footer.inflate(-9.0, 0.0), keys);
    canvas.line(
        "These and more are in config.toml.",
        rest.inflate(-7.0, 0.0),
        Style::SMALL,
        canvas.palette.faint,
    );

    let mut area = bands.body.inset(-MARGIN);
    let problems = context.problems().into_iter().map(|problem| (problem, canvas.palette.warning));
    let advice = context.hotkeys.advice.clone().map(|advice| (advice, canvas.palette.faint));
    for (message, colour) in Vec::from_iter(problems.chain(advice)) {
        draw_message(canvas, &mut area, &message, colour);
    }
    let in_sight = page.scroll.arrange(area, ROW_HEIGHT, page.rows.len(), page.selected);
    canvas.within(area, |canvas| {
        for place in in_sight {
            let (is_selected, described) =
                (place == page.selected, describe(page.rows[place], page, context));
            let field = page.field.as_mut().filter(|_| is_selected);
            draw_row(canvas, page.scroll.area_of(place), place, is_selected, described, field);
        }
    });
    page.scroll.draw_bar(canvas);
}

fn describe(setting: Setting, page: &SettingsPage, context: &Context) -> Described {
    let window = &context.settings.window;
    let typed = |unset: &str| match setting.typed_value(context).unwrap_or_default() {
        "" => Shown::Value(unset.to_owned(), true),
        value => Shown::Value(one_line(value), false),
    };
    let (label, about, shown) = match setting {
        Setting::Hotkey(Purpose::Open) => {
            ("Hotkey for this window", "Press the keys, or type their names", typed("off"))
        }
        Setting::Hotkey(Purpose::PasteNext) => {
            ("Hotkey for the paste queue", "Pastes the next entry", typed("off"))
        }
        Setting::Paste => {
            ("Paste the choice", "When this is off, Enter only copies", Shown::Switch(window.paste))
        }
        Setting::Permission => ("Permission to paste", "The desktop asks you once", Shown::Button("Allow…")),
        Setting::Theme => {
            let theme = match window.theme {
                Theme::System => "as the desktop",
                Theme::Light => "light",
                Theme::Dark => "dark",
            };
            ("Appearance", "Light or dark", Shown::Value(theme.into(), false))
        }
        Setting::Login => (
            "Start at login",
            "Recording, the hotkeys and the tray icon",
            Shown::Switch(page.starts_at_login),
        ),
        Setting::MaxSize => {
            ("Most disk space", "Past it the oldest entries are erased, never a pin", typed("4GiB"))
        }
        Setting::MaxEntries => ("Most entries", "A number, such as 5000", typed("no limit")),
        Setting::MaxAge => ("Keep entries for", "A span, such as 90d or 1y", typed("no limit")),
        Setting::IgnoredApps => {
            let count = plural(context.settings.ignored_apps.len(), "application", "applications");
            ("Ignored applications", "What is copied in them is never recorded", Shown::Value(count, false))
        }
        Setting::Devices => (
            "Devices",
            "One history on all your computers",
            Shown::Value(summary(&context.state.sync), false),
        ),
        Setting::Reads => ("What assistants have read", "Each search and each read", Shown::Button("Show…")),
        Setting::Assistant(place) => {
            let assistant = &page.assistants[place];
            let shown = if assistant.is_connected {
                Shown::Value("connected".into(), true)
            } else {
                Shown::Button("Connect")
            };
            return (
                assistant.name.to_owned(),
                "Can then search your copies, with credentials masked".into(),
                shown,
            );
        }
    };
    (label.to_owned(), about.to_owned(), shown)
}
