//! How a copy is spread over a pasteboard's items.

use bytes::Bytes;
use cliplog_formats::RawValue;

pub(crate) const FILE_URL: &str = "public.file-url";

/// The first item has every type, and each further file an item of its own.
pub(crate) fn split(offers: Vec<RawValue>) -> Vec<Vec<RawValue>> {
    let (lists, others): (Vec<_>, Vec<_>) = offers.into_iter().partition(|offer| offer.name == FILE_URL);
    let urls = lists.iter().flat_map(|list| {
        let lines = list.bytes.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
        lines.map(|line| vec![RawValue { name: FILE_URL.into(), bytes: list.bytes.slice_ref(line) }])
    });
    let mut items = Vec::from_iter(urls);
    match items.first_mut() {
        Some(first) => first.extend(others),
        None if others.is_empty() => {}
        None => items.push(others),
    }
    for offer in items.iter_mut().flatten() {
        if offer.name == "public.html" {
            declare_utf8(offer);
        }
    }
    items
}

/// Cocoa reads HTML that names no encoding as Latin-1.
fn declare_utf8(html: &mut RawValue) {
    if str::from_utf8(&html.bytes).is_ok_and(|text| !text.is_ascii() && !text.contains("charset=")) {
        html.bytes = [br#"<meta charset="utf-8">"#, &html.bytes[..]].concat().into();
    }
}

pub(crate) fn join(urls: impl IntoIterator<Item = String>) -> Bytes {
    String::from_iter(urls.into_iter().map(|url| url + "\r\n")).into()
}

/// An application raises the change count when it clears, and adds its types afterwards.
pub(crate) fn count(changes: isize, types: usize) -> crate::counted::Count {
    (changes as u64) << 16 | types.min(0xFFFF) as u64
}

#[cfg(test)]
mod tests {
    use cliplog_formats::{Content, Format, Platform, offers};

    use super::*;

    fn items_of(format: Format, value: &'static str) -> Vec<Vec<String>> {
        let content = Content::from_value(format, value.into()).unwrap();
        let spell = |offer: &RawValue| format!("{} {}", offer.name, String::from_utf8_lossy(&offer.bytes));
        split(RawValue::all(offers(Platform::MacOs, &content, false), Vec::new()))
            .iter()
            .map(|item| item.iter().map(spell).collect())
            .collect()
    }

    #[test]
    fn each_file_gets_an_item() {
        let first = ["public.file-url file:///a%20b", "public.utf8-plain-text /a b\n/c"];
        assert_eq!(items_of(Format::Files, "/a b\n/c"), [&first[..], &["public.file-url file:///c"]]);
        assert_eq!(join(["file:///a".into(), "file:///b".into()]), "file:///a\r\nfile:///b\r\n");
        assert!(split(Vec::new()).is_empty());
    }

    #[test]
    fn html_names_its_encoding() {
        let item = [r#"public.html <meta charset="utf-8"><b>é</b>"#, "public.utf8-plain-text é"];
        assert_eq!(items_of(Format::Html, "<b>é</b>"), [item]);
    }

    #[test]
    fn types_that_come_after_the_clear_are_a_change() {
        assert!(count(7, 0) != count(7, 2) && count(7, 2) != count(8, 2));
    }
}
