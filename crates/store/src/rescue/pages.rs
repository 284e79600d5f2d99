//! redb's pages as they lie in its file, read with no trust in them. Its `docs/design.md` has the layout.

use std::ops::Range;

use cliplog_formats::REPRESENTATION_LIMIT;
use twox_hash::XxHash3_128;

use crate::disk::File;
use crate::error::Result;

pub(super) const PAGE: u64 = 4096;
const REGION: u64 = 1 << 32;
const LEAF: u8 = 1;
const BRANCH: u8 = 2;
/// No value is longer than the largest blob.
const LONGEST_VALUE: u64 = REPRESENTATION_LIMIT as u64 + PAGE;

/// A run of the file's bytes.
pub(super) type Span = Range<u64>;

pub(super) struct Pages {
    file: File,
    pub len: u64,
}

/// The widths of a table's keys and values, where they are fixed.
#[derive(Clone, Copy)]
pub(super) struct Widths {
    pub key: Option<u64>,
    pub value: Option<u64>,
}

/// Where a page is, and what its checksum should be.
#[derive(Clone, Copy)]
pub(super) struct PageRef {
    pub offset: u64,
    pub checksum: u128,
}

pub(super) struct Row {
    pub key: Span,
    pub value: Span,
}

/// Each child holds the keys up to its own in `keys`, and the last child the rest.
pub(super) struct Branch {
    pub children: Vec<PageRef>,
    pub keys: Vec<Span>,
}

/// A little-endian number of up to eight bytes.
pub(super) fn number(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

pub(super) fn checksum(bytes: &[u8]) -> u128 {
    XxHash3_128::oneshot(bytes)
}

impl PageRef {
    /// From a page number and a checksum.
    pub fn new(page: &[u8], checksum: &[u8]) -> Option<Self> {
        let page = number(page);
        let order = page >> 59;
        let index = page & (0xF_FFFF >> order);
        let region = (page >> 20) & 0xF_FFFF;
        let offset = PAGE + region * REGION + index * (PAGE << order);
        Some(Self { offset, checksum: u128::from_le_bytes(checksum.try_into().ok()?) })
    }
}

/// Where each of `count` fields in a row ends, from the start of the page.
fn ends(count: u64, width: Option<u64>, start: u64, listed: &[u8]) -> Vec<u64> {
    match width {
        Some(width) => (1..=count).map(|place| start + place * width).collect(),
        None => listed.chunks(4).take(count as usize).map(number).collect(),
    }
}

fn spans(offset: u64, start: u64, ends: &[u64]) -> impl Iterator<Item = Span> {
    let starts = [start].into_iter().chain(ends.iter().copied());
    starts.zip(ends).map(move |(start, end)| offset + start..offset + end)
}

impl Pages {
    pub fn new(file: File) -> Result<Self> {
        Ok(Self { len: file.len()?, file })
    }

    /// What is past the end, or on a bad sector, reads as zeros. A senseless span reads as nothing.
    pub fn read(&self, span: &Span) -> Vec<u8> {
        let length = span.end.saturating_sub(span.start);
        let mut bytes = vec![0; if length > LONGEST_VALUE { 0 } else { length as usize }];
        let present = bytes.len().min(self.len.saturating_sub(span.start) as usize);
        if present > 0 && self.file.read(span.start, &mut bytes[..present]).is_err() {
            bytes.fill(0);
        }
        bytes
    }

    /// How many rows or keys the page has, where it is of this kind.
    fn count(&self, offset: u64, kind: u8) -> Option<u64> {
        let head = self.read(&(offset..offset + 4));
        let count = number(&head[2..]);
        (head[0] == kind && (1..PAGE).contains(&count)).then_some(count)
    }

    pub fn leaf(&self, offset: u64, widths: Widths) -> Option<Vec<Row>> {
        let count = self.count(offset, LEAF)?;
        let list_size = |width: Option<u64>| if width.is_none() { 4 * count } else { 0 };
        let keys_start = 4 + list_size(widths.key) + list_size(widths.value);
        let lists = self.read(&(offset + 4..offset + keys_start));
        let (key_list, value_list) = lists.split_at(list_size(widths.key) as usize);
        let key_ends = ends(count, widths.key, keys_start, key_list);
        let values_start = *key_ends.last()?;
        let value_ends = ends(count, widths.value, values_start, value_list);
        let pairs = spans(offset, keys_start, &key_ends).zip(spans(offset, values_start, &value_ends));
        Some(pairs.map(|(key, value)| Row { key, value }).collect())
    }

    fn branch(&self, offset: u64, widths: Widths) -> Option<Branch> {
        let count = self.count(offset, BRANCH)?;
        let children = count as usize + 1;
        let keys_start = 8 + 24 * children as u64 + if widths.key.is_none() { 4 * count } else { 0 };
        let head = self.read(&(offset + 8..offset + keys_start));
        let (checksums, rest) = head.split_at(16 * children);
        let (pages, key_list) = rest.split_at(8 * children);
        let links =
            pages.chunks(8).zip(checksums.chunks(16)).map(|(page, checksum)| PageRef::new(page, checksum));
        let keys = spans(offset, keys_start, &ends(count, widths.key, keys_start, key_list)).collect();
        Some(Branch { children: links.collect::<Option<_>>()?, keys })
    }

    /// As [`Self::leaf`], where the page's checksum holds.
    pub fn sound_leaf(&self, page: PageRef, widths: Widths) -> Option<Vec<Row>> {
        let rows = self.leaf(page.offset, widths)?;
        self.is_sound(page, rows.last()?.value.end).then_some(rows)
    }

    /// As [`Self::branch`], where the page's checksum holds.
    pub fn sound_branch(&self, page: PageRef, widths: Widths) -> Option<Branch> {
        let branch = self.branch(page.offset, widths)?;
        self.is_sound(page, branch.keys.last()?.end).then_some(branch)
    }

    /// `end` is that of the page's last field.
    fn is_sound(&self, page: PageRef, end: u64) -> bool {
        checksum(&self.read(&(page.offset..end))) == page.checksum
    }

    /// The keys of a leaf whose keys are numbers, which stand side by side.
    pub fn keys(&self, rows: &[Row]) -> Vec<u64> {
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return Vec::new() };
        let width = (first.key.end - first.key.start) as usize;
        self.read(&(first.key.start..last.key.end)).chunks(width).map(number).collect()
    }
}
