//! What lies over a page: the menu, the question for a name, and a notice.

use accesskit::Role;
use cliplog_chooser::text::{block, one_line};
use cliplog_chooser::{Command, Highlighted, Menu, Notice};
use vello_cpu::kurbo::{Point, Rect};

use super::key_buttons::{KeyButton, buttons_from_right, key_cap, key_cap_width};
use super::parts::{Canvas, Cut, MARGIN, PADDING, RADIUS, row_background};
use crate::field::{Field, Look};
use crate::input::{Click, key_name_of};
use crate::paint::{Control, Style};
use crate::scroll::Scroll;

const MENU_WIDTH: f64 = 330.0;
const ITEM_HEIGHT: f64 = 28.0;
const NOTICE_WIDTH: f64 = 560.0;

fn card(canvas: &mut Canvas, area: Rect) {
    canvas.shadow(area);
    canvas.fill(area, 9.0, canvas.palette.raised);
    canvas.outline(area, 9.0, canvas.palette.edge);
}

/// A click beside the card closes it, and does nothing else.
fn modal_card(canvas: &mut Canvas, area: Rect, name: &str) {
    canvas.add_control(Control::new(canvas.bounds(), Role::GenericContainer, "").on_click(Click::Back));
    card(canvas, area);
    canvas.add_control(Control::new(area, Role::Dialog, name));
}

pub fn menu(canvas: &mut Canvas, body: Rect, menu: &Menu, scroll: &mut Scroll) {
    let mut room = body.inset(-MARGIN);
    // Half a row in sight says that there are more.
    let most = ((room.height() - 2.0 * MARGIN) / ITEM_HEIGHT - 0.5).floor() + 0.5;
    let height = (menu.items.len() as f64).min(most) * ITEM_HEIGHT + 2.0 * MARGIN;
    let area = room.cut_bottom(height).cut_right(MENU_WIDTH);
    modal_card(canvas, area, "Commands");
    let inside = area.inset(-MARGIN);
    let in_sight = scroll.arrange(inside, ITEM_HEIGHT, menu.items.len(), menu.selected);
    canvas.within(inside, |canvas| {
        for place in in_sight {
            let (command, label) = &menu.items[place];
            let item = scroll.area_of(place);
            let label = one_line(label);
            let key = key_name_of(command);
            row_background(canvas, item, place == menu.selected);
            let mut rest = item.inflate(-6.0, 0.0);
            let cap = rest.cut_right(key_cap_width(canvas, &key));
            key_cap(canvas, &key, cap);
            rest.cut_left(4.0);
            let colour =
                if *command == Command::Forget { canvas.palette.warning } else { canvas.palette.text };
            canvas.line(&label, rest, Style::PREVIEW, colour);
            let control = Control::new(item, Role::MenuItem, format!("{label}, {key}"));
            canvas.add_control(
                control.on_click(Click::Command(command.clone())).active(place == menu.selected),
            );
        }
    });
    scroll.draw_bar(canvas);
}

pub fn framed_field(canvas: &mut Canvas, area: Rect, field: &mut Field, name: &str, hint: &str) {
    canvas.fill(area, RADIUS, canvas.palette.window);
    canvas.outline(area, RADIUS, canvas.palette.accent);
    let hint = if field.text().is_empty() { hint } else { "" };
    field.draw(canvas, area.inflate(-10.0, -1.0), Look { name, hint, ..Look::default() });
}

pub fn naming(canvas: &mut Canvas, body: Rect, field: &mut Field) {
    const TITLE: &str = "Name the snippet";
    let area = Rect::from_center_size(Point::new(body.center().x, body.y0 + 150.0), (400.0, 138.0));
    canvas.fill(canvas.bounds(), 0.0, canvas.palette.window.with_alpha(0.6));
    modal_card(canvas, area, TITLE);
    let mut rest = area.inflate(-PADDING, -10.0);
    canvas.line(TITLE, rest.cut_top(34.0), Style::BODY.bold(), canvas.palette.text);
    framed_field(canvas, rest.cut_top(36.0), field, TITLE, "A name to search for");
    let buttons = vec![KeyButton::escape("Cancel"), KeyButton::enter("Save")];
    buttons_from_right(canvas, rest.cut_bottom(36.0).inflate(7.0, 0.0), buttons);
}

pub fn notice(canvas: &mut Canvas, body: Rect, notice: &Notice) {
    let text = Highlighted::from(block(&notice.text).as_str());
    let most = NOTICE_WIDTH.min(body.width() - 4.0 * PADDING);
    let width = (canvas.width_of(&text.text, Style::PREVIEW) + 1.0).min(most);
    let (height, _) = canvas.measure(&text, Rect::new(0.0, 0.0, width, 0.0), Style::PREVIEW);
    let middle = Point::new(body.center().x, body.y1 - 22.0 - height / 2.0);
    let inside = Rect::from_center_size(middle, (width, height));
    card(canvas, inside.inflate(14.0, 9.0));
    let colour = if notice.is_problem { canvas.palette.warning } else { canvas.palette.text };
    canvas.paragraph(&text, inside, Style::PREVIEW, colour);
    canvas.add_control(Control::new(inside, Role::Alert, text.text));
}
