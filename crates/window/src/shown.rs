//! The window while it shows: its events go to the pages, and the pages to the screen.

use std::collections::VecDeque;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use accesskit::{Action, ActionRequest};
use anyhow::Result;
use vello_cpu::kurbo::Point;
use winit::dpi::{LogicalPosition, LogicalSize};
use winit::event::{ElementState, Ime, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{ModifiersState, NamedKey, PhysicalKey};

use crate::input::{Button, Click, Press, has_main};
use crate::pages::{Context, Effect, Popup};
use crate::paint::{Canvas, Control, Fonts, Palette};
use crate::surface::Surface;
use crate::system::Target;
use crate::{accessibility, views};

const DOUBLE_CLICK: Duration = Duration::from_millis(400);
const COMMAND_WAIT: Duration = Duration::from_millis(500);
const WHEEL_STEP: f64 = 92.0;

pub struct Shown {
    pub surface: Surface,
    pub target: Target,
    pub popup: Popup,
    /// While this is here, X11's keyboard waits for the window to get the focus.
    keyboard: Option<mpsc::Sender<()>>,
    has_had_focus: bool,
    /// Since the last frame. The system also asks for frames in which nothing has.
    has_changed: bool,
    /// Of the last frame.
    controls: Vec<Control<Click>>,
    modifiers: ModifiersState,
    /// While it is down. winit would take the key that closed the last window for one that still is.
    last_press: Option<PhysicalKey>,
    waiting_keys: VecDeque<(PhysicalKey, Press)>,
    pointer: Option<Point>,
    /// A pointer that only happens to be where the window opens lights nothing up.
    has_pointer_moved: bool,
    dragged: Option<Click>,
    last_click: Option<(Click, Instant)>,
    /// The key that has made the choice. Were it still down when the window goes, it would repeat in the
    /// application, and a terminal would run what was pasted.
    choosing_key: Option<(PhysicalKey, Effect)>,
}

/// What an event leaves for the resident process to do.
pub enum Outcome {
    Effect(Effect),
    /// The user has gone to another application.
    Abandoned,
}

impl Shown {
    pub fn new(
        surface: Surface,
        target: Target,
        keyboard: Option<mpsc::Sender<()>>,
        fonts: &mut Fonts,
    ) -> Self {
        Self {
            surface,
            target,
            popup: Popup::new(fonts),
            keyboard,
            has_had_focus: false,
            has_changed: true,
            controls: Vec::new(),
            modifiers: ModifiersState::empty(),
            last_press: None,
            waiting_keys: VecDeque::new(),
            pointer: None,
            has_pointer_moved: false,
            dragged: None,
            last_click: None,
            choosing_key: None,
        }
    }

    pub fn note_change(&mut self) {
        self.has_changed = true;
    }

    pub fn redraw(&mut self) {
        self.note_change();
        self.surface.window.request_redraw();
    }

    /// A window can get the focus only once it is on the screen.
    pub fn seek_focus(&self) {
        if !self.has_had_focus {
            self.target.focus(&self.surface.window);
        }
    }

    pub fn take(&mut self, event: &WindowEvent, context: &mut Context, fonts: &mut Fonts) -> Outcome {
        let scale = self.surface.window.scale_factor();
        let mut effect = Effect::None;
        match event {
            WindowEvent::CloseRequested => return Outcome::Abandoned,
            WindowEvent::Focused(false) if self.is_left() => return Outcome::Abandoned,
            WindowEvent::Focused(true) => {
                self.has_had_focus = true;
                self.keyboard = None;
            }
            WindowEvent::Occluded(false) => self.seek_focus(),
            WindowEvent::Resized(_) => self.surface.window.request_redraw(),
            WindowEvent::ScaleFactorChanged { .. } | WindowEvent::ThemeChanged(_) => self.redraw(),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                effect = self.key(event, context, fonts)
            }
            WindowEvent::Ime(ime)
                if matches!(ime, Ime::Preedit(..) | Ime::Commit(_)) || self.is_composing() =>
            {
                self.popup.compose(ime, context, fonts);
                self.redraw();
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.move_pointer(Point::new(position.x / scale, position.y / scale), context, fonts);
            }
            WindowEvent::CursorLeft { .. } => {
                self.pointer = None;
                self.redraw();
            }
            WindowEvent::MouseInput { state: ElementState::Released, .. } => self.dragged = None,
            WindowEvent::MouseInput { button, .. } => {
                effect = self.click(*button, context, fonts);
                self.redraw();
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let upwards = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => f64::from(*lines) * WHEEL_STEP,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / scale,
                };
                self.popup.wheel(-upwards, self.pointer.unwrap_or_default(), context);
                self.redraw();
            }
            _ => {}
        }
        Outcome::Effect(effect)
    }

    fn is_left(&self) -> bool {
        self.has_had_focus && !self.popup.has_unsaved_text() && !self.target.is_focus_on(&self.surface.window)
    }

    fn is_composing(&mut self) -> bool {
        self.popup.field().is_some_and(|field| field.is_composing())
    }

    fn move_pointer(&mut self, to: Point, context: &mut Context, fonts: &mut Fonts) {
        let before = self.hovered();
        self.has_pointer_moved |= self.pointer.replace(to).is_some_and(|from| from != to);
        if let Some(click) = self.dragged.clone() {
            self.popup.click(click, Button::Drag, to, context, fonts);
        }
        if self.dragged.is_some() || self.hovered() != before {
            self.redraw();
        }
    }

    fn hovered(&self) -> Option<usize> {
        self.control_at(self.pointer.filter(|_| self.has_pointer_moved)?)
    }

    fn key(&mut self, event: &KeyEvent, context: &mut Context, fonts: &mut Fonts) -> Effect {
        let is_press = event.state.is_pressed();
        let was_down = self.last_press.take_if(|key| *key == event.physical_key).is_some();
        if is_press {
            self.last_press = Some(event.physical_key);
        }
        if let Some((key, _)) = &self.choosing_key {
            // Another key ends the repeating of the first as well.
            let is_over = (event.physical_key == *key) != is_press;
            return self.choosing_key.take_if(|_| is_over).map_or(Effect::None, |(_, chosen)| chosen);
        }
        if !is_press {
            return Effect::None;
        }
        let press = Press::of(event, self.modifiers, was_down);
        if press.named == Some(NamedKey::Escape) {
            self.waiting_keys.clear();
        }
        if !press.is_repeat || self.waiting_keys.is_empty() {
            self.waiting_keys.push_back((event.physical_key, press));
        }
        self.redraw();
        self.take_waiting_keys(context, fonts)
    }

    pub fn has_waiting_keys(&self) -> bool {
        !self.waiting_keys.is_empty()
    }

    /// A command is meant for the rows of all that was typed before it. While those are slow to come, it
    /// waits here with the keys after it, so that Escape still works.
    pub fn take_waiting_keys(&mut self, context: &mut Context, fonts: &mut Fonts) -> Effect {
        while let Some((key, press)) = self.waiting_keys.pop_front() {
            let needs_rows = self.popup.pages.is_empty() && press.needs_rows();
            let chooser = &mut context.chooser;
            let wait = if self.waiting_keys.is_empty() { COMMAND_WAIT } else { Duration::ZERO };
            if needs_rows && chooser.is_searching() && !chooser.receive(wait) {
                chooser.tell("Still searching. Esc gives up.");
                self.waiting_keys.push_front((key, press));
                break;
            }
            match self.popup.press(&press, context, fonts) {
                Effect::None => {}
                chosen @ Effect::Chosen { .. } if self.last_press == Some(key) => {
                    self.choosing_key = Some((key, chosen));
                    self.waiting_keys.clear();
                }
                Effect::AskState if !self.waiting_keys.is_empty() => {}
                effect => return effect,
            }
        }
        Effect::None
    }

    /// The topmost.
    fn control_at(&self, point: Point) -> Option<usize> {
        self.controls.iter().rposition(|control| control.area.contains(point))
    }

    fn click(&mut self, button: MouseButton, context: &mut Context, fonts: &mut Fonts) -> Effect {
        let Some(at) = self.pointer else { return Effect::None };
        let Some(click) = self.control_at(at).and_then(|place| self.controls[place].click.clone()) else {
            return Effect::None;
        };
        let before = self.last_click.replace((click.clone(), Instant::now()));
        let is_double = before.is_some_and(|(before, time)| before == click && time.elapsed() < DOUBLE_CLICK);
        let button = match button {
            MouseButton::Right if matches!(click, Click::Row(_) | Click::Back) => Button::Secondary,
            MouseButton::Left if has_main(self.modifiers) => Button::Marking,
            MouseButton::Left if is_double => Button::Double,
            MouseButton::Left => Button::Single,
            _ => return Effect::None,
        };
        self.dragged = matches!(click, Click::Field | Click::Scrollbar).then(|| click.clone());
        self.popup.click(click, button, at, context, fonts)
    }

    /// A click on X11's bare desktop takes no focus away. One on an input method's list belongs to the window.
    pub fn is_click_elsewhere(&mut self) -> bool {
        !self.is_composing()
            && !self.popup.has_unsaved_text()
            && self.target.is_pointer_outside(&self.surface.window)
    }

    pub fn act_for_screen_reader(
        &mut self,
        request: &ActionRequest,
        context: &mut Context,
        fonts: &mut Fonts,
    ) -> Effect {
        let control =
            self.controls.iter().find(|control| accessibility::id_of(control) == request.target_node);
        let Some((click, at)) =
            control.and_then(|control| Some((control.click.clone()?, control.area.center())))
        else {
            return Effect::None;
        };
        let is_entry = matches!(click, Click::Row(_)) && self.popup.pages.is_empty();
        let button = match request.action {
            Action::Click if is_entry => Button::Double,
            Action::Click => Button::Single,
            Action::Focus if is_entry => Button::Single,
            _ => return Effect::None,
        };
        self.popup.click(click, button, at, context, fonts)
    }

    pub fn draw(
        &mut self,
        context: &mut Context,
        fonts: &mut Fonts,
        palette: &'static Palette,
    ) -> Result<()> {
        if !std::mem::take(&mut self.has_changed) && self.surface.present_again() {
            return Ok(());
        }
        self.surface.fit_painter();
        let scale = self.surface.window.scale_factor();
        let mut canvas = Canvas::begin(&mut self.surface.painter, fonts, palette, scale);
        canvas.pointer = self.pointer.filter(|_| self.has_pointer_moved);
        views::draw(&mut canvas, &mut self.popup, context);
        let caret = canvas.caret;
        self.controls = canvas.finish();
        self.surface.present(fonts)?;
        if let Some(caret) = caret {
            // X11 takes only the corner, and would put the candidates over the text.
            let size = LogicalSize::new(caret.width(), 1.0);
            self.surface.window.set_ime_cursor_area(LogicalPosition::new(caret.x0, caret.y1), size);
        }
        self.surface.screen_reader.update_if_active(|| accessibility::tree(&self.controls, scale));
        Ok(())
    }
}
