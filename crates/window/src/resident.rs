//! The resident process: what it keeps while the window is hidden, and showing and hiding that.

use std::collections::HashSet;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use cliplog_chooser::{Chooser, Wake};
use cliplog_protocol::model::Theme;
use cliplog_protocol::{Folders, Session};
use winit::event_loop::ActiveEventLoop;

use crate::hotkey::Binding;
use crate::loading::Loader;
use crate::pages::{Context, Effect, Popup};
use crate::paint::{Canvas, Fonts, Painter, Palette};
use crate::pasting::{Job, Paster};
use crate::setup::{Settings, Setup};
use crate::shown::Shown;
use crate::signal::{Pressed, Signal, Signals, State};
use crate::surface::Surface;
use crate::system::{self, HotkeyStatus, Hotkeys, Target};
use crate::tray::Tray;
use crate::views;
use crate::watching::Watcher;

/// About what the preview has room for.
const ROW_CHARACTERS: usize = 1000;
/// Rows that come within this time are drawn together with the key that asked for them.
const ROWS_WAIT: Duration = Duration::from_millis(16);

pub struct Resident {
    pub context: Context,
    pub fonts: Fonts,
    pub shown: Option<Shown>,
    pub paster: Paster,
    pub watcher: Watcher,
    pub tray: Tray,
    pub prefers_dark: bool,
    /// A message that no notification could show. It waits for the next opening.
    pub undelivered: Option<String>,
    /// A hotkey comes by another way than keys do, and may have overtaken some. It waits a turn of the loop.
    pub early_hotkeys: Vec<Pressed>,
    pub signals: Signals,
    pub folders: Folders,
    hotkeys: Hotkeys,
    /// Those that are in force, where all could be bound.
    bindings: Option<Vec<Binding>>,
    told_problems: HashSet<String>,
}

impl Resident {
    pub fn start(
        event_loop: &ActiveEventLoop,
        folders: Folders,
        setup: Box<dyn Setup>,
        signals: Signals,
    ) -> Self {
        system::stop_device_events(event_loop);
        system::watch_theme(signals.clone());
        let waker = signals.clone();
        let wake: Wake = Arc::new(move || waker.send(Signal::Rows));
        let context = Context {
            chooser: Chooser::new(&folders, ROW_CHARACTERS, &wake),
            loader: Loader::start(&folders, &signals),
            setup,
            settings: Settings::default(),
            settings_problem: None,
            state: State::default(),
            hotkeys: HotkeyStatus::default(),
            needs_permission: false,
        };
        let mut resident = Self {
            context,
            fonts: Fonts::default(),
            shown: None,
            paster: Paster::start(&folders, signals.clone()),
            watcher: Watcher::start(&folders, signals.clone()),
            tray: Tray::start(signals.clone()),
            prefers_dark: false,
            undelivered: None,
            early_hotkeys: Vec::new(),
            hotkeys: Hotkeys::start(signals.clone()),
            folders,
            signals,
            bindings: None,
            told_problems: HashSet::new(),
        };
        resident.reconfigure();
        resident.load_fonts();
        resident.watcher.ask();
        resident
    }

    /// One frame that nobody sees, so that the first hotkey need not wait for the fonts.
    fn load_fonts(&mut self) {
        let mut painter = Painter::new(views::SIZE.width as u16, views::SIZE.height as u16);
        let mut popup = Popup::new(&mut self.fonts);
        let mut canvas = Canvas::begin(&mut painter, &mut self.fonts, &Palette::LIGHT, 1.0);
        views::draw(&mut canvas, &mut popup, &mut self.context);
        canvas.finish();
    }

    /// Reads `config.toml` again. A file gone bad leaves the settings as they were.
    pub fn reconfigure(&mut self) {
        let context = &mut self.context;
        match context.setup.settings() {
            Ok(settings) => {
                context.settings = settings;
                context.settings_problem = None;
            }
            Err(error) => context.settings_problem = Some(format!("{error:#}")),
        }
        context.chooser.pastes = context.settings.window.paste && !context.needs_permission;
        self.bind_hotkeys();
        self.tell_new_problems();
    }

    fn bind_hotkeys(&mut self) {
        let (bindings, unreadable) = Binding::all_of(&self.context.settings.window);
        let are_in_force = self.bindings.as_ref() == Some(&bindings) && unreadable.is_empty();
        if are_in_force {
            return;
        }
        let mut status = self.hotkeys.bind(&bindings);
        // The desktop may have taken the hotkeys on since the first advice.
        if let Some(advice) = self.context.hotkeys.advice.take() {
            status.advice = Some(advice);
        }
        status.problems.extend(unreadable);
        self.bindings = status.problems.is_empty().then_some(bindings);
        self.context.hotkeys = status;
    }

    /// Each problem is told once.
    fn tell_new_problems(&mut self) {
        let problems = self.context.problems();
        let mut new = problems.clone();
        new.retain(|problem| !self.told_problems.contains(problem));
        self.told_problems = problems.into_iter().collect();
        if !new.is_empty() {
            self.tell(new.join(" "));
        }
    }

