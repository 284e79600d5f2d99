//! The histories of other clipboard managers.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use cliplog_fuzz::{
    Parser, copy_folder, fields, fixture, fixture_path, joined, scratch_folder, target, texts,
};
use cliplog_importers::fuzzing as importers;

target!(&[
    Parser { check: ringboard, seeds: ringboard_seeds },
    Parser { check: gpaste_xml, seeds: || ["gpaste.xml", "gpaste-51/history.xml"].map(fixture).into() },
    Parser { check: snapshot, seeds: || vec![joined([&fixture("gpaste-51/history.db")[..512], &[1; 32]])] },
    Parser { check: cliphist, seeds: cliphist_seeds },
    Parser { check: importers::copyq, seeds: copyq_seeds },
    Parser { check: |input| importers::ditto(&fields(input)), seeds: ditto_seeds },
    Parser { check: |input| importers::maccy(&FOLDER.join("store"), &fields(input)), seeds: maccy_seeds },
    Parser { check: gpaste_row, seeds: gpaste_row_seeds },
]);

const IMAGE: &str =
    "gpaste-51/images/history/b7d1b3a1104cc86b1cea310793cf777002db0517281d135a02de079b0ea87c23.png";
const UUID: &str = "00000000-0000-0000-0000-000000000000";
/// Those that an input replaces.
const RINGBOARD_FILES: [&str; 4] =
    ["main.ring", "buckets/(4, 8]", "direct/0004294967297", "metadata/0004294967297"];

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = scratch_folder();
    copy_folder(&fixture_path("ringboard"), &folder);
    let external = folder.join(".store_SUPPORT/_EXTERNAL_DATA");
    fs::create_dir_all(&external).unwrap();
    fs::write(external.join(UUID), "in a file").unwrap();
    folder
});

/// Each file gets one field of the input, or is emptied.
fn write_files(names: &[&str], input: &[u8]) {
    let mut fields = fields(input).into_iter();
    for name in names {
        let path = FOLDER.join(name);
        // Some file systems flush a file that is emptied and written again.
        _ = fs::remove_file(&path);
        fs::write(path, fields.next().unwrap_or_default()).unwrap();
    }
}

fn ringboard(input: &[u8]) {
    write_files(&RINGBOARD_FILES, input);
    importers::ringboard(&FOLDER);
}

fn ringboard_seeds() -> Vec<Vec<u8>> {
    vec![joined(RINGBOARD_FILES.map(|name| fixture(&format!("ringboard/{name}"))))]
}

fn gpaste_xml(input: &[u8]) {
    write_files(&["history.xml"], input);
    importers::gpaste_xml(&FOLDER.join("history.xml"), fixture_path(IMAGE).to_str().unwrap());
}

fn gpaste_row(input: &[u8]) {
    let image = fixture_path(IMAGE);
    importers::gpaste_row(&FOLDER.join("history.db"), image.to_str().unwrap(), &fields(input));
}

fn gpaste_row_seeds() -> Vec<Vec<u8>> {
    vec![
        joined(["Text", "a", "1780000000", "1", "0", "text-html", "<b>a</b>"]),
        joined(["Uris", "/a b\n/c", "1780000000", "0", "0", "gnome-copied-files", "copy\nfile:///c"]),
        joined(["Image", "/a.png", "1780000000", "0", "0"]),
        joined(["Password", "a", "1780000000", "0", "0"]),
    ]
}

fn snapshot(input: &[u8]) {
    write_files(&["history.db", "history.db-wal"], input);
    importers::snapshot(&FOLDER.join("history.db"));
}

fn cliphist(input: &[u8]) {
    if let [line, value] = fields(input)[..] {
        importers::cliphist(line, value);
    }
}

fn cliphist_seeds() -> Vec<Vec<u8>> {
    vec![
        joined(["7\t1780000000\ttext/plain;charset=utf-16", "text"]),
        joined(["8\t1780000000\ttext/uri-list", "file:///a%20b\r\n"]),
        joined([b"9\t[[ binary data ]]".to_vec(), fixture(IMAGE)]),
    ]
}

fn copyq_seeds() -> Vec<Vec<u8>> {
    texts(&[
        r#"{"item":[["text/plain","dGV4dA=="],["text/html","PGI+YTwvYj4="],["image/png",null]]}"#,
        r#"{"item":[["UTF8_STRING","YQ=="],["application/x-copyq-item-pinned",""],["application/x-copyq-tags","YQpi"]]}"#,
        r#"{"item":[["text/plain","YQ=="],["chromium/x-source-url","aHR0cDovL2Ev"],["application/x-own","YQ=="]]}"#,
        r#""emptyTab""#,
    ])
}

fn ditto_seeds() -> Vec<Vec<u8>> {
    let row = ["title...", "", "1780000000", "1", "0", "1.5"];
    let html = "Version:0.9\r\nStartHTML:0\r\nEndHTML:120\r\nStartFragment:100\r\nEndFragment:108\r\n\
        SourceURL:http://a.ex/\r\n<b>a</b>";
    let files = "\x14\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x01\0\0\0C\0:\0\\\0a\0\0\0\0\0";
    let values: [&[&str]; 4] = [
        &["CF_TEXT", "tïtle\0", "CanIncludeInClipboardHistory", "\x01\0\0\0"],
        &["CF_UNICODETEXT", "a\0\0\0", "HTML Format", html, "Biff8", "own", "Ditto Ping", "1"],
        &["CF_HDROP", files],
        &["Rich Text Format", "{\\rtf1 a}\0", "PNG", "png", "CF_DIB", "dib"],
    ];
    values.map(|values| joined(row.iter().chain(values))).into()
}

fn maccy_seeds() -> Vec<Vec<u8>> {
    let row = ["title…", "a", "800000000.5", "700000000", "2", "com.example.app"];
    let in_file = format!("\x02{UUID}\0");
    let values: [&[&str]; 3] = [
        &["public.utf8-plain-text", "\x01title", "public.html", &in_file, "org.p0deje.Maccy", ""],
        &["public.file-url", "file:///a%20b", "public.file-url", "\x01file:///c\0"],
        &["com.apple.is-remote-clipboard", "", "public.rtf", "{\\rtf1 a}", "public.tiff", "tiff"],
    ];
    values.map(|values| joined(row.iter().chain(values))).into()
}
