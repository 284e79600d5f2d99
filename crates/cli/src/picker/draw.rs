//! Laying the picker out.

use cliplog_chooser::text::site_of;
use cliplog_chooser::{Chooser, Command, Highlighted, Key, Menu, Tab, colour_of};
use cliplog_protocol::model::{Picture, Summary};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, List, ListState, Paragraph, Wrap};

use super::state::{Picker, Question};
use crate::terminal::{self, one_line, plural};

const KEYS: &str =
    "enter copy  tab mark  ^s snippets  ^p pin  ^e edit  ^d forget  ^r reveal  ^k all commands";
const ROW_LEAD: usize = 40;
const ROW_CHARACTERS: usize = 240;

pub fn draw(frame: &mut Frame, picker: &mut Picker) {
    let preview_height = if frame.area().height < 12 { 0 } else { frame.area().height * 2 / 5 };
    let [prompt, list, preview, footer] =
        Layout::vertical([Length(1), Fill(1), Length(preview_height), Length(1)]).areas(frame.area());
    let typed = prompt_line(picker);
    let cursor = typed.width().min(usize::from(prompt.width.saturating_sub(1)));
    frame.set_cursor_position((cursor as u16, prompt.y));
    frame.render_widget(typed, prompt);
    let styled = |rows| List::new::<Vec<Line>>(rows).highlight_style(Style::new().reversed());
    let chooser = &picker.chooser;
    if let Some(menu) = &chooser.menu {
        let mut state = ListState::default().with_selected(Some(menu.selected));
        frame.render_stateful_widget(styled(menu_lines(menu)), list, &mut state);
    } else {
        let rows =
            chooser.rows.entries().iter().map(|entry| row(entry, chooser, list.width.into())).collect();
        picker.list.select(Some(chooser.rows.selected_row()));
        frame.render_stateful_widget(styled(rows), list, &mut picker.list);
        picker.chooser.prefetch_near(picker.list.offset() + usize::from(list.height));
    }
    let border = Block::new().borders(Borders::TOP).border_style(Style::new().dim());
    let inside = border.inner(preview);
    frame.render_widget(border, preview);
    draw_preview(frame, picker, inside);
    frame.render_widget(last_line(picker), footer);
}

fn prompt_line(picker: &Picker) -> Line<'static> {
    let chooser = &picker.chooser;
    if let Some(Question::Name { name, .. }) = &picker.question {
        return Line::from(vec!["name > ".dim(), one_line(name).into()]);
    }
    let tab = if chooser.tab() == Tab::Snippets { "snippets, " } else { "" };
    let label = format!("{tab}{:?} > ", chooser.mode()).to_lowercase();
    Line::from(vec![label.dim(), one_line(chooser.typed()).into()])
}

fn last_line(picker: &Picker) -> Span<'static> {
    let chooser = &picker.chooser;
    let notice = chooser.notice.as_ref().map(|notice| notice.text.clone());
    let message = notice.or(chooser.problem.as_ref().map(ToString::to_string));
    let offers = Vec::from_iter(chooser.completions().iter().map(|offer| offer.word.as_str()));
    match (&picker.question, message) {
        (Some(Question::Forget(entries)), _) => {
            let pins = if entries.iter().any(|entry| entry.pinned) { ", pinned ones too," } else { "" };
            format!("Erase {}{pins} for good? y/n", plural(entries.len(), "entry", "entries")).bold()
        }
        (Some(Question::Name { .. }), _) => "enter save  esc back".dim(),
        (None, Some(message)) => one_line(&message).bold(),
        _ if chooser.menu.is_some() => "enter run  esc back".dim(),
        _ if !offers.is_empty() => one_line(&format!("tab completes: {}", offers.join("  "))).dim(),
        _ if let Some(mode) = chooser.looser_mode() => format!("No exact match, so by {mode}  {KEYS}").dim(),
        _ => KEYS.dim(),
    }
}

fn menu_lines(menu: &Menu) -> Vec<Line<'static>> {
    let name_of = |key| match key {
        Key::Enter => Some("enter".to_owned()),
        Key::Tab => Some("tab".into()),
        Key::ControlUp => Some("^up".into()),
        Key::ControlDown => Some("^down".into()),
        Key::Control(letter) => Some(format!("^{letter}")),
        Key::ShiftEnter | Key::ControlEnter => None,
    };
    let line = |(command, label): &(Command, String)| {
        let key = command.keys().find_map(name_of).unwrap_or_default();
        Line::from(vec![format!("{key:>6}  ").dim(), one_line(label).into()])
    };
    menu.items.iter().map(line).collect()
}

fn row(entry: &Summary, chooser: &Chooser, columns: usize) -> Line<'static> {
    let marks = terminal::marks(entry) + if chooser.rows.marked().contains(&entry.id) { "+" } else { "" };
    let source = one_line(&site_of(entry).or(entry.app.clone()).unwrap_or_default());
    let facts = format!("{marks:<3}{:>4} {source:<10.10} {:<5} ", terminal::age(entry.copied_at), entry.kind);
    let mut spans = vec![facts.dim()];
    spans.extend(entry.name.as_ref().map(|name| format!("{}: ", one_line(name)).bold()));
    if let Some([red, green, blue, _]) = colour_of(&entry.text).filter(|_| terminal::allows_colour()) {
        spans.push("██ ".fg(Color::Rgb(red, green, blue)));
    }
    let accent =
        if terminal::allows_colour() { Style::new().red().bold() } else { Style::new().underlined() };
    let room = columns.saturating_sub(spans.iter().map(Span::width).sum());
    let fits = |line: &str| Span::raw(line).width() <= room;
    let text = Highlighted::row(entry, &chooser.rows.pattern, ROW_LEAD, ROW_CHARACTERS, fits);
    for (run, is_match) in text.runs() {
        spans.push(Span::styled(run.to_owned(), if is_match { accent } else { Style::new() }));
    }
    Line::from(spans)
}

fn draw_preview(frame: &mut Frame, picker: &mut Picker, area: Rect) {
    // Each cell shows two pixels, one above the other.
    if terminal::allows_colour()
        && let Some(picture) = picker.picture(area.width.into(), u32::from(area.height) * 2)
    {
        return draw_picture(frame, picture, area);
    }
    let Some(entry) = picker.chooser.rows.selected() else { return };
    let lines =
        Vec::from_iter(entry.text.lines().map(|line| Line::from(one_line(&line.replace('\t', "    ")))));
    frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: false }), area);
}

fn draw_picture(frame: &mut Frame, picture: &Picture, area: Rect) {
    let colour = |x: u32, y: u32| {
        let pixel = picture.pixels.as_chunks::<3>().0.get((y * picture.width + x) as usize);
        pixel.filter(|_| x < picture.width).map(|&pixel| Color::from(pixel))
    };
    for position in area.positions() {
        let x = u32::from(position.x - area.x);
        let y = u32::from(position.y - area.y) * 2;
        if let Some(upper) = colour(x, y) {
            let lower = colour(x, y + 1).unwrap_or(Color::Reset);
            frame.buffer_mut()[position].set_symbol("▀").set_fg(upper).set_bg(lower);
        }
    }
}