    /// In the window where that shows, and else by a notification.
    pub fn tell(&mut self, message: String) {
        if let Some(shown) = &mut self.shown {
            self.context.chooser.complain(message);
            return shown.redraw();
        }
        let signals = self.signals.clone();
        thread::spawn(move || {
            if cliplog_desktop::notify(&Session::from_env(), &message).is_err() {
                signals.send(Signal::Undelivered(message));
            }
        });
    }

    pub fn toggle(
        &mut self,
        event_loop: &ActiveEventLoop,
        token: Option<String>,
        keyboard: Option<mpsc::Sender<()>>,
    ) -> Result<()> {
        match &self.shown {
            None => return self.show(event_loop, token, keyboard),
            Some(shown) if shown.popup.has_unsaved_text() => shown.target.focus(&shown.surface.window),
            Some(_) => self.close(event_loop, Effect::Back),
        }
        Ok(())
    }

    pub fn show(
        &mut self,
        event_loop: &ActiveEventLoop,
        token: Option<String>,
        keyboard: Option<mpsc::Sender<()>>,
    ) -> Result<()> {
        self.context.chooser.open(false);
        let target = Target::now(&self.folders);
        self.context.needs_permission = target.needs_permission();
        let surface = Surface::open(event_loop, &target, token, &self.signals)
            .inspect_err(|_| self.context.chooser.close())?;
        self.shown = Some(Shown::new(surface, target, keyboard, &mut self.fonts));
        if let Some(message) = self.undelivered.take() {
            self.tell(message);
        }
        self.reconfigure();
        self.watcher.ask();
        Ok(())
    }

    /// The focus goes back to the application, and with a choice the paste follows.
    fn close(&mut self, event_loop: &ActiveEventLoop, effect: Effect) {
        let target = self.hide_and_give_focus_back(event_loop);
        if let (Some(target), Effect::Chosen { pastes: true }) = (target, effect) {
            self.paster.ask(Job::Paste(target), &self.context.settings.window);
        }
    }

    pub fn hide_and_give_focus_back(&mut self, event_loop: &ActiveEventLoop) -> Option<Target> {
        self.shown.as_ref()?.target.give_focus_back();
        self.hide(event_loop)
    }

    /// Lets go of all that it showed.
    pub fn hide(&mut self, event_loop: &ActiveEventLoop) -> Option<Target> {
        // The braces drop the rest, and with it the system's window, here and not at the end.
        let Shown { target, .. } = { self.shown.take()? };
        system::stop_device_events(event_loop);
        self.context.chooser.close();
        self.context.loader.finish_frame();
        self.fonts.clear();
        self.context.setup.release_memory();
        Some(target)
    }

    pub fn apply(&mut self, event_loop: &ActiveEventLoop, effect: Effect) {
        match effect {
            Effect::None | Effect::Open(_) => {}
            Effect::Back | Effect::Chosen { .. } => self.close(event_loop, effect),
            Effect::Reconfigure => self.reconfigure(),
            Effect::AskState => self.watcher.ask(),
            Effect::StartDaemon => {
                let signals = self.signals.clone();
                self.context.setup.start_daemon(Box::new(move |started| {
                    signals.send(started.map_or_else(Signal::Tell, |()| Signal::Changed));
                }));
            }
            Effect::AskToPaste => {
                // The desktop's question would be under it.
                self.close(event_loop, Effect::Back);
                let folders = self.folders.clone();
                let signals = self.signals.clone();
                thread::spawn(move || {
                    if let Err(error) = system::ask_to_paste(&folders) {
                        signals.send(Signal::Tell(format!("{error:#}")));
                    }
                });
            }
        }
    }

    pub fn draw(&mut self) -> Result<()> {
        let Some(shown) = &mut self.shown else { return Ok(()) };
        let chooser = &mut self.context.chooser;
        let timeout = if chooser.is_searching() { ROWS_WAIT } else { Duration::ZERO };
        if chooser.receive(timeout) {
            shown.note_change();
        }
        let is_dark = match self.context.settings.window.theme {
            Theme::System if cfg!(target_os = "linux") => self.prefers_dark,
            Theme::System => shown.surface.window.theme() == Some(winit::window::Theme::Dark),
            theme => theme == Theme::Dark,
        };
        shown.seek_focus();
        shown.draw(&mut self.context, &mut self.fonts, if is_dark { &Palette::DARK } else { &Palette::LIGHT })
    }

    /// With no time given, all that waits.
    pub fn forget_due(&mut self, now: Option<Instant>) {
        if let Err(problem) = self.context.chooser.forget_due(now) {
            self.tell(problem.to_string());
        }
        if self.shown.is_none()
            && let Some(notice) = self.context.chooser.notice.take()
        {
            self.tell(notice.text);
        }
    }
}
