//! Walking the last commit's trees as far as their checksums hold. What they no longer reach are holes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;

use super::pages::{PageRef, Pages, Span, Widths, checksum, number};

const COMMITS: [u64; 2] = [64, 192];
const COMMIT_SIZE: u64 = 128;
/// A name, and a table's definition.
const CATALOGUE: Widths = Widths { key: None, value: None };

/// What is certain of a table whose keys are numbers.
#[derive(Default)]
pub(super) struct Table {
    pub rows: BTreeMap<u64, Span>,
    pub length: Option<u64>,
    holes: Vec<RangeInclusive<u64>>,
    /// The pages that were reached, sound or not.
    pub reached: HashSet<u64>,
}

impl Table {
    pub fn unknown() -> Self {
        Self { holes: vec![0..=u64::MAX], ..Self::default() }
    }

    pub fn is_whole(&self) -> bool {
        self.holes.is_empty()
    }

    pub fn is_in_hole(&self, key: u64) -> bool {
        let place = self.holes.partition_point(|hole| *hole.end() < key);
        self.holes.get(place).is_some_and(|hole| hole.contains(&key))
    }

    pub fn surely_lacks(&self, key: u64) -> bool {
        !self.rows.contains_key(&key) && !self.is_in_hole(key)
    }

    fn walk(&mut self, pages: &Pages, page: PageRef, widths: Widths, keys: RangeInclusive<u64>) {
        self.reached.insert(page.offset);
        if let Some(rows) = pages.sound_leaf(page, widths) {
            let values = rows.iter().map(|row| row.value.clone());
            self.rows.extend(pages.keys(&rows).into_iter().zip(values));
            return;
        }
        let Some(branch) = pages.sound_branch(page, widths) else {
            self.holes.push(keys);
            return;
        };
        let lasts = branch.keys.iter().map(|key| number(&pages.read(key))).chain([*keys.end()]);
        let mut first = *keys.start();
        for (child, last) in branch.children.into_iter().zip(lasts) {
            self.walk(pages, child, widths, first..=last);
            first = last.saturating_add(1);
        }
    }
}

/// The tables' definitions by name, as far as they can be found.
pub(super) struct Catalogue<'p> {
    pages: &'p Pages,
    definitions: HashMap<Vec<u8>, Vec<u8>>,
}

impl<'p> Catalogue<'p> {
    pub fn read(pages: &'p Pages) -> Self {
        let mut catalogue = Self { pages, definitions: HashMap::new() };
        if let Some(root) = last_root(pages) {
            catalogue.walk(root);
        }
        catalogue
    }

    fn walk(&mut self, page: PageRef) {
        let pages = self.pages;
        if let Some(rows) = pages.sound_leaf(page, CATALOGUE) {
            for row in rows {
                self.definitions.insert(pages.read(&row.key), pages.read(&row.value));
            }
        } else if let Some(branch) = pages.sound_branch(page, CATALOGUE) {
            for child in branch.children {
                self.walk(child);
            }
        }
    }

    /// A definition is the table's type, its length, whether it has a root, and the reference to that.
    pub fn table(&self, name: &str, widths: Widths) -> Table {
        let Some(definition) = self.definitions.get(name.as_bytes()).filter(|bytes| bytes.len() >= 34) else {
            return Table::unknown();
        };
        let mut table = Table { length: Some(number(&definition[1..9])), ..Table::default() };
        let has_root = definition[9] != 0;
        if has_root && let Some(root) = PageRef::new(&definition[10..18], &definition[18..34]) {
            table.walk(self.pages, root, widths, 0..=u64::MAX);
        }
        table
    }
}

/// Where either commit is damaged, the other may be the older one, from before a forget. Neither is used.
fn last_root(pages: &Pages) -> Option<PageRef> {
    let commits = COMMITS.map(|offset| pages.read(&(offset..offset + COMMIT_SIZE)));
    let is_sound = |commit: &Vec<u8>| checksum(&commit[..112]).to_le_bytes() == commit[112..];
    if !commits.iter().all(is_sound) {
        return None;
    }
    let transaction_id = |commit: &&Vec<u8>| number(&commit[104..112]);
    let last = commits.iter().max_by_key(transaction_id)?;
    PageRef::new(&last[8..16], &last[16..32])
}
