//! The part that an element plays in the layout.

use super::css::{Declared, Display};
use super::flavour::Flavour;
use super::lists::List;
use super::style::Style;
use super::tag::Tag;

const BLOCK_ELEMENTS: [&str; 23] = [
    "div",
    "dt",
    "dd",
    "section",
    "article",
    "header",
    "footer",
    "nav",
    "main",
    "aside",
    "address",
    "figcaption",
    "details",
    "summary",
    "form",
    "center",
    "option",
    "fieldset",
    "legend",
    "hgroup",
    "dialog",
    "search",
    "caption",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Inline,
    /// Inline, and parted from its neighbours.
    Apart,
    Line,
    Paragraph,
    Heading(usize),
    Code,
    Quote,
    List(List),
    Item,
    /// Holds its level.
    WordItem(usize),
    Table,
    Row,
    Cell,
}

/// How an element lays out the elements directly inside it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Layout {
    #[default]
    Flow,
    Row,
    Column,
}

impl Layout {
    pub fn of(declared: &Declared) -> Self {
        match declared.display {
            Some(Display::FlexOrGrid | Display::InlineFlexOrGrid) if declared.is_column == Some(true) => {
                Self::Column
            }
            Some(Display::FlexOrGrid | Display::InlineFlexOrGrid) => Self::Row,
            _ => Self::Flow,
        }
    }
}

/// An element, and what is known of its place.
pub(super) struct InContext<'p> {
    pub tag: &'p Tag<'p>,
    pub declared: &'p Declared,
    pub style: &'p Style,
    pub outer: &'p Style,
    pub layout: Layout,
    /// How many tables are open around it.
    pub tables: usize,
}

impl Role {
    pub fn is_inline(self) -> bool {
        matches!(self, Self::Inline | Self::Apart)
    }
}

impl InContext<'_> {
    pub fn role(&self, flavour: Flavour) -> Role {
        let Self { tag, declared, style, outer, tables, .. } = *self;
        match tag.name {
            _ if style.is_removed => Role::Inline,
            "span" if outer.is_fraction => Role::Inline,
            _ if style.code_block && !outer.code_block => Role::Code,
            "div" | "p" | "tr" | "li" if style.code_block => Role::Line,
            "td" | "th" if style.code_block => Role::Apart,
            _ if style.code_block && declared.is_block() => Role::Line,
            _ if style.code_block => Role::Inline,
            "table" if tables == 0 => Role::Table,
            "tr" if tables == 1 => Role::Row,
            "td" | "th" if tables == 1 => Role::Cell,
            // A table inside a cell is flattened into that cell.
            "table" | "tr" => Role::Line,
            "td" | "th" => Role::Apart,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                Role::Heading(usize::from(tag.name.as_bytes()[1] - b'0'))
            }
            "blockquote" => Role::Quote,
            "ul" | "ol" | "menu" | "dir" => Role::List(List::of(tag, declared, flavour)),
            "li" => Role::Item,
            "p" if let Some(level) = declared.word_list_level => Role::WordItem(level),
            _ => self.role_by_display(),
        }
    }

    fn role_by_display(&self) -> Role {
        let Self { tag, declared, layout, .. } = *self;
        let by_name = match tag.name {
            "p" | "dl" | "figure" => Role::Paragraph,
            "button" | "select" | "textarea" | "text" => Role::Apart,
            name if BLOCK_ELEMENTS.contains(&name) => Role::Line,
            _ => Role::Inline,
        };
        // Slack ends a paragraph with an empty span of some height.
        let is_slack_break =
            tag.get("data-stringify-type") == "paragraph-break" || tag.has_class(&["c-mrkdwn__br"]);
        let is_block = declared.is_block();
        let is_spacer = tag.name == "span" && is_block && declared.height > Some(0.0);
        match layout {
            _ if is_slack_break || (is_spacer && layout == Layout::Flow) => Role::Paragraph,
            Layout::Row if by_name.is_inline() => Role::Apart,
            Layout::Column if by_name.is_inline() => Role::Line,
            Layout::Flow if by_name.is_inline() && is_block => Role::Line,
            Layout::Flow if !by_name.is_inline() && !is_block && declared.display.is_some() => Role::Apart,
            _ => by_name,
        }
    }
}
