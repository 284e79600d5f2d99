//! One whole frame of the window.

use vello_cpu::kurbo::Size;

use super::parts::{Bands, Canvas, Cut, FOOTER_HEIGHT, HEADER_HEIGHT, MARGIN, ROW_HEIGHT};
use super::{devices, editor, list, overlays, reads, settings};
use crate::pages::{Context, Page, Popup};

/// It has a row for each number key.
pub const SIZE: Size = Size::new(820.0, HEADER_HEIGHT + 9.0 * ROW_HEIGHT + 2.0 * MARGIN + FOOTER_HEIGHT);

pub fn draw(canvas: &mut Canvas, popup: &mut Popup, context: &mut Context) {
    let whole = canvas.bounds();
    let palette = canvas.palette;
    let mut body = whole;
    let mut header = body.cut_top(HEADER_HEIGHT);
    let mut footer = body.cut_bottom(FOOTER_HEIGHT);
    canvas.fill(whole, 0.0, palette.window);
    canvas.fill(footer, 0.0, palette.panel);
    canvas.fill(header.cut_bottom(1.0), 0.0, palette.line);
    canvas.fill(footer.cut_top(1.0), 0.0, palette.line);
    let bands = Bands { header, body, footer };
    match popup.pages.last_mut() {
        None => list::draw(canvas, &bands, &mut popup.list, context),
        Some(Page::Editor(page)) => editor::draw(canvas, &bands, page),
        Some(Page::Settings(page)) => settings::draw(canvas, &bands, page, context),
        Some(Page::Devices(page)) => devices::draw(canvas, &bands, page, &context.state.sync),
        Some(Page::Reads(page)) => reads::draw(canvas, &bands, page, &mut context.loader),
    }
    if let Some(notice) = &context.chooser.notice {
        overlays::notice(canvas, body, notice);
    }
    canvas.outline(whole, 0.0, palette.edge);
    context.loader.finish_frame();
}
