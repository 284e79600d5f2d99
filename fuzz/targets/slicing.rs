#![no_main]

use cliplog_formats::{excerpt, text_slice};
use cliplog_store::search::Pattern;

libfuzzer_sys::fuzz_target!(|input: (usize, u8, &str, &str)| {
    let (offset, limit, query, text) = (input.0, 4 + usize::from(input.1), input.2, input.3);
    assert!(text.get(text_slice(text.as_bytes(), offset, limit)).is_some());
    let mut joined = String::new();
    while joined.len() < text.len() {
        joined.push_str(&text[text_slice(text.as_bytes(), joined.len(), limit)]);
    }
    assert_eq!(joined, text);
    assert_eq!(excerpt(text, offset, limit).text, String::from_iter(text.chars().skip(offset).take(limit)));
    for pattern in [Pattern::substring(query), Pattern::words(&query[..query.floor_char_boundary(12)])] {
        assert!(pattern.find_all(text).into_iter().all(|found| text.get(found).is_some()));
    }
});
