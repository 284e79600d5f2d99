//! Follows tags and text, and sends each block to the page or to the open table.

use std::borrow::Cow;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::page::Page;
use super::paragraph::{Paragraph, backticks, escape};
use super::style::Style;
use super::table::Table;
use super::{DEPTH_LIMIT, Flavour};
use crate::Error;

const URL_LIMIT: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Inline,
    Line,
    Paragraph,
    Heading(usize),
    Code,
    Quote,
    /// Holds the next number of an ordered list.
    List(Option<u32>),
    Item,
    Table,
}

struct Element {
    name: String,
    role: Role,
    style: Style,
}

struct Walk {
    flavour: Flavour,
    open: Vec<Element>,
    paragraph: Paragraph,
    code: String,
    language: String,
    table: Option<Table>,
    page: Page,
}

pub(super) fn render(html: &str, flavour: Flavour) -> Result<String, Error> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut walk = Walk {
        flavour,
        open: Vec::new(),
        paragraph: Paragraph::default(),
        code: String::new(),
        language: String::new(),
        table: None,
        page: Page::default(),
    };
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => walk.start(&tag)?,
            Token::EndTag(tag) => walk.end(&[&String::from_utf8_lossy(&tag.name)], &[]),
            Token::String(text) => walk.text(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    walk.close_down_to(0);
    walk.end_block();
    Ok(walk.page.finish())
}

fn attribute<'a>(tag: &'a StartTag<()>, name: &str) -> Cow<'a, str> {
    tag.attributes.get(name.as_bytes()).map_or("".into(), |value| String::from_utf8_lossy(value))
}

/// An address worth keeping, in a form that cannot end a Markdown link early.
fn address(url: &str) -> Option<String> {
    let url = url.trim();
    let is_noise = ["#", "data:", "javascript:"].iter().any(|start| url.starts_with(start));
    (!is_noise && (1..=URL_LIMIT).contains(&url.len()))
        .then(|| url.replace(char::is_whitespace, "%20").replace('(', "%28").replace(')', "%29"))
}

impl Walk {
    fn style(&self) -> Style {
        self.open.last().map(|element| element.style.clone()).unwrap_or_default()
    }

    fn text(&mut self, text: &str) {
        match self.style() {
            style if style.hidden => {}
            style if style.code_block => self.code.push_str(text),
            style => self.paragraph.push_text(text, &style),
        }
    }

    fn start(&mut self, tag: &StartTag<()>) -> Result<(), Error> {
        let name = String::from_utf8_lossy(&tag.name).into_owned();
        self.close_implied(&name);
        let outer = self.style();
        let mut style = outer.within(&name, &attribute(tag, "style"));
        style.hidden |= tag.attributes.contains_key(&b"hidden"[..]);
        if self.void_element(&name, tag, &style) || (tag.self_closing && style.hidden) {
            return Ok(());
        }
        if self.open.len() == DEPTH_LIMIT {
            // Plain text must never fail, so there the innermost element makes room.
            match self.flavour {
                Flavour::Markdown => return Err(Error::TooDeep),
                Flavour::Plain => self.close_down_to(DEPTH_LIMIT - 1),
            }
        }
        if name == "a" {
            style.link = address(&attribute(tag, "href")).map(Into::into);
        }
        let class = attribute(tag, "class");
        if style.code_block
            && let Some(language) = class.split(' ').find_map(|c| c.strip_prefix("language-"))
        {
            self.language = language.chars().take_while(char::is_ascii_alphanumeric).collect();
        }
        let role = self.role(&name, tag, &outer, &style);
        self.enter(role, &name, tag);
        self.open.push(Element { name, role, style });
        Ok(())
    }

    fn role(&self, name: &str, tag: &StartTag<()>, outer: &Style, style: &Style) -> Role {
        match name {
            _ if style.hidden => Role::Inline,
            _ if style.code_block && !outer.code_block => Role::Code,
            "div" | "p" | "tr" | "li" if style.code_block => Role::Line,
            _ if style.code_block => Role::Inline,
            "table" if self.table.is_none() => Role::Table,
            "p" | "dl" | "figure" => Role::Paragraph,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Role::Heading(usize::from(name.as_bytes()[1] - b'0')),
            "blockquote" => Role::Quote,
            "ul" | "menu" => Role::List(None),
            "ol" => Role::List(Some(attribute(tag, "start").parse().unwrap_or(1))),
            "li" => Role::Item,
            "div" | "table" | "tr" | "td" | "th" | "caption" | "dt" | "dd" | "section" | "article"
            | "header" | "footer" | "nav" | "main" | "aside" | "address" | "figcaption" | "details"
            | "summary" | "form" | "center" | "option" => Role::Line,
            _ => Role::Inline,
        }
    }

