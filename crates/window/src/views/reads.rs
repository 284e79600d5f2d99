//! The page of what assistants have read.

use accesskit::Role;
use cliplog_chooser::text::{one_line, plural};
use cliplog_protocol::Pattern;
use cliplog_protocol::model::Happening;
use vello_cpu::kurbo::Rect;

use super::key_buttons::{KeyButton, page_footer};
use super::parts::{
    Bands, Canvas, Cut, MARGIN, ROW_HEIGHT, SEPARATOR, ago, placeholder, row_background, title,
};
use super::rows::{self, Row};
use crate::input::Click;
use crate::loading::Loader;
use crate::pages::Reads;
use crate::paint::{Control, Icon, Style};

pub fn draw(canvas: &mut Canvas, bands: &Bands, page: &mut Reads, loader: &mut Loader) {
    let palette = canvas.palette;
    title(canvas, bands.header, "What assistants have read");
    page_footer(canvas, bands.footer, "Entries are shown as they are now.", vec![KeyButton::escape("Back")]);
    let Some(selected) = page.reads.get(page.selected) else {
        let line = "Each search and each read by an assistant is listed here.".to_owned();
        placeholder(canvas, bands.body, Icon::Hidden, "No assistant has read anything", &[line]);
        return;
    };
    let mut panel = bands.body;
    let area = panel.cut_left((panel.width() * 0.45).round()).inset(-MARGIN);
    let in_sight = page.scroll.arrange(area, ROW_HEIGHT, page.reads.len(), page.selected);
    canvas.within(area, |canvas| {
        for place in in_sight {
            draw_read(canvas, page.scroll.area_of(place), &page.reads[place], place, place == page.selected);
        }
    });
    page.scroll.draw_bar(canvas);

    canvas.fill(panel, 0.0, palette.panel);
    canvas.fill(panel.cut_left(1.0), 0.0, palette.line);
    let area = panel.inset(-MARGIN);
    if page.entries.is_empty() {
        let line = if selected.entry_ids.is_empty() {
            "It was given no entry."
        } else {
            "Its entries are forgotten."
        };
        canvas.centred_line(line, area, Style::PREVIEW, palette.faint);
    }
    let in_sight = page.entry_scroll.arrange(area, ROW_HEIGHT, page.entries.len(), 0);
    canvas.within(area, |canvas| {
        for place in in_sight {
            let row = Row {
                entry: &page.entries[place],
                pattern: &Pattern::ANY,
                is_revealed: false,
                is_selected: false,
                mark: None,
                key: None,
                click: None,
            };
            rows::draw(canvas, page.entry_scroll.area_of(place), row, loader);
        }
    });
    page.entry_scroll.draw_bar(canvas);
}

fn draw_read(canvas: &mut Canvas, area: Rect, read: &Happening, place: usize, is_selected: bool) {
    row_background(canvas, area, is_selected);
    let client = one_line(read.client.as_deref().unwrap_or_default());
    let what = one_line(read.detail.as_deref().unwrap_or_default());
    let line = format!("{client} read {what}");
    let mut facts = vec![ago(read.at)];
    if !read.entry_ids.is_empty() {
        facts.push(plural(read.entry_ids.len(), "entry", "entries"));
    }
    let mut rest = area.inflate(-10.0, -4.0);
    canvas.line(&line, rest.cut_top(20.0), Style::BODY, canvas.palette.text);
    canvas.line(&facts.join(SEPARATOR), rest, Style::SMALL, canvas.palette.faint);
    let control = Control::new(area, Role::ListBoxOption, format!("{line}, {}", facts.join(", ")));
    canvas.add_control(control.on_click(Click::Row(place)).active(is_selected));
}
