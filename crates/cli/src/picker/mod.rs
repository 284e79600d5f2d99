//! `cliplog pick`: the history in a terminal.

mod draw;
mod state;

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use cliplog_api::local::Request;
use cliplog_service::model::{Page, Room, Search};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyEventKind};
use ratatui::crossterm::execute;
use state::{Next, Picker};

use crate::link::Link;

const TICK: Duration = Duration::from_millis(100);

/// Gives the terminal back when it is dropped.
struct Screen(DefaultTerminal);

impl Screen {
    fn enter() -> io::Result<Self> {
        let screen = Self(ratatui::try_init()?);
        // Pasted text must never act as keys.
        drop(execute!(io::stdout(), EnableBracketedPaste));
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        drop((execute!(io::stdout(), DisableBracketedPaste), self.0.show_cursor(), ratatui::try_restore()));
    }
}

pub fn run() -> Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "the picker needs a terminal; try `cliplog search`"
    );
    let (mut picker, has_news, is_ended) = (Picker::new(Link::open()?), Arc::default(), Arc::default());
    watch_copies(Link::open()?, Arc::clone(&has_news));
    watch_signals(Arc::clone(&is_ended));
    let (mut screen, mut needs_drawing) = (Screen::enter()?, true);
    while !is_ended.load(Ordering::Relaxed) {
        if has_news.swap(false, Ordering::Relaxed) {
            (picker.is_stale, needs_drawing) = (true, true);
        }
        // Keys that wait are handled first, so that typing never queues up searches.
        if needs_drawing && !event::poll(Duration::ZERO)? {
            picker.refresh()?;
            screen.0.draw(|frame| draw::draw(frame, &mut picker))?;
            needs_drawing = false;
        }
        if !event::poll(TICK)? {
            continue;
        }
        needs_drawing = true;
        match event::read()? {
            Event::Paste(text) => picker.type_in(&text),
            Event::Key(key) if key.kind != KeyEventKind::Release => match picker.press(key) {
                Next::Stay => {}
                Next::Leave => break,
                Next::Edit(id) => {
                    drop(screen);
                    picker.attempt(|picker| crate::commands::edit(&mut picker.link, id, None));
                    screen = Screen::enter()?;
                }
            },
            _ => {}
        }
    }
    Ok(())
}

fn watch_copies(mut link: Link, has_news: Arc<AtomicBool>) {
    std::thread::spawn(move || {
        let mut search = Search { wait_seconds: Some(50.0), ..Search::default() };
        while let Ok(page) =
            link.ask::<Page>(Request::Search(search.clone(), Room { entries: 1, characters: 1 }))
        {
            has_news.store(true, Ordering::Relaxed);
            search.after = Some(page.latest);
        }
    });
}

fn watch_signals(is_ended: Arc<AtomicBool>) {
    std::thread::spawn(move || -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(crate::daemon::until_stopped(&Default::default()))?;
        is_ended.store(true, Ordering::Relaxed);
        Ok(())
    });
}
