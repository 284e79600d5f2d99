//! Below the rows: what is worth knowing now, and the main keys.

use accesskit::Role;
use cliplog_chooser::text::{one_line, plural};
use cliplog_chooser::{Chooser, Command, Completion, Tab, UNDO_TIME};
use cliplog_protocol::model::Mode;
use vello_cpu::kurbo::Rect;

use super::key_buttons::{KeyButton, buttons_from_right};
use super::parts::{Canvas, Cut};
use crate::input::Click;
use crate::pages::Context;
use crate::paint::{Control, Style};
use crate::signal::Recording;

/// The left of the footer: a line, and what can be done about it.
#[derive(Default)]
struct Status {
    text: String,
    is_warning: bool,
    button: Option<KeyButton>,
}

impl Status {
    fn warning(text: &str, button: Option<KeyButton>) -> Self {
        Self { text: text.to_owned(), is_warning: true, button }
    }
}

pub fn draw(canvas: &mut Canvas, area: Rect, context: &Context) {
    let chooser = &context.chooser;
    let mut rest = area.inflate(-9.0, 0.0);
    if !chooser.completions().is_empty() {
        return draw_completions(canvas, rest, chooser.completions());
    }
    draw_status(canvas, &mut rest, status_of(context));
    let mut buttons = main_buttons(chooser);
    let mut room = rest.width();
    buttons.retain(|button| {
        room -= button.width(canvas);
        room >= 0.0
    });
    // The first stays at the right edge, and Enter's stands first from the left.
    if let Some(others) = buttons.get_mut(1..) {
        others.reverse();
    }
    buttons_from_right(canvas, rest, buttons);
}

fn draw_completions(canvas: &mut Canvas, mut area: Rect, completions: &[Completion]) {
    for (place, completion) in completions.iter().enumerate() {
        let key = if place == 0 { "Tab" } else { "" };
        let button = KeyButton::new(&one_line(&completion.word), key, Click::Completion(place));
        let width = button.width(canvas);
        if width <= area.width() {
            button.draw(canvas, area.cut_left(width));
        }
    }
}

fn draw_status(canvas: &mut Canvas, area: &mut Rect, status: Status) {
    if !status.text.is_empty() {
        area.cut_left(7.0);
        let place = area.cut_left(canvas.width_of(&status.text, Style::SMALL) + 6.0);
        let colour = if status.is_warning { canvas.palette.warning } else { canvas.palette.faint };
        canvas.line(&status.text, place, Style::SMALL, colour);
        canvas.add_control(Control::new(place, Role::Status, status.text));
    }
    if let Some(button) = status.button {
        let place = area.cut_left(button.width(canvas));
        button.draw(canvas, place);
    }
}

/// The first are kept where there is little room.
fn main_buttons(chooser: &Chooser) -> Vec<KeyButton> {
    let mut buttons = Vec::new();
    if chooser.problem.is_none() {
        buttons.push(KeyButton::command("Commands", Command::Menu));
    }
    if chooser.rows.selected().is_none() {
        buttons.push(KeyButton::escape("Close"));
        return buttons;
    }
    buttons.push(KeyButton::command(&chooser.enter_label(), Command::Paste));
    if chooser.tab() == Tab::Snippets {
        buttons.push(KeyButton::command("Name", Command::Name));
        buttons.push(KeyButton::command("Move up", Command::MoveUp));
    }
    buttons.push(KeyButton::command("As plain text", Command::PastePlain));
    if chooser.pastes {
        buttons.push(KeyButton::command("Copy", Command::Copy));
    }
    buttons
}

/// The most urgent thing to say.
fn status_of(context: &Context) -> Status {
    let Context { chooser, state, .. } = context;
    let forgotten = chooser.forgetting_count();
    if forgotten > 0 {
        let text =
            format!("{} forgotten; {} s to undo", plural(forgotten, "entry", "entries"), UNDO_TIME.as_secs());
        return Status { text, is_warning: false, button: Some(KeyButton::command("Undo", Command::Undo)) };
    }
    if chooser.problem.is_some() {
        return Status::default();
    }
    let has_rows = chooser.rows.selected().is_some();
    if has_rows && let Some(mode) = chooser.looser_mode() {
        return Status { text: format!("No exact match; found by {mode}"), ..Status::default() };
    }
    if state.recording == Recording::Paused {
        return Status::warning("Recording is paused", Some(KeyButton::new("Resume", "", Click::Resume)));
    }
    if state.recording == Recording::Failing {
        return Status::warning("Not recording; see `cliplog doctor`", None);
    }
    if chooser.is_revealed() {
        return Status::warning("Credentials show", Some(KeyButton::command("Mask", Command::Reveal)));
    }
    let button = match (chooser.mode(), chooser.tab()) {
        (Mode::Meaning, _) => KeyButton::command("By meaning", Command::NextMode),
        (Mode::Words, _) => KeyButton::command("By words", Command::NextMode),
        (Mode::Regex, _) => KeyButton::command("By regular expression", Command::NextMode),
        (_, Tab::Queue) if state.has_queue() => KeyButton::command("End the queue", Command::ToggleQueue),
        (_, Tab::Queue) => KeyButton::command("Start a queue", Command::ToggleQueue),
        (_, Tab::Snippets) => KeyButton::command("History", Command::Snippets),
        (_, Tab::History) => KeyButton::command("Snippets", Command::Snippets),
    };
    let has_next = chooser.tab() == Tab::Queue && has_rows;
    let text =
        if has_next { format!("{} pastes the next", context.queue_hotkey_name()) } else { String::new() };
    Status { text, button: Some(button), is_warning: false }
}
