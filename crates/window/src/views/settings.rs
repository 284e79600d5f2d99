//! The page of settings.

use accesskit::Role;
use cliplog_chooser::text::{Marked, block, one_line, plural};
use cliplog_protocol::model::Theme;
use vello_cpu::kurbo::Rect;

use super::overlays::framed_field;
use super::parts::{Bands, Canvas, Cut, MARGIN, RADIUS, ROW_HEIGHT, hints, row_ground, title, with_height};
use crate::hotkey::Purpose;
use crate::input::Click;
use crate::pages::{Context, Setting, SettingsPage};
use crate::paint::{Colour, Control, Style};

const VALUE_WIDTH: f64 = 190.0;

enum Shown {
    Switch(bool),
    /// Faint where it stands for no value.
    Value(String, bool),
    Button(&'static str),
}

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
    canvas.within(area, |canvas| in_sight.for_each(|place| draw_row(canvas, place, page, context)));
    page.scroll.draw_bar(canvas);
}

fn draw_message(canvas: &mut Canvas, area: &mut Rect, message: &str, colour: Colour) {
    let text = Marked::from(block(message).as_str());
    let (height, _) = canvas.measure(&text, area.inflate(-12.0, 0.0), Style::SMALL);
    let ground = area.cut_top(height + 16.0);
    canvas.fill(ground, RADIUS, canvas.palette.tile);
    canvas.paragraph(&text, ground.inflate(-12.0, -8.0), Style::SMALL, colour);
    canvas.note(Control::new(ground, Role::Label, text.text));
    area.cut_top(MARGIN);
}

fn describe(setting: Setting, page: &SettingsPage, context: &Context) -> (String, &'static str, Shown) {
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
                "Can then search your copies, with credentials masked",
                shown,
            );
        }
    };
    (label.to_owned(), about, shown)
}

fn draw_row(canvas: &mut Canvas, place: usize, page: &mut SettingsPage, context: &Context) {
    let (area, palette) = (page.scroll.area_of(place), canvas.palette);
    let is_selected = place == page.selected;
    let (label, about, shown) = describe(page.rows[place], page, context);
    row_ground(canvas, area, is_selected);
    let mut rest = area.inflate(-12.0, -4.0);
    let mut room = rest.cut_right(VALUE_WIDTH);
    canvas.line(&label, rest.cut_top(20.0), Style::BODY, palette.text);
    canvas.line(about, rest, Style::SMALL, palette.faint);
    let value = match &shown {
        Shown::Switch(is_on) => {
            if *is_on {
                "on"
            } else {
                "off"
            }
        }
        Shown::Value(value, _) => value,
        Shown::Button(verb) => verb,
    };
    let control = Control::new(area, Role::ListBoxOption, format!("{label}, {value}"));
    canvas.note(control.on_click(Click::Row(place)).on(is_selected && page.field.is_none()));

    if let Some(field) = page.field.as_mut().filter(|_| is_selected) {
        return framed_field(canvas, with_height(room, 32.0), field, &label, "");
    }
    let width = canvas.width_of(value, Style::PREVIEW);
    match shown {
        Shown::Switch(is_on) => {
            let mut track = with_height(room.cut_right(36.0), 20.0);
            canvas.fill(track, 10.0, if is_on { palette.accent } else { palette.edge });
            let knob = if is_on { track.cut_right(20.0) } else { track.cut_left(20.0) };
            canvas.fill(knob.inset(-3.0), 7.0, if is_on { palette.on_accent } else { palette.window });
        }
        Shown::Value(_, is_faint) => {
            canvas.line(
                value,
                room.cut_right(width),
                Style::PREVIEW,
                if is_faint { palette.faint } else { palette.accent },
            );
        }
        Shown::Button(_) => {
            let button = with_height(room.cut_right(width + 22.0), 28.0);
            canvas.outline(button, 6.0, palette.edge);
            canvas.centred_line(value, button, Style::PREVIEW, palette.text);
        }
    }
}
