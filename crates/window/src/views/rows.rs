//! An entry as a row.

use accesskit::Role;
use cliplog_chooser::text::{one_line, site_of};
use cliplog_chooser::{Highlighted, colour_of, shows_picture};
use cliplog_formats::Kind;
use cliplog_protocol::Pattern;
use cliplog_protocol::model::{Picture, Summary};
use vello_cpu::kurbo::Rect;

use super::parts::{Canvas, Cut, ago, facts_line};
use crate::input::Click;
use crate::loading::Loader;
use crate::paint::{Colour, Control, Icon, Style};
use crate::signal::{Loaded, Wanted};

const TILE: (f64, f64) = (40.0, 32.0);
const TILE_RADIUS: f64 = 6.0;
/// In characters: the most before a match, and in the whole row.
const LEAD: usize = 22;
const LENGTH: usize = 120;

pub struct Row<'r> {
    pub entry: &'r Summary,
    pub pattern: &'r Pattern,
    pub is_revealed: bool,
    pub is_selected: bool,
    /// Its place among the marked ones, from 0.
    pub mark: Option<usize>,
    /// The key that picks it.
    pub key: Option<String>,
    pub click: Option<Click>,
}

pub fn swatch_of(entry: &Summary) -> Option<Colour> {
    colour_of(&entry.text).map(|[red, green, blue, alpha]| Colour::from_rgba8(red, green, blue, alpha))
}

pub fn thumbnail_of(entry: &Summary) -> Wanted {
    let (width, height) = Picture::THUMBNAIL;
    Wanted::Picture { id: entry.id, width, height }
}

pub fn draw(canvas: &mut Canvas, area: Rect, row: Row, loader: &mut Loader) {
    let Row { entry, pattern, .. } = row;
    let palette = canvas.palette;
    let mut rest = area.inflate(-8.0, 0.0);
    let thumbnail = shows_picture(entry, row.is_revealed).then(|| loader.get(thumbnail_of(entry))).flatten();
    draw_tile(canvas, Rect::from_center_size(rest.cut_left(TILE.0).center(), TILE), &row, thumbnail.as_ref());
    rest.cut_left(10.0);
    rest.cut_top(4.0);
    let mut upper = rest.cut_top(20.0);
    let mut lower = rest.cut_top(18.0);

    if let Some(name) = &entry.name {
        let name = Highlighted::new(name, pattern, |run, shown| shown.push_str(&one_line(run)));
        let room = canvas.width_of(&name.text, Style::BODY.bold()).min(upper.width() * 0.7);
        canvas.highlighted_line(&name, upper.cut_left(room), Style::BODY.bold(), palette.text);
        upper.cut_left(8.0);
    }
    let fits = |line: &str| canvas.width_of(line, Style::BODY) <= upper.width();
    let is_found_by_its_text = !entry.text.trim().is_empty() && !pattern.matches_anything();
    let text = match thumbnail {
        _ if entry.kind != Kind::Image || is_found_by_its_text => {
            Highlighted::row(entry, pattern, LEAD, LENGTH, fits)
        }
        Some(Loaded::Picture { full_size: (width, height), .. }) => {
            format!("Image, {width} × {height}").as_str().into()
        }
        _ => "Image".into(),
    };
    let colour = if entry.name.is_some() { palette.faint } else { palette.text };
    canvas.highlighted_line(&text, upper, Style::BODY, colour);

    if let Some(key) = &row.key {
        let width = canvas.width_of(key, Style::SMALL);
        canvas.line(key, lower.cut_right(width), Style::SMALL, palette.faint);
    }
    let flags = [(entry.pinned, Icon::Pin, palette.accent), (entry.hidden, Icon::Hidden, palette.warning)];
    for (_, icon, colour) in flags.into_iter().filter(|&(is_set, ..)| is_set) {
        canvas.icon(icon, lower.cut_left(13.0).center(), 13.0, colour);
        lower.cut_left(4.0);
    }
    let facts = facts_of(entry);
    canvas.line(&facts_line(&facts), lower, Style::SMALL, palette.faint);

    let mut spoken = Vec::from_iter(entry.name.clone());
    spoken.push(text.text);
    spoken.extend(facts);
    spoken.extend(entry.pinned.then(|| "pinned".to_owned()));
    spoken.extend(row.mark.map(|_| "marked".to_owned()));
    let role = if row.click.is_some() { Role::ListBoxOption } else { Role::Label };
    canvas.add_control(Control {
        click: row.click,
        ..Control::new(area, role, spoken.join(", ")).active(row.is_selected)
    });
}

fn facts_of(entry: &Summary) -> Vec<String> {
    let mut facts = Vec::from_iter(entry.hidden.then(|| "Hidden".to_owned()));
    facts.extend(site_of(entry).or(entry.app.clone()).map(|source| one_line(&source)));
    facts.extend(entry.device.as_deref().map(|device| format!("on {}", one_line(device))));
    facts.push(ago(entry.copied_at));
    facts.extend(entry.current.then(|| "on the clipboard".to_owned()));
    facts
}

fn draw_tile(canvas: &mut Canvas, tile: Rect, row: &Row, thumbnail: Option<&Loaded>) {
    let entry = row.entry;
    let palette = canvas.palette;
    if let Some(place) = row.mark {
        canvas.fill(tile, TILE_RADIUS, palette.accent);
        return canvas.centred_line(&(place + 1).to_string(), tile, Style::BODY.bold(), palette.on_accent);
    }
    if let Some(Loaded::Picture { pixels, .. }) = thumbnail {
        canvas.picture(pixels, tile, TILE_RADIUS);
        return canvas.outline(tile, TILE_RADIUS, palette.tile);
    }
    if let Some(colour) = swatch_of(entry) {
        canvas.fill(tile, TILE_RADIUS, colour);
        return canvas.outline(tile, TILE_RADIUS, palette.tile);
    }
    let icon = match entry.kind {
        _ if entry.masked => Icon::Key,
        Kind::Text => Icon::Text,
        Kind::Url => Icon::Link,
        Kind::Rich => Icon::Rich,
        Kind::Image => Icon::Image,
        Kind::Files => Icon::Files,
    };
    canvas.fill(tile, TILE_RADIUS, palette.tile);
    canvas.icon(icon, tile.center(), 16.0, if entry.masked { palette.warning } else { palette.faint });
}
