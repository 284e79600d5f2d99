//! The window while it shows: its events go to the pages, and the pages to the screen.

mod keyboard;

use std::sync::mpsc;
use std::time::{Duration, Instant};

use accesskit::{Action, ActionRequest};
use anyhow::Result;
use vello_cpu::kurbo::Point;
use winit::dpi::{LogicalPosition, LogicalSize};
use winit::event::{ElementState, Ime, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::ModifiersState;

use self::keyboard::{KeyOutcome, Keyboard};
use crate::input::{Click, Gesture, has_main_modifier};
use crate::pages::{Context, Effect, Popup};
use crate::paint::{Canvas, Control, Fonts, Palette};
use crate::surface::Surface;
use crate::system::Target;
use crate::{accessibility, views};

const DOUBLE_CLICK: Duration = Duration::from_millis(400);
const WHEEL_STEP: f64 = 92.0;

/// All that lasts only from one opening of the window to its closing.
pub struct Shown {
    pub surface: Surface,
    pub target: Target,
    pub popup: Popup,
    /// While this is here, X11's keyboard waits for the window to get the focus.
    keyboard_freeze: Option<mpsc::Sender<()>>,
    has_had_focus: bool,
    /// Since the last frame. The system also asks for frames in which nothing has.
    has_changed: bool,
    /// Of the last frame.
    controls: Vec<Control<Click>>,
    modifiers: ModifiersState,
    keyboard: Keyboard,
    pointer: Option<Point>,
    /// A pointer that only happens to be where the window opens lights nothing up.
    has_pointer_moved: bool,
    dragged: Option<Click>,
    last_click: Option<(Click, Instant)>,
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
        keyboard_freeze: Option<mpsc::Sender<()>>,
        fonts: &mut Fonts,
    ) -> Self {
        Self {
            surface,
            target,
            popup: Popup::new(fonts),
            keyboard_freeze,
            has_had_focus: false,
            has_changed: true,
            controls: Vec::new(),
            modifiers: ModifiersState::empty(),
            keyboard: Keyboard::default(),
            pointer: None,
            has_pointer_moved: false,
            dragged: None,
            last_click: None,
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
            WindowEvent::Focused(false) if self.should_close_on_focus_loss() => return Outcome::Abandoned,
            WindowEvent::Focused(true) => {
                self.has_had_focus = true;
                self.keyboard_freeze = None;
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

    fn should_close_on_focus_loss(&self) -> bool {
        self.has_had_focus && !self.popup.has_unsaved_text() && !self.target.is_focus_on(&self.surface.window)
    }

    fn is_composing(&mut self) -> bool {
        self.popup.field().is_some_and(|field| field.is_composing())
    }

    fn move_pointer(&mut self, to: Point, context: &mut Context, fonts: &mut Fonts) {
        let before = self.hovered();
        if self.pointer.is_some_and(|from| from != to) {
            self.has_pointer_moved = true;
        }
        self.pointer = Some(to);
        if let Some(click) = self.dragged.clone() {
            self.popup.click(click, Gesture::Drag, to, context, fonts);
        }
        if self.dragged.is_some() || self.hovered() != before {
            self.redraw();
        }
    }

    fn hovered(&self) -> Option<usize> {
        self.control_at(self.pointer.filter(|_| self.has_pointer_moved)?)
    }

    fn key(&mut self, event: &KeyEvent, context: &mut Context, fonts: &mut Fonts) -> Effect {
        match self.keyboard.take(event, self.modifiers) {
            KeyOutcome::Ignored => Effect::None,
            KeyOutcome::EndsChoice(chosen) => chosen,
            KeyOutcome::Pressed => {
                self.redraw();
                self.take_waiting_keys(context, fonts)
            }
        }
    }

    pub fn has_waiting_keys(&self) -> bool {
        self.keyboard.has_waiting_keys()
    }

    pub fn take_waiting_keys(&mut self, context: &mut Context, fonts: &mut Fonts) -> Effect {
        self.keyboard.take_waiting_keys(&mut self.popup, context, fonts)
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
        let gesture = match button {
            MouseButton::Right if matches!(click, Click::Row(_) | Click::Back) => Gesture::Secondary,
            MouseButton::Left if has_main_modifier(self.modifiers) => Gesture::Marking,
            MouseButton::Left if is_double => Gesture::Double,
            MouseButton::Left => Gesture::Single,
            _ => return Effect::None,
        };
        self.dragged = matches!(click, Click::Field | Click::Scrollbar).then(|| click.clone());
        self.popup.click(click, gesture, at, context, fonts)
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
        let is_target = |control: &&Control<Click>| accessibility::id_of(control) == request.target_node;
        let Some(control) = self.controls.iter().find(is_target) else { return Effect::None };
        let Some(click) = control.click.clone() else { return Effect::None };
        let at = control.area.center();
        let is_entry = matches!(click, Click::Row(_)) && self.popup.pages.is_empty();
        let gesture = match request.action {
            Action::Click if is_entry => Gesture::Double,
            Action::Click => Gesture::Single,
            Action::Focus if is_entry => Gesture::Single,
            _ => return Effect::None,
        };
        self.popup.click(click, gesture, at, context, fonts)
    }

    pub fn draw(
        &mut self,
        context: &mut Context,
        fonts: &mut Fonts,
        palette: &'static Palette,
    ) -> Result<()> {
        let has_changed = std::mem::take(&mut self.has_changed);
        if !has_changed && self.surface.present_again() {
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
