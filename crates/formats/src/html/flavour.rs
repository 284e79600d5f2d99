//! What a conversion writes.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flavour {
    Plain,
    /// Plain, with each address after its link, and nothing folded away.
    PlainWithLinks,
    Markdown,
}

impl Flavour {
    pub fn is_markdown(self) -> bool {
        self == Self::Markdown
    }
}
