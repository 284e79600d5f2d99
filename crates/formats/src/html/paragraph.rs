//! The styled runs of one block of text.

use std::mem;
use std::rc::Rc;

use super::css::WhiteSpace;
use super::escaping;
use super::flavour::Flavour;
use super::style::{Marks, Style};
use crate::marks::{STRIKE, Shift, Spelling, wrap};

/// Each level reads its text once more, so deeper ones are not marked.
const SHIFT_DEPTH_LIMIT: usize = 4;

/// A stretch of text in one style.
#[derive(Default)]
struct Run {
    text: String,
    marks: Marks,
    link: Option<Rc<str>>,
    is_markup: bool,
}

#[derive(Default)]
pub(super) struct Paragraph {
    runs: Vec<Run>,
    /// Each shift that is open, with the place of the run that is kept for its sign.
    shifts: Vec<(Shift, usize)>,
    /// The sign of a shifted word that has just ended, which needs brackets if the text runs on.
    bare_sign: Option<usize>,
    wants_gap: bool,
}

impl Paragraph {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// How many line breaks it ends in. Only the first two are counted.
    pub fn final_breaks(&self) -> usize {
        self.runs.iter().rev().take(2).take_while(|run| run.is_markup && run.text == "\n").count()
    }

    pub fn push_text(&mut self, text: &str, style: &Style) {
        let collapsed = collapse(text, style.spaces, self.last_character());
        self.push(Run { text: collapsed, marks: style.marks, link: style.link.clone(), is_markup: false });
    }

    /// Adds text that is neither collapsed nor escaped.
    pub fn push_markup(&mut self, text: String) {
        self.push(Run { text, is_markup: true, ..Run::default() });
    }

    /// The same, with the line through it and the link of its surroundings.
    pub fn push_markup_in(&mut self, text: String, style: &Style) {
        let marks = Marks { struck: style.marks.struck, ..Marks::default() };
        self.push(Run { text, marks, link: style.link.clone(), is_markup: true });
    }

    /// Parts what comes next from what came before, unless something does already.
    pub fn leave_gap(&mut self) {
        self.wants_gap = true;
    }

    /// Says whether it has begun, and so has to be ended.
    pub fn begin_shift(&mut self, shift: Shift) -> bool {
        let has_room = self.shifts.len() < SHIFT_DEPTH_LIMIT;
        if has_room {
            self.wants_gap = false;
            self.bare_sign = None;
            self.shifts.push((shift, self.runs.len()));
            self.runs.push(Run { is_markup: true, ..Run::default() });
        }
        has_room
    }

    pub fn end_shift(&mut self) {
        let Some((shift, sign_at)) = self.shifts.pop() else { return };
        self.bare_sign = None;
        let text: String = self.runs[sign_at..].iter().map(|run| run.text.as_str()).collect();
        let before = self.runs[..sign_at].last().and_then(|run| run.text.chars().next_back());
        let spelling = shift.spelling(before, &text);
        for run in &mut self.runs[sign_at..] {
            run.marks.bold = false;
            run.marks.italic = false;
            if let Spelling::Small = spelling {
                run.text = shift.small(&run.text);
            }
        }
        match spelling {
            Spelling::Unchanged | Spelling::Small => {
                self.runs.remove(sign_at);
            }
            Spelling::Word | Spelling::Bracketed => {
                self.runs[sign_at].text = shift.sign().into();
                self.runs[sign_at].marks.struck = self.runs[sign_at + 1].marks.struck;
                self.bare_sign = Some(sign_at);
            }
        }
        if let Spelling::Bracketed = spelling {
            self.bracket_shift();
        }
    }

    fn bracket_shift(&mut self) {
        let Some(sign_at) = self.bare_sign.take() else { return };
        self.runs[sign_at].text.push('(');
        if let Some(last) = self.runs.last_mut() {
            last.text.insert(last.text.trim_end().len(), ')');
        }
    }

    fn last_character(&self) -> Option<char> {
        self.runs.iter().rev().find_map(|run| run.text.chars().next_back())
    }

    fn push(&mut self, run: Run) {
        let Some(first) = run.text.chars().next() else { return };
        let is_open = self.last_character().is_none_or(|last| last.is_whitespace() || "([{“".contains(last));
        let is_closing = first.is_whitespace() || ".,;:!?)]}”".contains(first);
        let wants_gap = mem::take(&mut self.wants_gap);
        if wants_gap && !is_open && !is_closing {
            self.runs.push(Run { text: " ".into(), ..Run::default() });
        } else if first.is_alphanumeric() && !is_open {
            self.bracket_shift();
        }
        self.bare_sign = None;
        match self.runs.last_mut() {
            Some(last) if last.can_merge_with(&run) => last.text.push_str(&run.text),
            _ => self.runs.push(run),
        }
    }

