//! Variables.

use cliplog_formats::excerpt;
use cliplog_protocol::model::{EntryId, Holding, Variable, VariableKind, VariableSummary};

use super::audience::View;
use crate::rules::{Item, StoredVariable};

const PREVIEW_CHARACTERS: usize = 80;

/// Says whether an entry is hidden.
type IsHidden<'h> = &'h dyn Fn(EntryId) -> bool;

impl View {
    /// A guest gets no text that is private or comes from a hidden entry, and no variable that has only such.
    pub fn variable(
        &self,
        name: &str,
        stored: StoredVariable,
        is_hidden: IsHidden,
    ) -> Option<StoredVariable> {
        self.see_variable(name, stored, is_hidden).map(|(seen, _)| seen)
    }

    /// Also says whether anything in it was masked.
    fn see_variable(
        &self,
        name: &str,
        stored: StoredVariable,
        is_hidden: IsHidden,
    ) -> Option<(StoredVariable, bool)> {
        if !self.masks() {
            return Some((stored, false));
        }
        let is_shown = |item: &&Item| !(self.is_guest() && item.origin.is_hidden_from_guests(is_hidden));
        let mask =
            |item: &Item| Item { text: self.text(&item.text).into_owned(), origin: item.origin.clone() };
        let shown = Vec::from_iter(stored.items.iter().filter(is_shown).map(mask));
        let is_wholly_private = shown.is_empty() && !stored.items.is_empty();
        if is_wholly_private || !self.shows_name(name) {
            return None;
        }
        let is_masked =
            stored.items.iter().filter(is_shown).zip(&shown).any(|(item, seen)| item.text != seen.text);
        Some((stored.with_items(shown)?, is_masked))
    }

    pub fn variable_summary(
        &self,
        name: String,
        stored: StoredVariable,
        is_hidden: IsHidden,
    ) -> Option<VariableSummary> {
        let (seen, masked) = self.see_variable(&name, stored, is_hidden)?;
        let holding = seen.holding();
        let kind = match holding {
            Holding::Value(_) => VariableKind::Text,
            Holding::Items(_) => VariableKind::List,
        };
        let joined = holding.joined();
        let preview = excerpt(&joined, 0, PREVIEW_CHARACTERS);
        let truncated = preview.is_cut();
        Some(VariableSummary {
            name,
            kind,
            preview: preview.text.to_owned(),
            length: holding.length(),
            truncated,
            masked,
        })
    }

    /// At most `characters` from `offset`. Both count through a list's items, so one can be split.
    pub fn variable_part(
        &self,
        name: &str,
        stored: StoredVariable,
        is_hidden: IsHidden,
        offset: usize,
        characters: usize,
    ) -> Option<Variable> {
        let (seen, masked) = self.see_variable(name, stored, is_hidden)?;
        let end = offset.saturating_add(characters);
        let mut pieces = Vec::new();
        let mut length = 0;
        for Item { text, .. } in &seen.items {
            let skipped = offset.saturating_sub(length);
            let room = end.saturating_sub(length.max(offset));
            let piece = excerpt(text, skipped, room);
            let is_empty_item_within = text.is_empty() && (offset..end).contains(&length);
            if !piece.text.is_empty() || is_empty_item_within {
                pieces.push(piece.text.to_owned());
            }
            length += piece.length;
        }
        let holding = seen.holding_of(pieces);
        let truncated = holding.length() < length;
        let next_offset = (end < length).then_some(end);
        Some(Variable { name: name.to_owned(), holding, length, truncated, masked, next_offset })
    }
}
