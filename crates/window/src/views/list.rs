//! The first page.

use cliplog_chooser::{Command, Key, Problem, Tab};
use vello_cpu::kurbo::Rect;

use super::key_buttons::KeyButton;
use super::parts::{Bands, Canvas, Cut, MARGIN, ROW_HEIGHT, placeholder, row_background};
use super::rows::{self, Row};
use super::{footer, header, overlays, preview};
use crate::input::{Click, key_name_of, name_of};
use crate::pages::{Context, List};
use crate::paint::Icon;

/// A narrower window has no room for the preview.
const PREVIEW_FROM: f64 = 600.0;
const PREVIEW_SHARE: f64 = 0.43;

pub fn draw(canvas: &mut Canvas, bands: &Bands, list: &mut List, context: &mut Context) {
    let is_covered = list.naming.is_some() || context.chooser.menu.is_some();
    let pointer = canvas.pointer;
    // Nothing under a menu or a question reacts to the pointer.
    if is_covered {
        canvas.pointer = None;
    }
    header::draw(canvas, bands.header, list, context);
    footer::draw(canvas, bands.footer, context);
    let mut body = bands.body;
    list.preview_area = Rect::ZERO;
    if context.chooser.rows.selected().is_some() {
        if body.width() >= PREVIEW_FROM {
            list.preview_area = body.cut_right((body.width() * PREVIEW_SHARE).round());
        }
        draw_rows(canvas, body.inset(-MARGIN), list, context);
        if !list.preview_area.is_zero_area() {
            preview::draw(
                canvas,
                list.preview_area,
                &mut list.preview,
                &context.chooser,
                &mut context.loader,
            );
        }
    } else {
        draw_empty_list(canvas, body, context);
    }
    canvas.pointer = pointer;
    if let Some(menu) = &context.chooser.menu {
        overlays::menu(canvas, bands.body, menu, &mut list.menu_scroll);
    }
    if let Some((_, name)) = &mut list.naming {
        overlays::naming(canvas, bands.body, name);
    }
}

fn draw_rows(canvas: &mut Canvas, area: Rect, list: &mut List, context: &mut Context) {
    let Context { chooser, loader, .. } = context;
    let rows = &chooser.rows;
    list.scroll.has_more = rows.has_more();
    let in_sight = list.scroll.arrange(area, ROW_HEIGHT, rows.entries().len(), rows.selected_row());
    canvas.within(area, |canvas| {
        for place in in_sight.clone() {
            let entry = &rows.entries()[place];
            let digit = place
                .checked_sub(list.scroll.first_row())
                .and_then(|nth| char::from_digit(nth as u32 + 1, 10));
            let row = Row {
                entry,
                pattern: &rows.pattern,
                is_revealed: chooser.is_revealed(),
                is_selected: place == rows.selected_row(),
                mark: rows.marked().iter().position(|&id| id == entry.id),
                key: digit.map(|digit| name_of(Key::Control(digit))),
                click: Some(Click::Row(place)),
            };
            row_background(canvas, list.scroll.area_of(place), row.is_selected);
            rows::draw(canvas, list.scroll.area_of(place), row, loader);
        }
    });
    list.scroll.draw_bar(canvas);
    if in_sight.start > 0 {
        chooser.prefetch_near(in_sight.end);
    }
}

fn draw_empty_list(canvas: &mut Canvas, body: Rect, context: &Context) {
    let chooser = &context.chooser;
    let key = |command| key_name_of(&command);
    let pasting = format!("Then {} pastes them in order, one at each press.", context.queue_hotkey_name());
    let (icon, title, lines) = match (&chooser.problem, chooser.tab()) {
        (Some(Problem::NoDaemon), _) => {
            (Icon::Pause, "cliplog is not running", vec!["Nothing that you copy is being recorded.".into()])
        }
        (Some(Problem::Failed(why)), _) => (Icon::Off, "This cannot be searched", vec![why.clone()]),
        _ if chooser.is_searching() && chooser.typed().is_empty() => return,
        _ if chooser.is_searching() => (Icon::Search, "Searching…", Vec::new()),
        _ if !chooser.typed().is_empty() => (
            Icon::Search,
            "Nothing matches",
            vec![
                "Try fewer words, or describe the copy in a few more.".into(),
                "To filter, type site:, app:, kind:, since: or is:pinned.".into(),
            ],
        ),
        (None, Tab::History) => {
            (Icon::Clipboard, "Nothing copied yet", vec!["Whatever you copy shows up here.".into()])
        }
        (None, Tab::Snippets) => {
            let how = format!(
                "In the history, {} pins an entry and {} gives it a name.",
                key(Command::Pin),
                key(Command::Name)
            );
            (Icon::Pin, "No snippets yet", vec![how])
        }
        (None, Tab::Queue) if context.state.queue.is_collecting => (
            Icon::Text,
            "The queue is collecting",
            vec!["Copy several things, one after the other.".into(), pasting],
        ),
        (None, Tab::Queue) => {
            let how = format!(
                "Press {} and copy several things, or add entries with {}.",
                key(Command::ToggleQueue),
                key(Command::Enqueue)
            );
            (Icon::Text, "The queue is empty", vec![how, pasting])
        }
    };
    let mut below = placeholder(canvas, body, icon, title, &lines);
    if matches!(chooser.problem, Some(Problem::NoDaemon)) {
        let button = KeyButton::new("Start recording", &name_of(Key::Enter), Click::StartDaemon);
        let area = Rect::from_center_size(below.cut_top(60.0).center(), (button.width(canvas), 28.0));
        canvas.outline(area.inflate(3.0, 2.0), 8.0, canvas.palette.edge);
        button.draw(canvas, area);
    }
}
