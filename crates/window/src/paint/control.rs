//! What a frame lists beside its pixels.

use accesskit::Role;
use vello_cpu::kurbo::Rect;

/// Something on the canvas, for the mouse and for a screen reader.
pub struct Control<Click> {
    pub area: Rect,
    pub role: Role,
    pub name: String,
    pub value: Option<String>,
    pub click: Option<Click>,
    /// A row that is selected, a switch that is on, a field that has the keys.
    pub is_active: bool,
}

impl<Click> Control<Click> {
    pub fn new(area: Rect, role: Role, name: impl Into<String>) -> Self {
        Self { area, role, name: name.into(), value: None, click: None, is_active: false }
    }

    pub fn on_click(self, click: Click) -> Self {
        Self { click: Some(click), ..self }
    }

    pub fn active(self, is_active: bool) -> Self {
        Self { is_active, ..self }
    }
}
