//! `cliplog pick`: the history in a terminal.

mod state;

mod draw;

mod screen;

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use cliplog_chooser::{Choice, Chooser, Problem, Wake};
use cliplog_formats::Format;
use cliplog_protocol::model::Window;
use cliplog_protocol::{Folders, Subscription, call};
use ratatui::crossterm::event::{self, Event, KeyEventKind};
use screen::Screen;
use state::{Outcome, Picker};

use crate::arguments::Pick;
use crate::client::{self, Link};
use crate::exit::NothingFound;
use crate::{osc52, signals, terminal};

const TICK: Duration = Duration::from_millis(100);
/// Rows that come within this time are drawn together with the key that asked for them.
const ROWS_WAIT: Duration = Duration::from_millis(30);
const PREVIEW_CHARACTERS: usize = 4000;

pub fn run(Pick { print, osc52 }: Pick, reveal: bool) -> Result<()> {
    let can_draw = io::stdout().is_terminal() || (print && io::stderr().is_terminal());
    ensure!(io::stdin().is_terminal() && can_draw, "the picker needs a terminal; try `cliplog search`");
    let copies = !print && !osc52;
    let subscription = Link::open()?.subscribe()?;
    let wake: Wake = Arc::new(|| {});
    let mut picker = Picker::new(Chooser::new(&Folders::find()?, PREVIEW_CHARACTERS, &wake));
    picker.chooser.open(reveal);
    let Some(choice) = choose(&mut picker, subscription, copies)? else { return Ok(()) };
    let bytes = bytes_of(choice, &mut picker.chooser)?;
    if osc52 {
        osc52::send(&bytes)?;
    }
    if print {
        terminal::print_value(&bytes)?;
    }
    Ok(())
}

/// With `copies` it puts the choice on the clipboard itself, and returns `None`. Leaving with no choice
/// fails with [`NothingFound`].
fn choose(picker: &mut Picker, subscription: Subscription, copies: bool) -> Result<Option<Choice>> {
    let has_changed = watch_events(subscription);
    let is_ended = watch_signals();
    let mut screen = Screen::enter()?;
    let mut needs_drawing = true;
    while !is_ended.load(Ordering::Relaxed) {
        // Keys that wait are handled first, so that typing never queues up frames.
        if !event::poll(Duration::ZERO)? {
            if has_changed.swap(false, Ordering::Relaxed) {
                picker.chooser.refresh();
            }
            let has_new_rows = receive_rows(&mut picker.chooser)?;
            if needs_drawing || has_new_rows {
                needs_drawing = false;
                screen.0.draw(|frame| draw::draw(frame, picker))?;
            }
        }
        if !event::poll(TICK)? {
            continue;
        }
        needs_drawing = true;
        let outcome = match event::read()? {
            Event::Key(key) if key.kind != KeyEventKind::Release => picker.press(key),
            Event::Paste(text) => {
                picker.type_in(&text);
                continue;
            }
            _ => continue,
        };
        match outcome {
            Outcome::Stay => {}
            Outcome::Dismissed => break,
            Outcome::Chosen(choice) if !copies => return Ok(Some(choice)),
            Outcome::Chosen(choice) => match picker.chooser.copy(choice) {
                Ok(_) => return Ok(None),
                Err(problem) => picker.chooser.complain(problem),
            },
            Outcome::Edit(id) => {
                drop(screen);
                if let Err(error) = Link::open().and_then(|mut link| client::edit(&mut link, id, None)) {
                    picker.chooser.complain(format!("{error:#}"));
                }
                picker.chooser.reload();
                screen = Screen::enter()?;
            }
        }
    }
    bail!(NothingFound)
}

/// Says whether any came.
fn receive_rows(chooser: &mut Chooser) -> Result<bool> {
    let has_rows = chooser.receive(ROWS_WAIT);
    ensure!(!matches!(chooser.problem, Some(Problem::NoDaemon)), Problem::NoDaemon);
    Ok(has_rows)
}

/// An action has its result only on the clipboard, so that one is copied as well.
fn bytes_of(choice: Choice, chooser: &mut Chooser) -> Result<Vec<u8>> {
    let mut link = Link::open()?;
    Ok(match choice {
        Choice::Entry(id) => client::value_of(&mut link, id, None)?.bytes.into(),
        Choice::Texts(ids) => {
            let text = |id| Ok(link.call(call::Entry(id, Window::WHOLE))?.summary.text);
            ids.into_iter().map(text).collect::<Result<Vec<_>>>()?.join("\n").into()
        }
        Choice::Action { .. } => {
            chooser.copy(choice)?;
            link.call(call::Read(Some(Format::Text)))?.bytes.into()
        }
    })
}

/// The flag is raised whenever the history changes.
fn watch_events(subscription: Subscription) -> Arc<AtomicBool> {
    let has_changed = Arc::new(AtomicBool::new(false));
    let flag = has_changed.clone();
    std::thread::spawn(move || {
        for _ in subscription.map_while(Result::ok) {
            flag.store(true, Ordering::Relaxed);
        }
    });
    has_changed
}

/// The flag is raised when the program is asked to end.
fn watch_signals() -> Arc<AtomicBool> {
    let is_ended = Arc::new(AtomicBool::new(false));
    let flag = is_ended.clone();
    std::thread::spawn(move || -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(signals::until_stopped(&Default::default()))?;
        flag.store(true, Ordering::Relaxed);
        Ok(())
    });
    is_ended
}
