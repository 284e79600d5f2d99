//! The whole of the selected entry, beside the rows.

use accesskit::Role;
use cliplog_chooser::text::{one_line, plural};
use cliplog_chooser::{Chooser, Command, shows_picture};
use cliplog_formats::Kind;
use cliplog_protocol::Pattern;
use cliplog_protocol::model::Summary;
use vello_cpu::kurbo::{Rect, Size};

use super::key_buttons::KeyButton;
use super::parts::{Canvas, Cut, PADDING, RADIUS, facts_line};
use super::rows::{swatch_of, thumbnail_of};
use crate::loading::{Loader, PREVIEW_LIMIT};
use crate::pages::Preview;
use crate::paint::{Control, Style};
use crate::scroll::draw_thumb;
use crate::signal::{Loaded, Wanted};

/// How many characters a screen reader gets.
const SPOKEN_LIMIT: usize = 1000;

pub fn draw(canvas: &mut Canvas, area: Rect, preview: &mut Preview, chooser: &Chooser, loader: &mut Loader) {
    let palette = canvas.palette;
    canvas.fill(area, 0.0, palette.panel);
    canvas.fill(Rect { x1: area.x0 + 1.0, ..area }, 0.0, palette.line);
    let Some(entry) = chooser.rows.selected() else { return };
    let is_revealed = chooser.is_revealed();
    let whole = entry.truncated.then(|| loader.get(text_of(entry, is_revealed))).flatten();
    let shown = if let Some(Loaded::Text(whole)) = &whole { whole } else { entry };

    let mut rest = area.inflate(-PADDING, -10.0);
    draw_facts(canvas, &mut rest, entry, whole.is_some() && shown.truncated);
    let is_covered = entry.kind == Kind::Image && !shows_picture(entry, is_revealed);
    if entry.masked || is_covered {
        let label = if is_covered { "Show the image" } else { "Reveal credentials" };
        let button = KeyButton::command(label, Command::Reveal);
        let mut line = rest.cut_bottom(30.0).inflate(7.0, 0.0);
        let place = line.cut_left(button.width(canvas));
        button.draw(canvas, place);
    }
    rest.cut_top(4.0);
    rest.cut_bottom(6.0);
    if shows_picture(entry, is_revealed) {
        return draw_picture(canvas, rest, entry, loader);
    }
    if let Some(colour) = swatch_of(entry) {
        let swatch = rest.cut_top(140.0);
        canvas.fill(swatch, RADIUS, colour);
        canvas.outline(swatch, RADIUS, palette.tile);
        rest.cut_top(10.0);
    }
    preview.show(shown, chooser.query().text(), &chooser.rows.pattern);
    draw_text(canvas, rest, preview, &chooser.rows.pattern);
    let spoken = entry.text.chars().take(SPOKEN_LIMIT).collect();
    canvas.add_control(Control { value: Some(spoken), ..Control::new(rest, Role::Document, "Preview") });
}

/// From the start, unless the match is too far in.
fn text_of(entry: &Summary, is_revealed: bool) -> Wanted {
    let offset = entry.text_offset.filter(|&offset| offset > PREVIEW_LIMIT / 2);
    let offset = offset.map_or(0, |offset| offset - PREVIEW_LIMIT / 2);
    Wanted::Text { id: entry.id, length: entry.length, offset, is_revealed }
}

fn draw_facts(canvas: &mut Canvas, area: &mut Rect, entry: &Summary, is_part: bool) {
    let palette = canvas.palette;
    let time = entry.copied_at.to_zoned_datetime(jiff::tz::TimeZone::system());
    let mut when = vec![time.strftime("%Y-%m-%d %H:%M").to_string()];
    when.extend(entry.app.as_deref().map(one_line));
    when.extend(entry.device.as_deref().map(|device| format!("on {}", one_line(device))));
    let kind = match entry.kind {
        Kind::Text => "Text",
        Kind::Url => "Link",
        Kind::Rich => "Rich text",
        Kind::Image => "Image",
        Kind::Files => "Files",
    };
    let mut what = vec![kind.to_owned()];
    if entry.kind != Kind::Image {
        what.push(plural(with_commas(entry.length), "character", "characters"));
    }
    if is_part {
        what.push("shown in part".to_owned());
    }
    for facts in [when, what] {
        canvas.line(&facts_line(&facts), area.cut_bottom(18.0), Style::SMALL, palette.faint);
    }
    if entry.hidden {
        canvas.line("Hidden from assistants", area.cut_bottom(18.0), Style::SMALL, palette.warning);
    }
    area.cut_bottom(7.0);
    canvas.fill(area.cut_bottom(1.0), 0.0, palette.line);
}