    fn enter(&mut self, role: Role, name: &str, tag: &StartTag<()>) {
        if role == Role::Inline {
            return;
        }
        self.end_block();
        // A table inside a cell is flattened into that cell.
        let in_outer_table = || self.open.iter().filter(|open| open.name == "table").count() == 1;
        let span = |name| attribute(tag, name).parse().unwrap_or(1);
        match (role, &mut self.table) {
            (Role::Line, Some(table)) if name == "tr" && in_outer_table() => table.start_row(),
            (Role::Line, Some(table)) if matches!(name, "td" | "th") && in_outer_table() => {
                table.start_cell(span("colspan"), span("rowspan"));
            }
            (Role::Line, _) => {}
            (Role::Item, _) => {
                let marker = match self.open.iter_mut().rfind(|open| matches!(open.role, Role::List(_))) {
                    Some(Element { role: Role::List(Some(number)), .. }) => {
                        format!("{}. ", std::mem::replace(number, number.saturating_add(1)))
                    }
                    _ => "- ".to_owned(),
                };
                self.page.open_item(marker);
            }
            _ => self.page.separate(),
        }
        match role {
            Role::Quote => self.page.open_quote(),
            Role::Table => self.table = Some(Table::new(self.flavour)),
            _ => {}
        }
    }

    /// Handles an element that has no end tag, and says whether it was one.
    fn void_element(&mut self, name: &str, tag: &StartTag<()>, style: &Style) -> bool {
        let is_markdown = self.flavour == Flavour::Markdown;
        match name {
            "area" | "base" | "col" | "embed" | "input" | "link" | "meta" | "source" | "track" | "wbr" => {}
            "br" | "hr" | "img" if style.hidden => {}
            "br" if style.code_block => self.code.push('\n'),
            "br" => self.paragraph.push_markup("\n".into()),
            "hr" => {
                self.end_block();
                self.page.separate();
                self.emit(if is_markdown { "---" } else { "" });
                self.page.separate();
            }
            "img" if is_markdown => {
                let alt = escape(&attribute(tag, "alt"));
                match address(&attribute(tag, "src")) {
                    Some(url) => self.paragraph.push_markup(format!("![{alt}]({url})")),
                    None if alt.is_empty() => {}
                    None => self.paragraph.push_markup(alt),
                }
            }
            "img" => {}
            _ => return false,
        }
        true
    }

    /// HTML lets these end tags be left out.
    fn close_implied(&mut self, next: &str) {
        match next {
            "li" => self.end(&["li"], &["ul", "ol", "table"]),
            "dt" | "dd" => self.end(&["dt", "dd"], &["dl", "table"]),
            "td" | "th" => self.end(&["td", "th"], &["table"]),
            "tr" => self.end(&["tr"], &["table"]),
            "option" | "a" => self.end(&[next], &["table"]),
            "p" | "div" | "ul" | "ol" | "table" | "pre" => self.end(&["p"], &["table", "li"]),
            _ => {}
        }
    }

    /// Closes the innermost of `names`, unless one of `barriers` lies inside it.
    fn end(&mut self, names: &[&str], barriers: &[&str]) {
        let is_in = |list: &[&str], open: &Element| list.contains(&open.name.as_str());
        let found = self.open.iter().rposition(|open| is_in(names, open) || is_in(barriers, open));
        if let Some(at) = found.filter(|&at| is_in(names, &self.open[at])) {
            self.close_down_to(at);
        }
    }

    fn close_down_to(&mut self, depth: usize) {
        while let Some(role) = self.open[depth..].last().map(|element| element.role) {
            if role != Role::Inline {
                self.end_block();
            }
            self.open.pop();
            match role {
                Role::Quote | Role::Item => self.page.close_container(),
                Role::Code => self.end_code(),
                Role::Table => {
                    let table = self.table.take().map(Table::finish).unwrap_or_default();
                    self.emit(&table);
                }
                _ => {}
            }
            if !matches!(role, Role::Inline | Role::Line | Role::Item) {
                self.page.separate();
            }
        }
    }

    fn end_block(&mut self) {
        if !self.code.is_empty() && !self.code.ends_with('\n') {
            self.code.push('\n');
        }
        let heading = self.open.iter().rev().find_map(|open| match open.role {
            Role::Heading(level) => Some(level),
            _ => None,
        });
        let in_header = self.table.as_ref().is_some_and(Table::in_first_row);
        let text = self.paragraph.take(self.flavour, heading.is_none() && !in_header);
        match heading {
            Some(level) if self.flavour == Flavour::Markdown && self.table.is_none() && !text.is_empty() => {
                self.emit(&format!("{} {}", "#".repeat(level), text.replace('\n', " ")));
            }
            _ => self.emit(&text),
        }
        // An address is written once, or one link around many blocks would multiply it.
        if !text.is_empty() {
            self.open.iter_mut().for_each(|open| open.style.link = None);
        }
    }

    fn end_code(&mut self) {
        let (code, language) = (std::mem::take(&mut self.code), std::mem::take(&mut self.language));
        let code = code.trim_matches('\n').replace('\u{a0}', " ");
        if self.flavour == Flavour::Markdown && self.table.is_none() && !code.is_empty() {
            let fence = backticks(&code, 3);
            self.emit(&format!("{fence}{language}\n{code}\n{fence}"));
        } else {
            self.emit(&code);
        }
    }

    fn emit(&mut self, block: &str) {
        match &mut self.table {
            _ if block.is_empty() => {}
            Some(table) if table.is_in_cell() => table.push(block),
            _ => self.page.push(block),
        }
    }
}
