//! Below the rows: what is worth knowing now, and the main keys.

use accesskit::Role;
use cliplog_chooser::text::{one_line, plural};
use cliplog_chooser::{Command, Tab};
use cliplog_protocol::model::Mode;
use vello_cpu::kurbo::Rect;

use super::parts::{Canvas, Cut, hint, hint_width, hints};
use crate::input::{Click, key_name_of};
use crate::pages::Context;
use crate::paint::{Control, Style};
use crate::signal::Recording;

fn with_key(label: &str, command: Command) -> (String, String, Click) {
    (label.to_owned(), key_name_of(&command), Click::Command(command))
}

pub fn draw(canvas: &mut Canvas, area: Rect, context: &Context) {
    let chooser = &context.chooser;
    let mut rest = area.inflate(-9.0, 0.0);
    if !chooser.completions().is_empty() {
        for (place, offer) in chooser.completions().iter().enumerate() {
            let (label, key) = (one_line(&offer.word), if place == 0 { "Tab" } else { "" });
            let width = hint_width(canvas, &label, key);
            if width <= rest.width() {
                hint(canvas, rest.cut_left(width), &label, key, Click::Completion(place));
            }
        }
        return;
    }
    let (status, is_warning, button) = status_of(context);
    if !status.is_empty() {
        rest.cut_left(7.0);
        let place = rest.cut_left(canvas.width_of(&status, Style::SMALL) + 6.0);
        canvas.line(
            &status,
            place,
            Style::SMALL,
            if is_warning { canvas.palette.warning } else { canvas.palette.faint },
        );
        canvas.note(Control::new(place, Role::Status, status));
    }
    if let Some((label, key, click)) = button {
        let place = rest.cut_left(hint_width(canvas, &label, &key));
        hint(canvas, place, &label, &key, click);
    }
    let mut keys = Vec::from_iter(chooser.problem.is_none().then(|| with_key("Commands", Command::Menu)));
    if chooser.rows.selected().is_none() {
        keys.push(("Close".into(), "Esc".into(), Click::Back));
    } else {
        keys.push(with_key(&chooser.enter_label(), Command::Paste));
        if chooser.tab() == Tab::Snippets {
            keys.extend([with_key("Name", Command::Name), with_key("Move up", Command::MoveUp)]);
        }
        keys.push(with_key("As plain text", Command::PastePlain));
        keys.extend(chooser.pastes.then(|| with_key("Copy", Command::Copy)));
    }
    // The first are kept where there is little room, and Enter's stands first from the left.
    let mut room = rest.width();
    keys.retain(|(label, key, _)| {
        room -= hint_width(canvas, label, key);
        room >= 0.0
    });
    if let Some(others) = keys.get_mut(1..) {
        others.reverse();
    }
    hints(canvas, rest, keys);
}

/// A line, whether it warns, and what can be done about it.
fn status_of(context: &Context) -> (String, bool, Option<(String, String, Click)>) {
    let Context { chooser, state, .. } = context;
    let forgotten = chooser.forgetting_count();
    let has_rows = chooser.rows.selected().is_some();
    let has_queue = state.queue.is_collecting || !state.queue.ids.is_empty();
    let (status, button) = match (chooser.mode(), chooser.tab()) {
        _ if forgotten > 0 => (
            format!("{} forgotten", plural(forgotten, "entry", "entries")),
            Some(with_key("Undo", Command::Undo)),
        ),
        _ if chooser.problem.is_some() => (String::new(), None),
        _ if has_rows && let Some(mode) = chooser.looser_mode() => {
            (format!("No exact match; found by {mode}"), None)
        }
        _ if state.recording == Recording::Paused => {
            return (
                "Recording is paused".into(),
                true,
                Some(("Resume".into(), String::new(), Click::Resume)),
            );
        }
        _ if state.recording == Recording::Failing => {
            return ("Not recording; see `cliplog doctor`".into(), true, None);
        }
        _ if chooser.is_revealed() => {
            return ("Credentials show".into(), true, Some(with_key("Mask", Command::Reveal)));
        }
        (Mode::Meaning, _) => (String::new(), Some(with_key("By meaning", Command::NextMode))),
        (Mode::Words, _) => (String::new(), Some(with_key("By words", Command::NextMode))),
        (Mode::Regex, _) => (String::new(), Some(with_key("By regular expression", Command::NextMode))),
        (_, Tab::Queue) => (
            String::new(),
            Some(with_key(if has_queue { "End the queue" } else { "Start a queue" }, Command::ToggleQueue)),
        ),
        (_, Tab::Snippets) => (String::new(), Some(with_key("History", Command::Snippets))),
        (_, Tab::History) => (String::new(), Some(with_key("Snippets", Command::Snippets))),
    };
    (status, false, button)
}
