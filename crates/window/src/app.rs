//! The event loop, which hands each event and each signal to the part that it is for.

use std::time::{Duration, Instant};
use std::{mem, thread};

use accesskit_winit::WindowEvent as ScreenReaderEvent;
use anyhow::{Result, anyhow};
use cliplog_protocol::model::QueueChange;
use cliplog_protocol::{Folders, call};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, ElementState, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::control::{Caller, Control, Reply, Request};
use crate::hotkey::Purpose;
use crate::pages::Effect;
use crate::pasting::Job;
use crate::resident::Resident;
use crate::setup::Setup;
use crate::shown::Outcome;
use crate::signal::{Pressed, Signal, Signals, TrayAction};
use crate::system::{self, Target};

/// Higher ones are the wheel.
const LAST_BUTTON: u32 = 3;

enum App {
    /// Windows, hotkeys and tray icons can be made only once the loop runs.
    Starting {
        folders: Folders,
        setup: Box<dyn Setup>,
        control: Box<Control>,
        signals: Signals,
    },
    Running(Box<Resident>),
    Ended,
}

/// Runs hidden, until it is asked to quit or the display goes. It must be called on the main thread.
pub fn run(folders: Folders, control: Control, setup: Box<dyn Setup>) -> Result<()> {
    let mut builder = EventLoop::with_user_event();
    system::prepare_loop(&mut builder);
    let event_loop = builder.build().map_err(|error| anyhow!("cannot open the display: {error}"))?;
    let signals = Signals(event_loop.create_proxy());
    let mut app = App::Starting { folders, setup, control: Box::new(control), signals };
    let ended = event_loop.run_app(&mut app);
    ended.map_err(|error| anyhow!("the display is gone: {error}"))
}

