//! File lists: URIs on the clipboard, paths for people.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::Error;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b':');

/// The URIs of a list, without comments and without GNOME's leading `copy` or `cut`.
pub(crate) fn uris(list: &str) -> impl Iterator<Item = &str> {
    list.split(['\r', '\n', '\0']).filter(|line| !line.starts_with('#') && line.contains(':'))
}

/// The local paths of a list, one a line. Browsers offer web links under the same type.
pub(crate) fn paths(list: &[u8]) -> Result<String, Error> {
    let mut paths = String::new();
    for uri in uris(&String::from_utf8_lossy(list)) {
        let Some(rest) = uri.strip_prefix("file:") else { continue };
        let path = rest.strip_prefix("//localhost").filter(|path| path.starts_with('/'));
        let path = path.or(rest.strip_prefix("//").filter(|path| path.starts_with('/'))).unwrap_or(rest);
        if !paths.is_empty() {
            paths.push('\n');
        }
        // A line break inside a name stays escaped, or it would read as a second file.
        let path = percent_decode_str(path).decode_utf8_lossy().replace('\n', "%0A");
        paths.push_str(path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(&path));
    }
    if paths.is_empty() { Err(Error::Undecodable) } else { Ok(paths) }
}

pub(crate) fn uri_list(paths: &str) -> Result<String, Error> {
    let uri = |path: &str| {
        let path = match path {
            _ if has_drive(path) => format!("/{}", path.replace('\\', "/")),
            _ if path.starts_with('/') => path.to_owned(),
            _ if is_absolute(path) => path.replace('\\', "/"),
            _ => return Err(Error::Undecodable),
        };
        Ok(format!("file://{}\r\n", utf8_percent_encode(&path, ESCAPED)))
    };
    paths.trim_start_matches('\u{feff}').lines().filter(|line| !line.is_empty()).map(uri).collect()
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.starts_with(r"\\") || has_drive(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic())
}
