//! The search field and the tabs.

use accesskit::Role;
use cliplog_chooser::{Command, Tab};
use cliplog_protocol::model::Mode;
use vello_cpu::kurbo::Rect;

use super::parts::{Canvas, Cut, icon_button, with_height};
use crate::field::Look;
use crate::input::Click;
use crate::pages::{Context, List};
use crate::paint::{Control, Icon, Style};

pub fn draw(canvas: &mut Canvas, mut area: Rect, list: &mut List, context: &Context) {
    let chooser = &context.chooser;
    let palette = canvas.palette;
    canvas.icon(Icon::Search, area.cut_left(48.0).center() + (4.0, 0.0), 18.0, palette.faint);
    icon_button(
        canvas,
        area.cut_right(46.0).center(),
        Icon::Settings,
        "Settings",
        Click::Command(Command::Settings),
    );
    let queue = match context.state.queue.ids.len() {
        0 => "Queue".to_owned(),
        count => format!("Queue {count}"),
    };
    for (tab, label) in [(Tab::Queue, queue.as_str()), (Tab::Snippets, "Snippets"), (Tab::History, "History")]
    {
        let is_current = tab == chooser.tab();
        let is_collecting = tab == Tab::Queue && context.state.queue.is_collecting;
        let button = with_height(area.cut_right(canvas.width_of(label, Style::PREVIEW) + 20.0), 28.0);
        if is_current || canvas.is_hovered(button) {
            canvas.fill(button, 6.0, if is_current { palette.tile } else { palette.hover });
        }
        let colour = match (is_collecting, is_current) {
            (true, _) => palette.accent,
            (false, true) => palette.text,
            (false, false) => palette.faint,
        };
        canvas.centred_line(label, button, Style::PREVIEW, colour);
        canvas
            .add_control(Control::new(button, Role::Tab, label).on_click(Click::Tab(tab)).active(is_current));
    }
    area.cut_right(8.0);

    let name = match (chooser.mode(), chooser.tab()) {
        (Mode::Meaning, _) => "Describe what you copied",
        (Mode::Words, _) => "Search by words",
        (Mode::Regex, _) => "Search by regular expression",
        (Mode::Substring, Tab::History) => "Search what you copied",
        (Mode::Substring, Tab::Snippets) => "Search the snippets",
        (Mode::Substring, Tab::Queue) => "Search the queue",
    };
    let typed = chooser.typed();
    let completion = chooser.completions().first().and_then(|offer| offer.query.strip_prefix(typed));
    let hint = if typed.is_empty() { name } else { completion.unwrap_or_default() };
    let look = Look { name, hint, tinted: &chooser.query().filters, is_idle: list.naming.is_some() };
    list.search.draw(canvas, area, look);
}
