//! What RTF's control words and numbers stand for.

/// Groups that hold no body text.
pub(super) const SKIPPED: [&str; 21] = [
    "colortbl",
    "stylesheet",
    "info",
    "pict",
    "header",
    "headerl",
    "headerr",
    "headerf",
    "footer",
    "footerl",
    "footerr",
    "footerf",
    "fldinst",
    "listtable",
    "listoverridetable",
    "generator",
    "themedata",
    "datastore",
    "nonesttables",
    "xe",
    "tc",
];

pub(super) fn named_character(word: &str) -> Option<char> {
    Some(match word {
        "endash" => '–',
        "emdash" => '—',
        "lquote" => '‘',
        "rquote" => '’',
        "ldblquote" => '“',
        "rdblquote" => '”',
        "bullet" => '•',
        "enspace" | "emspace" | "qmspace" => ' ',
        _ => return None,
    })
}

/// `None` where the font goes by the document's code page.
pub(super) fn code_page_of_charset(charset: i64) -> Option<u16> {
    Some(match charset {
        0 => 1252,
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}
