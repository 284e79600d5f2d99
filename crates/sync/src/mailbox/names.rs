//! The names of a mailbox's files. A name only says what is worth reading; the envelope is what counts.

use std::ops::Range;

use super::files::File;
use crate::codec::random_number;
use crate::merge::{Stream, Writer};

const PREFIX: &str = "cliplog-";

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Card,
    Parcel(Stream, Range<u64>),
}

/// A file whose name is one of ours.
pub struct MailboxFile {
    pub file: File,
    pub writer: Writer,
    pub kind: Kind,
}

pub fn new_name(writer: Writer, kind: &Kind) -> String {
    let (word, span) = match kind {
        Kind::Card => ("card", 0..0),
        Kind::Parcel(Stream::Tombstones, span) => ("tombstones", span.clone()),
        Kind::Parcel(Stream::Entries, span) => ("entries", span.clone()),
        Kind::Parcel(Stream::Variables, span) => ("variables", span.clone()),
    };
    format!("{PREFIX}{writer:016x}-{word}-{}-{}-{:08x}.bin", span.start, span.end, random_number() as u32)
}

impl MailboxFile {
    /// A conflict copy has more before or after the name. A file that is still arriving is passed over.
    pub fn of(file: File) -> Option<Self> {
        let (_, rest) = file.name.split_once(PREFIX).filter(|_| !file.name.starts_with(['.', '~']))?;
        let mut fields = rest.split('-');
        let writer = Writer::from_str_radix(fields.next()?, 16).ok()?;
        let word = fields.next()?;
        let span = fields.next()?.parse().ok()?..fields.next()?.parse().ok()?;
        let kind = match word {
            "card" => Kind::Card,
            "tombstones" => Kind::Parcel(Stream::Tombstones, span),
            "entries" => Kind::Parcel(Stream::Entries, span),
            "variables" => Kind::Parcel(Stream::Variables, span),
            _ => return None,
        };
        Some(Self { file, writer, kind })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conflict_copy_is_read_and_a_file_in_transit_is_not() {
        let kind = Kind::Parcel(Stream::Entries, 5..90);
        let name = new_name(0xab, &kind);
        let read = |name| {
            MailboxFile::of(File { name, size: 0, changed_at: 0 }).map(|named| (named.writer, named.kind))
        };
        for ending in [".bin", ".sync-conflict-20260301-101500-ABCDEFG.bin", " (conflicted copy).bin"] {
            assert_eq!(read(name.replace(".bin", ending)), Some((0xab, kind.clone())));
        }
        assert_eq!(read(format!("Copy of {name}")), Some((0xab, kind)));
        for other in
            [format!(".syncthing.{name}.tmp"), format!("~syncthing~{name}.tmp"), "cliplog-notes.txt".into()]
        {
            assert_eq!(read(other), None);
        }
    }
}
