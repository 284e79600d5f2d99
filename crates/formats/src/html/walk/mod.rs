//! Follows tags and text, and keeps the elements that are open.

mod state;

mod sinks;

mod formulas;

mod inline;

mod blocks;

mod closing;

use std::mem;

use html5gum::{DefaultEmitter, Token, Tokenizer};
use inline::shift_of;
use state::{Element, Sink, Walk};

use super::css::Declared;
use super::flavour::Flavour;
use super::formula::Formula;
use super::lists;
use super::output::Output;
use super::roles::{InContext, Layout, Role};
use super::sheet::StyleSheet;
use super::style::Style;
use super::tag::Tag;
use super::voids::is_void;
use crate::error::{Error, HTML_DEPTH_LIMIT};

pub(super) fn render(html: &str, flavour: Flavour) -> Result<String, Error> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut walk = Walk {
        open: Vec::new(),
        out: Output::new(flavour),
        sheet: StyleSheet::default(),
        gathered: String::new(),
        formula: None,
        has_drawn_formula: false,
        awaits_picture: false,
    };
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => walk.start(&Tag::of(&tag))?,
            Token::EndTag(tag) => walk.end(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) => walk.text(&String::from_utf8_lossy(&text)),
            Token::Comment(text) => walk.comment(&text),
            _ => {}
        }
    }
    walk.end_formula();
    walk.close_down_to(0);
    walk.end_block();
    Ok(walk.out.finish())
}

impl Walk {
    /// Only Word's comments say anything.
    fn comment(&mut self, text: &[u8]) {
        if text == b"[if !msEquation]" {
            self.awaits_picture = true;
        }
        if self.formula.is_none() && self.style().is_seen() {
            self.formula = Formula::in_ms_word_comment(&String::from_utf8_lossy(text));
            self.end_formula();
        }
        // It puts an item's label between these two, where it marks it in no other way.
        let Some(item) = self.open.last_mut().filter(|item| matches!(item.role, Role::WordItem(_))) else {
            return;
        };
        if text == b"[if !supportLists]" && item.sink == Sink::Page {
            item.sink = Sink::Label;
        } else if text == b"[endif]" && item.sink == Sink::Label {
            item.sink = Sink::Page;
            self.flush_sink(Sink::Label);
        }
    }

    fn start(&mut self, tag: &Tag) -> Result<(), Error> {
        if self.formula.is_none() {
            self.close_implied(tag.name);
            self.begin_formula(tag);
        }
        if let Some(formula) = &mut self.formula {
            formula.start(tag, is_void(tag));
            if formula.is_ended() {
                self.end_formula();
            }
            return Ok(());
        }
        let declared = self.sheet.declared_for(tag);
        let outer = self.style();
        let mut style = outer.within(tag, &declared);
        style.is_removed |= self.sink() == Sink::Folded && tag.name != "summary";
        if is_void(tag) {
            self.void_element(tag, &style);
            return Ok(());
        }
        if tag.is_self_closing() && (style.is_removed || style.is_drawing) {
            return Ok(());
        }
        if self.open.len() == HTML_DEPTH_LIMIT {
            if self.out.flavour.is_markdown() {
                return Err(Error::TooDeep);
            }
            // Plain text must never fail, so there the innermost element makes room.
            self.close_down_to(HTML_DEPTH_LIMIT - 1);
        }
        if tag.name == "table" && style.is_seen() && !style.code_block {
            self.dissolve_layout_table();
        }
        self.open_element(tag, &declared, style, &outer);
        Ok(())
    }

    fn open_element(&mut self, tag: &Tag, declared: &Declared, mut style: Style, outer: &Style) {
        let parent = self.open.last();
        let layout = parent.map_or(Layout::Flow, |parent| parent.layout);
        let tables = parent.map_or(0, |parent| parent.tables);
        let sink = self.sink_of(tag, declared);
        if sink == Sink::Choice && tag.name == "option" {
            if tag.has("selected") {
                self.gathered.clear();
            }
            style.is_removed |= !self.gathered.is_empty();
        }
        let in_context = InContext { tag, declared, style: &style, outer, layout, tables };
        let is_within_choice = self.sink() == Sink::Choice;
        let role = if is_within_choice { Role::Inline } else { in_context.role(self.out.flavour) };
        self.enter(role, tag, declared);
        if style.code_block
            && let Some(language) = tag.classes().find_map(|class| class.strip_prefix("language-"))
        {
            self.out.language = language.chars().take_while(char::is_ascii_alphanumeric).collect();
        }
        let mut element = Element {
            name: tag.name.to_owned(),
            role,
            layout: Layout::of(declared),
            sink,
            owns_sink: sink != self.sink(),
            is_shifted: false,
            has_gap_after: false,
            marked_code: None,
            tables: tables + usize::from(tag.name == "table"),
            style,
        };
        if role.is_inline() && element.writes_inline() {
            self.enter_inline(&mut element, tag, declared);
        } else if role.is_inline() && outer.code_block && element.style.is_seen() {
            self.enter_in_code(&mut element, shift_of(tag, declared), outer);
        }
        if role != Role::Item
            && element.writes_inline()
            && let Some(state) = lists::checkbox_of(tag)
        {
            self.out.write_checkbox(state);
        }
        self.open.push(element);
    }

    fn void_element(&mut self, tag: &Tag, style: &Style) {
        if !style.is_seen() && (tag.name != "br" || style.is_removed) {
            return;
        }
        if tag.name == "img" && mem::take(&mut self.awaits_picture) {
            return;
        }
        if tag.name != "hr" {
            return self.out.write_void(tag, style);
        }
        self.end_block();
        self.out.page().separate();
        if self.out.flavour.is_markdown() {
            self.out.emit("---");
        }
        self.out.page().separate();
    }
}
