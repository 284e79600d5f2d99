//! The system's window and its pixels. One is made for each opening, since Wayland can hide none.

use std::num::NonZeroU32;
use std::rc::Rc;

use anyhow::{Context as _, Result, anyhow};
use vello_cpu::kurbo::{Point, Rect, Size};
use winit::dpi::{LogicalPosition, LogicalSize, PhysicalPosition, PhysicalSize, Position};
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
use winit::window::{Window, WindowLevel};

use crate::paint::{Fonts, Painter};
use crate::signal::Signals;
use crate::system::{self, Target};
use crate::{APP_ID, views};

/// Of a small screen, it takes at most this much each way.
const MOST_OF_SCREEN: f64 = 0.94;
/// Of the room that is left, this much is above it.
const SHARE_ABOVE: f64 = 0.35;

pub struct Surface {
    pub screen_reader: accesskit_winit::Adapter,
    pixels: softbuffer::Surface<Rc<Window>, Rc<Window>>,
    pub painter: Painter,
    pub window: Rc<Window>,
}

/// In the system's own measure: points on macOS, and pixels elsewhere.
fn area_of(monitor: &MonitorHandle) -> Rect {
    let PhysicalPosition { x, y } = monitor.position();
    let PhysicalSize { width, height } = monitor.size();
    let pixels = Rect::from_origin_size((f64::from(x), f64::from(y)), (f64::from(width), f64::from(height)));
    if cfg!(target_os = "macos") { pixels.scale_from_origin(1.0 / monitor.scale_factor()) } else { pixels }
}

/// Its size in points, and its place where the system lets it choose one.
fn placement(event_loop: &ActiveEventLoop, target: &Target) -> (Size, Option<Position>) {
    let point = target.point_in_use().map(|(x, y)| Point::new(x.into(), y.into()));
    let in_use =
        event_loop.available_monitors().find(|monitor| point.is_some_and(|at| area_of(monitor).contains(at)));
    let monitor =
        in_use.or_else(|| event_loop.primary_monitor()).or_else(|| event_loop.available_monitors().next());
    let Some(monitor) = monitor.filter(|monitor| !area_of(monitor).is_zero_area()) else {
        return (views::SIZE, None);
    };
    let screen = area_of(&monitor);
    let per_point = if cfg!(target_os = "macos") { 1.0 } else { monitor.scale_factor() };
    let size = views::SIZE.min(screen.size() / per_point * MOST_OF_SCREEN).round();
    let spare = screen.size() - size * per_point;
    let x = screen.x0 + spare.width / 2.0;
    let y = screen.y0 + spare.height * SHARE_ABOVE;
    let place = if cfg!(target_os = "macos") {
        LogicalPosition::new(x, y).into()
    } else {
        PhysicalPosition::new(x, y).into()
    };
    (size, Some(place))
}

impl Surface {
    pub fn open(
        event_loop: &ActiveEventLoop,
        target: &Target,
        token: Option<String>,
        signals: &Signals,
    ) -> Result<Self> {
        let (size, place) = placement(event_loop, target);
        let size = LogicalSize::new(size.width, size.height);
        let mut attributes = Window::default_attributes()
            .with_title(APP_ID)
            .with_inner_size(size)
            .with_resizable(false)
            .with_decorations(false)
            .with_window_level(WindowLevel::AlwaysOnTop)
            .with_visible(false);
        attributes.position = place;
        let window = Rc::new(event_loop.create_window(system::attributes(attributes, token))?);
        let screen_reader =
            accesskit_winit::Adapter::with_event_loop_proxy(event_loop, &window, signals.0.clone());
        let display = softbuffer::Context::new(window.clone()).map_err(|error| anyhow!("{error}"))?;
        let pixels =
            softbuffer::Surface::new(&display, window.clone()).map_err(|error| anyhow!("{error}"))?;
        #[cfg(target_os = "macos")]
        system::show_on_every_space(&window);
        window.set_ime_allowed(true);
        window.set_visible(true);
        window.request_redraw();
        Ok(Self { screen_reader, pixels, painter: Painter::new(1, 1), window })
    }

    /// Comes before each frame.
    pub fn fit_painter(&mut self) {
        let PhysicalSize { width, height } = self.window.inner_size();
        let side = |length: u32| length.clamp(1, u16::MAX.into()) as u16;
        if self.painter.size() != (side(width), side(height)) {
            self.painter = Painter::new(side(width), side(height));
        }
    }

    /// Shows the last frame again, where the system has kept its pixels. Says whether it could.
    pub fn present_again(&mut self) -> bool {
        let PhysicalSize { width, height } = self.window.inner_size();
        let (painted_width, painted_height) = self.painter.size();
        let is_same_size = (width, height) == (painted_width.into(), painted_height.into());
        if !is_same_size {
            return false;
        }
        let Ok(buffer) = self.pixels.buffer_mut() else { return false };
        let holds_last_frame = buffer.age() == 1;
        holds_last_frame && buffer.present().is_ok()
    }

    pub fn present(&mut self, fonts: &mut Fonts) -> Result<()> {
        let failed = |error: softbuffer::SoftBufferError| anyhow!("{error}");
        let side = |length: u16| NonZeroU32::new(length.into()).context("the window has no size");
        let (width, height) = self.painter.size();
        self.pixels.resize(side(width)?, side(height)?).map_err(failed)?;
        let mut buffer = self.pixels.buffer_mut().map_err(failed)?;
        self.painter.render(bytemuck::cast_slice_mut(&mut buffer), fonts);
        // From the bytes of red, green, blue and alpha to the number 0x00RRGGBB.
        for pixel in buffer.iter_mut() {
            *pixel = u32::from_be(*pixel) >> 8;
        }
        self.window.pre_present_notify();
        buffer.present().map_err(failed)
    }
}
