//! The markers, boxes and levels of a list's items.

use super::css::{Declared, Numerals};
use super::flavour::Flavour;
use super::page::Page;
use super::tag::Tag;

const BULLET: &str = "- ";
const LEVEL_LIMIT: usize = 32;
const LABEL_LIMIT: usize = 40;
const ROMAN: [(i32, &str); 13] = [
    (1000, "m"),
    (900, "cm"),
    (500, "d"),
    (400, "cd"),
    (100, "c"),
    (90, "xc"),
    (50, "l"),
    (40, "xl"),
    (10, "x"),
    (9, "ix"),
    (5, "v"),
    (4, "iv"),
    (1, "i"),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct List {
    /// `None` where it has bullets.
    next: Option<i32>,
    step: i32,
    numerals: Numerals,
    declared_level: usize,
}

impl List {
    pub fn of(tag: &Tag, declared: &Declared, flavour: Flavour) -> Self {
        let start = tag.number("start");
        let is_reversed = tag.has("reversed");
        // Without a start, a reversed list counts down from a length that is not known yet.
        let is_numbered = tag.name == "ol" && (start.is_some() || !is_reversed);
        let numerals = match tag.get("type") {
            "a" => Numerals::Letters,
            "A" => Numerals::Capitals,
            "i" => Numerals::Roman,
            "I" => Numerals::CapitalRoman,
            _ => styled_numerals(declared, flavour).unwrap_or(Numerals::Digits),
        };
        Self {
            next: is_numbered.then_some(start.unwrap_or(1)),
            step: if is_reversed { -1 } else { 1 },
            numerals,
            declared_level: declared_level(tag),
        }
    }

    /// `None` for a bullet.
    fn label_of(&mut self, item: &Tag, own_numerals: Option<Numerals>) -> Option<String> {
        let is_bullet_in_quill = ["bullet", "checked", "unchecked"].contains(&item.get("data-list"));
        let next = self.next.filter(|_| !is_bullet_in_quill)?;
        let number = item.number("value").unwrap_or(next);
        self.next = Some(number.saturating_add(self.step));
        let numeral = match own_numerals.unwrap_or(self.numerals) {
            _ if !(1..4000).contains(&number) => number.to_string(),
            Numerals::Digits => number.to_string(),
            Numerals::Letters => letters(number),
            Numerals::Capitals => letters(number).to_uppercase(),
            Numerals::Roman => roman(number),
            Numerals::CapitalRoman => roman(number).to_uppercase(),
        };
        Some(numeral + ".")
    }
}

/// Markdown drops numerals that are only a style. It keeps those of `type`, which a text may refer to.
fn styled_numerals(declared: &Declared, flavour: Flavour) -> Option<Numerals> {
    if flavour.is_markdown() { None } else { declared.numerals }
}

/// `depth` is how many lists are open around the item, and `list` the innermost.
pub(super) fn open_item(
    page: &mut Page,
    tag: &Tag,
    declared: &Declared,
    list: Option<&mut List>,
    depth: usize,
    flavour: Flavour,
) {
    let of_list = list.as_ref().map_or(0, |list| list.declared_level);
    let level = depth.saturating_sub(1).max(of_list).max(declared_level(tag));
    page.open_item(BULLET.into(), level);
    if let Some(list) = list
        && let Some(label) = list.label_of(tag, styled_numerals(declared, flavour))
    {
        set_label(page, &label, flavour);
    }
    if let Some(state) = checkbox_of(tag) {
        page.lead_item(state);
    }
}

/// Word makes each item a paragraph, whose first text is its label.
pub(super) fn open_word_item(page: &mut Page, level: usize) {
    page.open_item(BULLET.into(), level.saturating_sub(1).min(LEVEL_LIMIT));
}

pub(super) fn set_label(page: &mut Page, label: &str, flavour: Flavour) {
    let label = label.trim();
    let label = &label[..label.floor_char_boundary(LABEL_LIMIT)];
    let digits = label.strip_suffix(['.', ')']).unwrap_or_default();
    let is_number = (1..=9).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    // Word draws its bullets with letters of a symbol font.
    let is_bullet = label.chars().nth(1).is_none() && !label.starts_with(is_real_label);
    if is_bullet {
        return;
    }
    if is_number || (!flavour.is_markdown() && label.is_ascii() && label.len() <= 9) {
        page.set_marker(format!("{label} "));
    } else {
        page.lead_item(&format!("{label} "));
    }
}

fn is_real_label(c: char) -> bool {
    c.is_ascii_digit() || c.is_ascii_uppercase() || "☐☑☒".contains(c) || (c > 'ÿ' && c.is_alphanumeric())
}

/// The text for a checkbox or a radio button, whether it is an `<input>` or only looks like one.
pub(super) fn checkbox_of(tag: &Tag) -> Option<&'static str> {
    let kind = if tag.name == "input" { tag.get("type") } else { tag.get("role") };
    let is_ticked = match (tag.get("data-list"), tag.get("data-checked")) {
        ("checked", _) | (_, "true") if tag.name == "li" => return Some("[x] "),
        ("unchecked", _) | (_, "false") if tag.name == "li" => return Some("[ ] "),
        _ => tag.has("checked") || tag.get("aria-checked") == "true",
    };
    let is_among = |kinds: &[&str]| kinds.iter().any(|known| kind.eq_ignore_ascii_case(known));
    if is_among(&["checkbox", "switch"]) {
        Some(if is_ticked { "[x] " } else { "[ ] " })
    } else {
        is_among(&["radio"]).then_some(if is_ticked { "(x) " } else { "( ) " })
    }
}

/// Editors on the web keep their lists flat, and say each item's level beside it. It counts from 0.
fn declared_level(tag: &Tag) -> usize {
    let from_one = tag.number::<usize>("aria-level").or(tag.number("data-aria-level"));
    let in_quill = || tag.classes().find_map(|class| class.strip_prefix("ql-indent-")?.parse().ok());
    let level = from_one.map(|level| level.saturating_sub(1)).or(tag.number("data-indent")).or_else(in_quill);
    level.unwrap_or(0).min(LEVEL_LIMIT)
}

fn letters(mut number: i32) -> String {
    let mut letters = String::new();
    while number > 0 {
        letters.insert(0, char::from(b'a' + ((number - 1) % 26) as u8));
        number = (number - 1) / 26;
    }
    letters
}

fn roman(mut number: i32) -> String {
    let mut numeral = String::new();
    for (value, letters) in ROMAN {
        numeral.push_str(&letters.repeat((number / value) as usize));
        number %= value;
    }
    numeral
}
