//! The rules of a copy's `<style>` elements, in which office programs and Cocoa keep their formatting.

use std::collections::HashMap;

use super::css::{Declared, Display};
use super::tag::Tag;

const RULE_LIMIT: usize = 10_000;
const NAME_LIMIT: usize = 64;

/// It knows only selectors such as `p`, `.note`, `p.note` and `#top`.
#[derive(Default)]
pub(super) struct StyleSheet {
    rules: HashMap<String, Declared>,
}

impl StyleSheet {
    pub fn read(&mut self, css: &str) {
        let css = without_comments(css);
        let mut depth = 0usize;
        let mut selectors = "";
        for piece in css.split_inclusive(['{', '}']) {
            if let Some(before) = piece.strip_suffix('{') {
                selectors = before.rsplit(';').next().unwrap_or_default();
                depth += 1;
            } else if let Some(declarations) = piece.strip_suffix('}') {
                let mut declared = Declared::parse(declarations);
                // A rule inside another, such as `@media`, may not apply. It is trusted only to show.
                if depth > 1 {
                    let display = declared.display.filter(|&display| display != Display::None);
                    declared = Declared { display, ..Declared::default() };
                }
                self.add(selectors, &declared);
                selectors = "";
                depth = depth.saturating_sub(1);
            }
        }
    }

    fn add(&mut self, selectors: &str, declared: &Declared) {
        let is_simple = |selector: &&str| selector.chars().all(|c| c.is_alphanumeric() || ".#-_".contains(c));
        for selector in selectors.split(',').map(str::trim).filter(is_simple) {
            if self.rules.len() < RULE_LIMIT && !selector.is_empty() {
                let rule = self.rules.entry(selector.to_owned()).or_default();
                *rule = rule.overlaid_by(declared);
            }
        }
    }

    /// Its rules from the least specific to the most, and then its own `style`.
    pub fn declared_for(&self, tag: &Tag) -> Declared {
        let mut own = Declared::parse(tag.get("style"));
        // A table's part is as high as what it holds.
        if ["table", "tr", "td", "th"].contains(&tag.name) {
            own.height = None;
        }
        if self.rules.is_empty() || tag.name.len() > NAME_LIMIT {
            return own;
        }
        let by_class = tag.classes().map(|class| format!(".{class}"));
        let by_both = tag.classes().map(|class| format!("{}.{class}", tag.name));
        let by_id = format!("#{}", tag.get("id"));
        let selectors = [tag.name.to_owned()].into_iter().chain(by_class).chain(by_both).chain([by_id]);
        let rules = selectors.filter_map(|selector| self.rules.get(&selector));
        let mut declared = rules.fold(Declared::default(), Declared::overlaid_by);
        // A rule that is not understood here may show again what a simple one hides, as in tabs and menus.
        let is_switched = tag.classes().nth(1).is_some() || tag.name == "body" || tag.name == "html";
        if is_switched && declared.conceals() {
            declared = Declared::default();
        }
        declared.overlaid_by(&own)
    }
}

fn without_comments(mut css: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = css.split_once("/*") {
        kept.push_str(before);
        css = rest.split_once("*/").map_or("", |(_, after)| after);
    }
    kept.push_str(css);
    kept.replace("<!--", "").replace("-->", "")
}
