//! What the fuzz targets share. A target holds several parsers, and an input's first byte picks one.

use std::path::{Path, PathBuf};
use std::{env, fs, process};

const SEPARATOR: &[u8] = b"\x1e\x1f";

pub struct Parser {
    /// Panics where a property does not hold.
    pub check: fn(&[u8]),
    /// Valid inputs, with which the fuzzer gets past magic numbers and checksums.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Makes a fuzz target of a list of [`Parser`]s.
#[macro_export]
macro_rules! target {
    ($parsers:expr) => {
        libfuzzer_sys::fuzz_target!(init: $crate::write_seeds($parsers), |input: &[u8]| {
            $crate::check($parsers, input)
        });
    };
}

pub fn check(parsers: &[Parser], input: &[u8]) {
    if let Some((&choice, bytes)) = input.split_first()
        && let Some(parser) = parsers.get(usize::from(choice))
    {
        (parser.check)(bytes);
    }
}

/// Into the folder that `scripts/fuzz` names.
pub fn write_seeds(parsers: &[Parser]) {
    let Some(folder) = env::var_os("CLIPLOG_FUZZ_SEEDS").map(PathBuf::from) else { return };
    for (choice, parser) in (0u8..).zip(parsers) {
        for (number, seed) in (parser.seeds)().into_iter().enumerate() {
            fs::write(folder.join(format!("seed-{choice}-{number}")), [vec![choice], seed].concat()).unwrap();
        }
    }
}

/// Splits an input into several, at each [`SEPARATOR`].
pub fn fields(mut input: &[u8]) -> Vec<&[u8]> {
    let mut fields = Vec::new();
    while let Some(end) = input.windows(SEPARATOR.len()).position(|bytes| bytes == SEPARATOR) {
        fields.push(&input[..end]);
        input = &input[end + SEPARATOR.len()..];
    }
    fields.push(input);
    fields
}

/// The input that has these [`fields`].
pub fn joined(fields: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    Vec::from_iter(fields.into_iter().map(|field| field.as_ref().to_vec())).join(SEPARATOR)
}

fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn fixture_path(name: &str) -> PathBuf {
    project().join("tests/fixtures").join(name)
}

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(fixture_path(name)).unwrap()
}

pub fn texts(seeds: &[&str]) -> Vec<Vec<u8>> {
    seeds.iter().map(|seed| seed.as_bytes().to_vec()).collect()
}

/// The string literals of the code in a folder of the project, roughly. Its tests have the odd cases.
pub fn literals_in(folder: &str) -> Vec<Vec<u8>> {
    let mut literals = Vec::new();
    for file in fs::read_dir(project().join(folder)).unwrap() {
        let path = file.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            literals.extend(fs::read_to_string(path).unwrap().lines().filter_map(literal_in));
        }
    }
    literals
}

fn literal_in(line: &str) -> Option<Vec<u8>> {
    let (before, rest) = line.split_once('"')?;
    let (literal, _) = rest.rsplit_once('"')?;
    if before.ends_with(['r', '#']) {
        return Some(literal.into());
    }
    Some(literal.replace(r"\n", "\n").replace(r#"\""#, "\"").replace(r"\\", r"\").into())
}

/// A folder of this process's own. It stays, since libFuzzer ends without unwinding.
pub fn scratch_folder() -> PathBuf {
    let folder = env::current_exe().unwrap().with_file_name(format!("fuzz-scratch/{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    folder
}

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for file in fs::read_dir(from).unwrap() {
        let file = file.unwrap();
        let copy = to.join(file.file_name());
        if file.path().is_dir() {
            copy_folder(&file.path(), &copy);
        } else {
            fs::copy(file.path(), copy).unwrap();
        }
    }
}
