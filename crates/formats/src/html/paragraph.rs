//! The styled runs of one block of text.

use std::rc::Rc;

use super::Flavour;
use super::style::{Marks, Style};

struct Run {
    text: String,
    marks: Marks,
    link: Option<Rc<str>>,
    is_markup: bool,
}

#[derive(Default)]
pub(super) struct Paragraph {
    runs: Vec<Run>,
}

impl Paragraph {
    pub fn push_text(&mut self, text: &str, style: &Style) {
        let mut after_space = self.runs.last().is_none_or(|run| run.text.ends_with([' ', '\n']));
        let mut collapsed = String::with_capacity(text.len());
        for c in text.chars() {
            let is_space = c.is_ascii_whitespace() && !style.keeps_spaces;
            if !(is_space && after_space) {
                collapsed.push(if is_space { ' ' } else { c });
            }
            after_space = is_space;
        }
        match self.runs.last_mut() {
            _ if collapsed.is_empty() => {}
            Some(run) if !run.is_markup && run.marks == style.marks && same(&run.link, &style.link) => {
                run.text.push_str(&collapsed);
            }
            _ => self.runs.push(Run {
                text: collapsed,
                marks: style.marks,
                link: style.link.clone(),
                is_markup: false,
            }),
        }
    }

    /// Adds text that is neither collapsed nor escaped.
    pub fn push_markup(&mut self, text: String) {
        self.runs.push(Run { text, marks: Marks::default(), link: None, is_markup: true });
    }

    /// Empties the paragraph into a string. Headings are bold already, so they pass `false`.
    pub fn take(&mut self, flavour: Flavour, shows_bold: bool) -> String {
        let (mut out, mut written) = (String::new(), &None);
        for linked in self.runs.chunk_by(|a, b| same(&a.link, &b.link)) {
            let plain: String = linked.iter().map(|run| run.text.as_str()).collect();
            let text = match flavour {
                Flavour::Plain => plain.clone(),
                Flavour::Markdown => linked.iter().map(|run| marked(run, shows_bold)).collect(),
            };
            // Line breaks and pictures cut a link into pieces, and only the first gets its address.
            match &linked[0].link {
                Some(url) if plain.trim() == &**url => out.push_str(&plain),
                link @ Some(url)
                    if flavour == Flavour::Markdown && !same(link, written) && !plain.trim().is_empty() =>
                {
                    out.push_str(&wrap(&text, "[", &format!("]({url})")));
                    written = link;
                }
                _ => out.push_str(&text),
            }
        }
        self.runs.clear();
        let lines: Vec<_> = out.split('\n').map(|line| line.trim_end_matches(' ')).collect();
        lines.join("\n").replace('\u{a0}', " ").trim_end().trim_start_matches('\n').to_owned()
    }
}

fn same(a: &Option<Rc<str>>, b: &Option<Rc<str>>) -> bool {
    a.as_ref().map(Rc::as_ptr) == b.as_ref().map(Rc::as_ptr)
}

fn marked(run: &Run, shows_bold: bool) -> String {
    let mut text = if run.is_markup {
        run.text.clone()
    } else if !run.marks.code {
        escape(&run.text)
    } else if run.text.contains('`') {
        let ticks = backticks(&run.text, 1);
        wrap(&run.text, &format!("{ticks} "), &format!(" {ticks}"))
    } else {
        wrap(&run.text, "`", "`")
    };
    for (is_on, mark) in
        [(run.marks.italic, "*"), (run.marks.bold && shows_bold, "**"), (run.marks.struck, "~~")]
    {
        if is_on {
            text = wrap(&text, mark, mark);
        }
    }
    text
}

/// Markdown's marks must touch their text, so the spaces around it stay outside.
fn wrap(text: &str, open: &str, close: &str) -> String {
    let core = text.trim();
    if core.is_empty() {
        return text.to_owned();
    }
    let (before, after) = (&text[..text.len() - text.trim_start().len()], &text[text.trim_end().len()..]);
    format!("{before}{open}{core}{close}{after}")
}

/// A fence of at least `least` backticks that `code` cannot close.
pub(super) fn backticks(code: &str, least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// Escapes only what would change meaning, since a model pays for every backslash.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let (mut before, mut chars) = (' ', text.chars().peekable());
    while let Some(c) = chars.next() {
        let after = chars.peek().copied().unwrap_or(' ');
        let is_special = match c {
            '`' => true,
            '*' => before != ' ' || after != ' ',
            '_' => before.is_alphanumeric() != after.is_alphanumeric(),
            '\\' => after.is_ascii_punctuation(),
            '<' => after.is_ascii_alphabetic() || after == '/',
            ']' => after == '(',
            _ => false,
        };
        escaped.extend(is_special.then_some('\\').into_iter().chain([c]));
        before = c;
    }
    escaped
}
