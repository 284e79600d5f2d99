//! Laying the picker out.

use cliplog_formats::{Representation, excerpt, picture};
use cliplog_protocol::model::Summary;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, List, ListState, Paragraph, Wrap};

use super::state::{Picker, Question};
use crate::terminal::{self, one_line, plural};

const KEYS: &str =
    "enter copy  tab mark  ^t plain  ^p pin  ^e edit  ^o hide  ^d forget  ^a action  ^r reveal  ^f mode";
const ROW_CHARACTERS: usize = 240;

pub fn draw(frame: &mut Frame, picker: &mut Picker) {
    let preview_height = if frame.area().height < 12 { 0 } else { frame.area().height * 2 / 5 };
    let [prompt, list, preview, footer] =
        Layout::vertical([Length(1), Fill(1), Length(preview_height), Length(1)]).areas(frame.area());
    let typed = Line::from(vec![
        format!("{:?} > ", picker.mode).to_lowercase().dim(),
        one_line(&picker.query).into(),
    ]);
    frame.set_cursor_position((
        typed.width().min(usize::from(prompt.width.saturating_sub(1))) as u16,
        prompt.y,
    ));
    frame.render_widget(typed, prompt);
    let styled = |rows| List::new::<Vec<Line>>(rows).highlight_style(Style::new().reversed());
    if let Some(Question::Action(names, at)) = &picker.question {
        let rows = names.iter().map(|name| Line::from(one_line(name))).collect();
        frame.render_stateful_widget(styled(rows), list, &mut ListState::default().with_selected(Some(*at)));
    } else {
        let rows = picker.entries.iter().map(|entry| row(entry, picker)).collect();
        frame.render_stateful_widget(styled(rows), list, &mut picker.list);
    }
    let border = Block::new().borders(Borders::TOP).border_style(Style::new().dim());
    let inside = border.inner(preview);
    frame.render_widget(border, preview);
    match (&picker.image, picker.selected()) {
        (Some((_, image)), _) if terminal::allows_colour() => draw_image(frame, image, inside),
        (_, Some(entry)) => {
            let lines = Vec::from_iter(
                entry.text.lines().map(|line| Line::from(one_line(&line.replace('\t', "    ")))),
            );
            frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: false }), inside);
        }
        _ => {}
    }
    let last_line = match &picker.question {
        Some(Question::Forget(ids)) => {
            format!("Erase {} for good? y/n", plural(ids.len(), "entry", "entries")).bold()
        }
        Some(Question::Action(..)) => "enter run  esc back".dim(),
        None if picker.message.is_empty() => KEYS.dim(),
        None => one_line(&picker.message).bold(),
    };
    frame.render_widget(last_line, footer);
}

fn row(entry: &Summary, picker: &Picker) -> Line<'static> {
    let lead = picker.pattern.find(&entry.text).map_or(0, |found| entry.text[..found.start].chars().count());
    let offset = if lead > 40 { lead - 20 } else { 0 };
    let text = excerpt(&entry.text, offset, ROW_CHARACTERS).text.to_owned();
    let text_offset = Some(entry.text_offset.unwrap_or(0) + offset).filter(|&offset| offset > 0);
    let shown = Summary { text, text_offset, app: None, ..*entry };
    let marks = terminal::marks(entry) + if picker.marked.contains(&entry.id) { "+" } else { "" };
    let app = one_line(entry.app.as_deref().unwrap_or_default());
    let facts = format!("{marks:<3}{:>4} {app:<10.10} {:<5} ", terminal::age(entry.copied_at), entry.kind);
    let accent =
        if terminal::allows_colour() { Style::new().red().bold() } else { Style::new().underlined() };
    let runs = terminal::runs(&shown, &picker.pattern).into_iter();
    let runs = runs.map(|(run, is_match)| Span::styled(run, if is_match { accent } else { Style::new() }));
    Line::from_iter([facts.dim()].into_iter().chain(runs))
}

/// Each cell shows two pixels, one above the other.
fn draw_image(frame: &mut Frame, image: &Representation, area: Rect) {
    let Ok(pixels) = picture::thumbnail(image, area.width.into(), u32::from(area.height) * 2) else { return };
    let colour = |x, y| pixels.get_pixel_checked(x, y).map(|pixel| Color::from(pixel.0));
    for position in area.positions() {
        let (x, y) = (u32::from(position.x - area.x), u32::from(position.y - area.y) * 2);
        if let Some(upper) = colour(x, y) {
            frame.buffer_mut()[position]
                .set_symbol("▀")
                .set_fg(upper)
                .set_bg(colour(x, y + 1).unwrap_or(Color::Reset));
        }
    }
}
