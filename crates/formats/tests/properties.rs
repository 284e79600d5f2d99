use cliplog_formats::Encoding::*;
use cliplog_formats::{Content, Format, Platform, Representation, excerpt, html, offers, text_slice};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn slices_join_to_the_value(text in "\\PC{0,60}", limit in 4..20usize) {
        let mut joined = String::new();
        let mut offset = 0;
        while offset < text.len() {
            let range = text_slice(text.as_bytes(), offset, limit);
            prop_assert!((1..=limit).contains(&range.len()));
            offset = range.end;
            joined.push_str(&text[range]);
        }
        prop_assert_eq!(joined, text);
    }

    #[test]
    fn a_slice_from_anywhere_is_whole_characters(text in "\\PC{0,20}", offset in 0..90usize, limit in 4..9usize) {
        prop_assert!(text.get(text_slice(text.as_bytes(), offset, limit)).is_some());
    }

    #[test]
    fn an_excerpt_counts_characters(text in "\\PC{0,30}", offset in 0..40usize, limit in 0..40usize) {
        let expected: String = text.chars().skip(offset).take(limit).collect();
        prop_assert_eq!(excerpt(&text, offset, limit).text, expected);
    }

    #[test]
    fn paths_survive_a_uri_list(names in prop::collection::vec("[^\\pC:\\\\/]{1,12}", 1..4)) {
        let paths = names.iter().map(|name| format!("/{name}")).collect::<Vec<_>>().join("\n");
        let content = Content::from_value(Format::Files, paths.clone().into()).unwrap();
        prop_assert_eq!(content.text(), paths);
    }

    #[test]
    fn tag_soup_loses_no_text(soup in "(</?(p|b|a|li|ul|ol|td|tr|table|pre|h1|blockquote|div|br|hr|s|sup|sub|q|ruby|rt|math|mi|mfrac)>|x){0,60}") {
        let count = |text: &str| text.matches('x').count();
        prop_assert_eq!(count(&html::to_text(&soup)), count(&soup));
        prop_assert_eq!(count(&html::to_markdown(&soup).unwrap()), count(&soup));
    }

    #[test]
    fn markdown_renders_as_the_text_it_was_made_from(lines in prop::collection::vec("[-a1#>+*_~`.)=&;!:\\[\\](<\\\\ ]{1,9}", 1..3)) {
        let escaped = lines.iter().map(|line| line.replace('&', "&amp;").replace('<', "&lt;"));
        let page = Vec::from_iter(escaped).join("<br>");
        let written = Content::from_value(Format::Markdown, html::to_markdown(&page).unwrap().into()).unwrap();
        prop_assert_eq!(written.text(), html::to_text(&page));
    }

    #[test]
    fn any_bytes_are_offered_back_exactly(bytes in prop::collection::vec(any::<u8>(), 1..80)) {
        for encoding in [Utf8, Latin1, Html, Rtf, Png, Jpeg, UriList] {
            let content = Content::from_iter([Representation::new(encoding, bytes.clone())]);
            prop_assert!(offers(Platform::Linux, &content, false).iter().any(|offer| offer.bytes == bytes));
        }
    }
}