impl ApplicationHandler<Signal> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        *self = match mem::replace(self, Self::Ended) {
            Self::Starting { folders, setup, control, signals } => {
                let resident = Resident::start(event_loop, folders, setup, signals.clone());
                thread::spawn(move || {
                    control.serve(|request, caller| signals.send(Signal::Request(request, caller)))
                });
                Self::Running(Box::new(resident))
            }
            other => other,
        };
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, signal: Signal) {
        if let Self::Running(resident) = self {
            resident.take_signal(event_loop, signal);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Self::Running(resident) = self else { return };
        let Some(shown) = resident.shown.as_mut().filter(|shown| shown.surface.window.id() == id) else {
            return;
        };
        shown.surface.screen_reader.process_event(&shown.surface.window, &event);
        if event == WindowEvent::RedrawRequested {
            if let Err(error) = resident.draw() {
                resident.hide(event_loop);
                resident.tell(format!("The window cannot be drawn: {error:#}"));
            }
            return;
        }
        match shown.take(&event, &mut resident.context, &mut resident.fonts) {
            Outcome::Effect(effect) => resident.apply(event_loop, effect),
            Outcome::Abandoned => drop(resident.hide(event_loop)),
        }
    }

    fn device_event(&mut self, event_loop: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let Self::Running(resident) = self
            && let DeviceEvent::Button { button: ..=LAST_BUTTON, state: ElementState::Pressed } = event
            && resident.shown.as_mut().is_some_and(|shown| shown.is_click_elsewhere())
        {
            resident.hide(event_loop);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Self::Running(resident) = self else { return };
        for pressed in resident.early_hotkeys.drain(..) {
            resident.signals.send(Signal::HotkeyInTurn(pressed));
        }
        resident
            .watcher
            .watch_devices(resident.shown.as_ref().is_some_and(|shown| shown.popup.shows_devices()));
        let now = Instant::now();
        if resident.context.chooser.forgetting_deadline().is_some_and(|deadline| deadline <= now) {
            resident.forget_due(Some(now));
            resident.redraw();
        }
        let deadline = resident.context.chooser.forgetting_deadline();
        event_loop.set_control_flow(deadline.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Self::Running(mut resident) = mem::replace(self, Self::Ended) {
            resident.forget_due(None);
        }
    }
}

impl Resident {
    fn redraw(&mut self) {
        if let Some(shown) = &mut self.shown {
            shown.redraw();
        }
    }

    fn take_signal(&mut self, event_loop: &ActiveEventLoop, signal: Signal) {
        let is_shown = self.shown.is_some();
        match signal {
            Signal::Request(request, caller) => self.answer(event_loop, request, caller),
            Signal::Hotkey(pressed) if is_shown => self.early_hotkeys.push(pressed),
            Signal::Hotkey(pressed) | Signal::HotkeyInTurn(pressed) => self.take_hotkey(event_loop, pressed),
            #[cfg(target_os = "linux")]
            Signal::HotkeysBound(advice) => self.context.hotkeys.advice = Some(advice.into()),
            #[cfg(target_os = "linux")]
            Signal::PrefersDark(prefers_dark) => self.prefers_dark = prefers_dark,
            Signal::Rows => {
                let are_new = self.context.chooser.receive(Duration::ZERO);
                let Some(shown) = self.shown.as_mut().filter(|shown| are_new || shown.has_waiting_keys())
                else {
                    return;
                };
                let effect = shown.take_waiting_keys(&mut self.context, &mut self.fonts);
                self.apply(event_loop, effect);
            }
            Signal::Changed => {
                if is_shown {
                    self.context.chooser.refresh();
                }
                if is_shown || self.tray.is_shown() {
                    self.watcher.ask();
                }
                return;
            }
            Signal::State(state) => {
                self.tray.show(&state);
                let is_same = (state.recording, &state.queue, &state.sync)
                    == (self.context.state.recording, &self.context.state.queue, &self.context.state.sync);
                self.context.state.sync = state.sync;
                self.context.state.recording = state.recording;
                self.context.state.queue = state.queue;
                if is_same {
                    return;
                }
            }
            Signal::Loaded(wanted, loaded) => {
                self.context.loader.take_in(wanted, loaded);
                if !is_shown {
                    self.context.loader.finish_frame();
                }
            }
            Signal::Tray(action) => {
                self.act_for_tray(event_loop, action).unwrap_or_else(|error| self.tell(format!("{error:#}")))
            }
            Signal::Accessibility(event) => {
                if let (Some(shown), ScreenReaderEvent::ActionRequested(request)) =
                    (&mut self.shown, event.window_event)
                {
                    let effect = shown.act_for_screen_reader(&request, &mut self.context, &mut self.fonts);
                    self.apply(event_loop, effect);
                }
            }
            Signal::Tell(message) => self.tell(message),
            Signal::Undelivered(message) if is_shown => self.tell(message),
            Signal::Undelivered(message) => self.undelivered = Some(message),
        }
        self.redraw();
    }

    fn take_hotkey(&mut self, event_loop: &ActiveEventLoop, Pressed { purpose, keyboard, token }: Pressed) {
        if purpose == Purpose::PasteNext {
            self.paste_next(event_loop, None);
        } else if let Err(error) = self.toggle(event_loop, token, keyboard) {
            self.tell(format!("The window cannot be opened: {error:#}"));
        }
    }

    fn answer(&mut self, event_loop: &ActiveEventLoop, request: Request, caller: Caller) {
        let mut failure = None;
        match request {
            Request::PasteNext => return self.paste_next(event_loop, Some(caller)),
            Request::Reload => self.reconfigure(),
            Request::Toggle(token) => failure = self.toggle(event_loop, token, None).err(),
            Request::Quit => {
                self.forget_due(None);
                event_loop.exit();
            }
        }
        let failure = failure.map(|error| format!("the window cannot be opened: {error:#}"));
        caller.answer(Reply {
            failure,
            problems: self.context.problems(),
            advice: self.context.hotkeys.advice.clone(),
            has_unsaved_text: self.has_unsaved_text(),
            ..Reply::default()
        });
    }

    fn has_unsaved_text(&self) -> bool {
        self.shown.as_ref().is_some_and(|shown| shown.popup.has_unsaved_text())
    }

    /// Where the window shows, the paste is for the application under it.
    fn paste_next(&mut self, event_loop: &ActiveEventLoop, caller: Option<Caller>) {
        let target = if self.has_unsaved_text() { None } else { self.hide_and_give_focus_back(event_loop) };
        let target = target.unwrap_or_else(|| Target::now(&self.folders));
        self.reconfigure();
        self.paster.ask(Job::Next { target, caller }, &self.context.settings.window);
    }

    fn act_for_tray(&mut self, event_loop: &ActiveEventLoop, action: TrayAction) -> Result<()> {
        let link = &mut self.context.chooser.link;
        match action {
            TrayAction::Refresh => {}
            TrayAction::Copy(id) => drop(link.call(call::Restore(id))?),
            TrayAction::Pause => link.call(call::Pause(None))?,
            TrayAction::Resume => link.call(call::Resume)?,
            TrayAction::StartQueue => drop(link.call(call::Queue(QueueChange::Start))?),
            TrayAction::EndQueue => drop(link.call(call::Queue(QueueChange::Clear))?),
            TrayAction::StartDaemon => self.apply(event_loop, Effect::StartDaemon),
            TrayAction::Open | TrayAction::Settings => {
                if self.shown.is_none() {
                    self.show(event_loop, None, None)?;
                }
                if let (Some(shown), TrayAction::Settings) = (&mut self.shown, action) {
                    shown.popup.open_settings(&mut self.context);
                }
            }
            TrayAction::Quit => event_loop.exit(),
        }
        self.watcher.ask();
        Ok(())
    }
}