    /// Empties the paragraph into a string. Headings are bold already, so they pass `false`.
    pub fn take(&mut self, flavour: Flavour, shows_bold: bool) -> String {
        while !self.shifts.is_empty() {
            self.end_shift();
        }
        let runs = mem::take(self).runs;
        let mut out = String::new();
        let mut written = &None;
        for linked in runs.chunk_by(|a, b| is_same_link(&a.link, &b.link)) {
            let plain: String = linked.iter().map(|run| run.text.as_str()).collect();
            let text = marked(linked, flavour, shows_bold);
            let link = &linked[0].link;
            // Line breaks and pictures cut a link into pieces, and only the first gets its address.
            let is_first_piece = !is_same_link(link, written) && !plain.trim().is_empty();
            match link.as_deref() {
                Some(url) if is_own_address(plain.trim(), url) && !linked[0].marks.struck => {
                    out.push_str(&plain)
                }
                Some(url) if flavour.is_markdown() && is_first_piece => {
                    // It would make the link a picture.
                    if out.ends_with('!') {
                        out.insert(out.len() - 1, '\\');
                    }
                    let close = format!("]({})", escaping::address(url));
                    out.push_str(&wrap(&escaping::label(&text), "[", &close));
                    written = link;
                }
                Some(url) if flavour == Flavour::PlainWithLinks && is_first_piece => {
                    out.push_str(&wrap(&text, "", &format!(" ({url})")));
                    written = link;
                }
                _ => out.push_str(&text),
            }
        }
        let lines = Vec::from_iter(out.split('\n').map(|line| line.trim_end_matches(' ')));
        lines.join("\n").replace('\u{a0}', " ").trim_end().trim_start_matches('\n').to_owned()
    }
}

impl Run {
    fn can_merge_with(&self, next: &Self) -> bool {
        !self.is_markup && !next.is_markup && self.marks == next.marks && is_same_link(&self.link, &next.link)
    }
}

fn is_same_link(a: &Option<Rc<str>>, b: &Option<Rc<str>>) -> bool {
    a.as_ref().map(Rc::as_ptr) == b.as_ref().map(Rc::as_ptr)
}

fn is_own_address(text: &str, url: &str) -> bool {
    text == url || url.strip_prefix("mailto:") == Some(text)
}

fn collapse(text: &str, spaces: WhiteSpace, mut last: Option<char>) -> String {
    if spaces == WhiteSpace::Kept {
        return text.to_owned();
    }
    let mut collapsed = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let is_space = first.is_ascii_whitespace();
        let length = rest.find(|c: char| c.is_ascii_whitespace() != is_space).unwrap_or(rest.len());
        let (piece, after) = rest.split_at(length);
        rest = after;
        let breaks_line = is_space && piece.contains('\n');
        let is_within_sentence = last.is_some_and(is_unspaced) && rest.starts_with(is_unspaced);
        let follows_text = last.is_some_and(|last| last != ' ' && last != '\n');
        if !is_space {
            collapsed.push_str(piece);
        } else if breaks_line && spaces == WhiteSpace::LinesKept {
            collapsed.extend(piece.matches('\n'));
        } else if follows_text && !(breaks_line && is_within_sentence) {
            collapsed.push(' ');
        }
        last = collapsed.chars().next_back().or(last);
    }
    collapsed
}

/// Chinese and Japanese put no space where the source breaks a line.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3001}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff01}'..='\u{ff9f}')
}

/// Whether a run has a mark, and the sign that goes around it.
type Layer = (fn(&Marks) -> bool, &'static str);

fn marked(runs: &[Run], flavour: Flavour, shows_bold: bool) -> String {
    let struck: Layer = (|marks| marks.struck, STRIKE);
    let bold: Layer = (|marks| marks.bold, "**");
    let italic: Layer = (|marks| marks.italic, "*");
    match flavour {
        Flavour::Markdown if shows_bold => layered(runs, &[struck, bold, italic], escaped),
        Flavour::Markdown => layered(runs, &[struck, italic], escaped),
        Flavour::Plain | Flavour::PlainWithLinks => layered(runs, &[struck], |run| run.text.clone()),
    }
}

/// Neighbours that share a mark share one pair of its signs.
fn layered(runs: &[Run], layers: &[Layer], spell: fn(&Run) -> String) -> String {
    let Some((&(has_mark, sign), inner)) = layers.split_first() else {
        return runs.iter().map(spell).collect();
    };
    let spell_group = |group: &[Run]| {
        let text = layered(group, inner, spell);
        if has_mark(&group[0].marks) { wrap(&text, sign, sign) } else { text }
    };
    runs.chunk_by(|a, b| has_mark(&a.marks) == has_mark(&b.marks)).map(spell_group).collect()
}

fn escaped(run: &Run) -> String {
    if run.is_markup {
        run.text.clone()
    } else if run.marks.code {
        escaping::code(&run.text)
    } else {
        escaping::text(&run.text)
    }
}
