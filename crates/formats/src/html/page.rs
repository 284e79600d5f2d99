//! Finished blocks, laid out inside their lists and quotations.

/// Deeper containers add no indentation, which bounds the output.
const INDENTED_LEVELS: usize = 8;

enum Container {
    Quote,
    /// The marker goes on the item's first line, and spaces of its width on the rest.
    Item {
        marker: String,
        started: bool,
    },
}

#[derive(Default)]
pub(super) struct Page {
    text: String,
    containers: Vec<Container>,
    wants_blank_line: bool,
    /// The containers that were open around the last block and still are.
    continued: usize,
}

impl Page {
    pub fn open_quote(&mut self) {
        self.containers.push(Container::Quote);
    }

    pub fn open_item(&mut self, marker: String) {
        self.containers.push(Container::Item { marker, started: false });
    }

    pub fn close_container(&mut self) {
        self.containers.pop();
        self.continued = self.continued.min(self.containers.len());
    }

    /// Asks for a blank line before the next block. Lists stay tight.
    pub fn separate(&mut self) {
        self.wants_blank_line |= !self.containers.iter().any(|open| matches!(open, Container::Item { .. }));
    }

    pub fn push(&mut self, block: &str) {
        if self.wants_blank_line && !self.text.is_empty() {
            self.push_line("", self.continued);
        }
        block.split('\n').for_each(|line| self.push_line(line, self.containers.len()));
        (self.wants_blank_line, self.continued) = (false, self.containers.len());
    }

    fn push_line(&mut self, line: &str, depth: usize) {
        let mut prefix = String::new();
        for container in &mut self.containers[depth.saturating_sub(INDENTED_LEVELS)..depth] {
            match container {
                Container::Quote => prefix.push_str("> "),
                Container::Item { marker, started: true } => prefix.push_str(&" ".repeat(marker.len())),
                Container::Item { marker, started } => {
                    prefix.push_str(marker);
                    *started = true;
                }
            }
        }
        self.text.extend([if line.is_empty() { prefix.trim_end() } else { &prefix }, line, "\n"]);
    }

    pub fn finish(mut self) -> String {
        self.text.pop();
        self.text
    }
}
