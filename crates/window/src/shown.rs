//! The window while it shows: its events go to the pages, and the pages to the screen.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use accesskit::{Action, ActionRequest};
use anyhow::Result;
use vello_cpu::kurbo::Point;
use winit::dpi::{LogicalPosition, LogicalSize};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{ModifiersState, PhysicalKey};

use crate::input::{Button, Click, Press, has_main};
use crate::pages::{Context, Effect, Popup};
use crate::paint::{Canvas, Control, Fonts, Palette};
use crate::surface::Surface;
use crate::system::Target;
use crate::{accessibility, views};

const DOUBLE_CLICK: Duration = Duration::from_millis(400);
const WHEEL_STEP: f64 = 92.0;

pub struct Shown {
    pub surface: Surface,
    pub target: Target,
    pub popup: Popup,
    /// While this is here, X11's keyboard waits for the window to get the focus.
    keyboard: Option<mpsc::Sender<()>>,
    has_had_focus: bool,
    /// Of the last frame.
    controls: Vec<Control<Click>>,
    modifiers: ModifiersState,
    /// While it is down. winit would take the key that closed the last window for one that still is.
    last_press: Option<PhysicalKey>,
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
            controls: Vec::new(),
            modifiers: ModifiersState::empty(),
            last_press: None,
            pointer: None,
            has_pointer_moved: false,
            dragged: None,
            last_click: None,
            choosing_key: None,
        }
    }

    pub fn redraw(&self) {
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
            WindowEvent::Occluded(false) => self.seek_focus(),
            WindowEvent::Focused(true) => {
                self.has_had_focus = true;
                self.keyboard = None;
            }
            WindowEvent::Focused(false) => {
                let is_left = self.has_had_focus && !self.target.is_focus_on(&self.surface.window);
                if is_left && !self.popup.has_unsaved_text() {
                    return Outcome::Abandoned;
                }
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                return Outcome::Effect(effect);
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                return Outcome::Effect(self.key(event, context, fonts));
            }
            WindowEvent::Ime(ime) => self.popup.compose(ime, context, fonts),
            WindowEvent::CursorMoved { position, .. } => {
                let at = Point::new(position.x / scale, position.y / scale);
                let before = self.pointer.filter(|_| self.has_pointer_moved);
                let before = before.and_then(|before| self.control_at(before));
                self.has_pointer_moved |= self.pointer.replace(at).is_some_and(|last| last != at);
                match self.dragged.clone() {
                    Some(click) => effect = self.popup.click(click, Button::Drag, at, context, fonts),
                    None if before == self.control_at(at) => return Outcome::Effect(effect),
                    None => {}
                }
            }
            WindowEvent::CursorLeft { .. } => self.pointer = None,
            WindowEvent::MouseInput { state: ElementState::Released, .. } => self.dragged = None,
            WindowEvent::MouseInput { button, .. } => effect = self.click(*button, context, fonts),
            WindowEvent::MouseWheel { delta, .. } => {
                let upwards = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => f64::from(*lines) * WHEEL_STEP,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / scale,
                };
                self.popup.wheel(-upwards, self.pointer.unwrap_or_default(), context);
            }
            WindowEvent::Resized(_)
            | WindowEvent::ScaleFactorChanged { .. }
            | WindowEvent::ThemeChanged(_) => {}
            _ => return Outcome::Effect(effect),
        }
        self.redraw();
        Outcome::Effect(effect)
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
        self.redraw();
        match self.popup.press(&Press::of(event, self.modifiers, was_down), context, fonts) {
            chosen @ Effect::Chosen { .. } => {
                self.choosing_key = Some((event.physical_key, chosen));
                Effect::None
            }
            effect => effect,
        }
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
        let is_composing = self.popup.field().is_some_and(|field| field.is_composing());
        !is_composing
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
        self.surface.fit_painter();
        let scale = self.surface.window.scale_factor();
        let mut canvas = Canvas::begin(&mut self.surface.painter, fonts, palette, scale);
        canvas.pointer = self.pointer.filter(|_| self.has_pointer_moved);
        views::draw(&mut canvas, &mut self.popup, context);
        let caret = canvas.caret;
        self.controls = canvas.finish();
        self.surface.present()?;
        if let Some(caret) = caret {
            let size = LogicalSize::new(caret.width(), caret.height());
            self.surface.window.set_ime_cursor_area(LogicalPosition::new(caret.x0, caret.y0), size);
        }
        self.surface.screen_reader.update_if_active(|| accessibility::tree(&self.controls, scale));
        Ok(())
    }
}
