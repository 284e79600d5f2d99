//! Finished blocks, laid out inside their lists and quotations.

use std::iter::repeat_n;

/// Deeper containers add no indentation, which bounds the output.
const INDENT_LIMIT: usize = 40;

enum Container {
    Quote,
    Item(Item),
}

struct Item {
    level: usize,
    /// For the levels between it and the item around it, whose own items have ended.
    indent: usize,
    /// It goes on the first line, and spaces of its width on the rest.
    marker: String,
    /// A box to tick, or a label that is no marker, after the marker.
    lead: String,
    is_started: bool,
}

impl Container {
    fn width(&self) -> usize {
        match self {
            Self::Quote => 2,
            Self::Item(item) => item.indent + item.marker.len(),
        }
    }
}

#[derive(Default)]
pub(super) struct Page {
    text: String,
    containers: Vec<Container>,
    wants_blank_line: bool,
    /// The containers that were open around the last block and still are.
    continued: usize,
    /// The level and the marker's width of the last item, and of each that it is nested under.
    outline: Vec<(usize, usize)>,
}

impl Page {
    pub fn open_quote(&mut self) {
        self.containers.push(Container::Quote);
    }

    /// `level` counts from 0. An item nests under the last one of a lower level, inside it or not.
    pub fn open_item(&mut self, marker: String, level: usize) {
        let least = self.innermost_item().map_or(0, |outer| outer.level + 1);
        let level = level.max(least);
        let between = self.outline.iter().filter(|(outer, _)| (least..level).contains(outer));
        let indent = between.map(|(_, width)| width).sum::<usize>().min(INDENT_LIMIT);
        self.containers.push(Container::Item(Item {
            level,
            indent,
            marker,
            lead: String::new(),
            is_started: false,
        }));
    }

    /// Gives the item that has no text yet another marker.
    pub fn set_marker(&mut self, marker: String) {
        if let Some(item) = self.unstarted_item() {
            item.marker = marker;
        }
    }

    /// Says whether there was an item with no text yet, which then begins with `lead`.
    pub fn lead_item(&mut self, lead: &str) -> bool {
        let Some(item) = self.unstarted_item() else { return false };
        item.lead = lead.to_owned();
        true
    }

    pub fn close_container(&mut self) {
        self.containers.pop();
        self.continued = self.continued.min(self.containers.len());
    }

    /// Asks for a blank line before the next block. Lists stay tight.
    pub fn separate(&mut self) {
        self.wants_blank_line |= self.innermost_item().is_none();
    }

    pub fn push(&mut self, block: &str) {
        let is_in_item = self.innermost_item().is_some();
        let was_in_item = !self.outline.is_empty();
        if (self.wants_blank_line || is_in_item != was_in_item) && !self.text.is_empty() {
            self.push_line("", self.continued);
        }
        if !is_in_item {
            self.outline.clear();
        }
        for line in block.split('\n') {
            self.push_line(line, self.containers.len());
        }
        self.wants_blank_line = false;
        self.continued = self.containers.len();
    }

    fn innermost_item(&self) -> Option<&Item> {
        self.containers.iter().rev().find_map(|open| match open {
            Container::Item(item) => Some(item),
            Container::Quote => None,
        })
    }

    fn unstarted_item(&mut self) -> Option<&mut Item> {
        match self.containers.last_mut()? {
            Container::Item(item) if !item.is_started => Some(item),
            _ => None,
        }
    }

    /// How many of the first `depth` containers indent a line, from the innermost out.
    fn shown_containers(&self, depth: usize) -> usize {
        let mut shown = 0;
        let mut width = 0;
        while shown < depth && width < INDENT_LIMIT {
            shown += 1;
            width += self.containers[depth - shown].width();
        }
        shown
    }

    fn push_line(&mut self, line: &str, depth: usize) {
        let shown = self.shown_containers(depth);
        let start = self.text.len();
        for container in &mut self.containers[depth - shown..depth] {
            let width = container.width();
            match container {
                Container::Quote => self.text.push_str("> "),
                Container::Item(Item { is_started: true, .. }) => self.text.extend(repeat_n(' ', width)),
                Container::Item(item) => {
                    self.text.extend(repeat_n(' ', item.indent));
                    self.text.extend([item.marker.as_str(), &item.lead]);
                    item.is_started = true;
                    self.outline.retain(|&(outer, _)| outer < item.level);
                    self.outline.push((item.level, item.marker.len()));
                }
            }
        }
        if line.is_empty() {
            self.text.truncate(start + self.text[start..].trim_end().len());
        }
        self.text.extend([line, "\n"]);
    }

    pub fn finish(mut self) -> String {
        self.text.pop();
        self.text
    }
}