fn with_commas(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", with_commas(number / 1000), number % 1000)
    }
}

/// The thumbnail stands in until the larger picture has come.
fn draw_picture(canvas: &mut Canvas, area: Rect, entry: &Summary, loader: &mut Loader) {
    let room = area.size() * canvas.scale;
    let large =
        loader.get(Wanted::Picture { id: entry.id, width: room.width as u32, height: room.height as u32 });
    let Some(Loaded::Picture { pixels, full_size }) = large.or_else(|| loader.get(thumbnail_of(entry)))
    else {
        return;
    };
    let size = Size::new(full_size.0.into(), full_size.1.into());
    let zoom = (area.width() / size.width).min(area.height() / size.height).min(1.0);
    let place = Rect::from_center_size(area.center(), (size * zoom).max(Size::new(2.0, 2.0)));
    canvas.picture(&pixels, place, 0.0);
    canvas.outline(place, 0.0, canvas.palette.tile);
    canvas.add_control(Control::new(
        place,
        Role::Image,
        format!("Image, {} by {}", full_size.0, full_size.1),
    ));
}

fn draw_text(canvas: &mut Canvas, area: Rect, preview: &mut Preview, pattern: &Pattern) {
    let count = preview.pieces.len();
    if count == 0 {
        return;
    }
    let style = if preview.is_code { Style::CODE } else { Style::PREVIEW };
    let mut measure =
        |preview: &Preview, number| canvas.measure(&preview.piece(number, pattern), area, style);
    if std::mem::take(&mut preview.seeks_match) {
        let (_, match_top) = measure(preview, preview.top);
        preview.shift = match_top - 3.0 * style.line_height();
    }
    settle(preview, area.height(), |preview, number| measure(preview, number).0);

    let mut rest = Rect { y0: area.y0 - preview.shift, ..area };
    let mut next = preview.top;
    canvas.within(area.inflate(2.0, 0.0), |canvas| {
        while next < count && rest.y0 < area.y1 {
            rest.y0 += canvas.paragraph(&preview.piece(next, pattern), rest, style, canvas.palette.text);
            next += 1;
        }
    });
    // The pieces out of sight are taken to be as high as those in sight.
    let drawn = rest.y0 - (area.y0 - preview.shift);
    let piece_height = drawn / (next - preview.top).max(1) as f64;
    let whole = piece_height * count as f64;
    if whole > area.height() + 1.0 {
        let above = piece_height * preview.top as f64 + preview.shift;
        let track = Rect::new(area.x1 + 4.0, area.y0, area.x1 + PADDING - 2.0, area.y1);
        draw_thumb(canvas, track, area.height() / whole, (above / (whole - area.height())).min(1.0));
    }
}

/// Makes `top` the first piece in sight, with no room wasted below the last.
fn settle(preview: &mut Preview, room: f64, mut height_of: impl FnMut(&Preview, usize) -> f64) {
    let count = preview.pieces.len();
    while preview.top + 1 < count && preview.shift >= height_of(preview, preview.top) {
        preview.shift -= height_of(preview, preview.top);
        preview.top += 1;
    }
    let mut filled = -preview.shift;
    for number in preview.top..count {
        filled += height_of(preview, number);
        if filled >= room {
            break;
        }
    }
    preview.shift -= (room - filled).max(0.0);
    while preview.shift < 0.0 && preview.top > 0 {
        preview.top -= 1;
        preview.shift += height_of(preview, preview.top);
    }
    preview.shift = preview.shift.max(0.0);
}
