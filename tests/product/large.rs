//! Long texts, which are indexed in pieces and listed by their previews, and huge images.

use image::{GenericImageView, ImageFormat, Rgba, RgbaImage};

use crate::common::*;

const PIECE: usize = 2 << 20;

#[test]
fn a_long_text_is_found_across_its_pieces_with_and_without_the_index() {
    let cliplog = in_memory();
    let mut text = "filler ".repeat(PIECE / 7 - 1);
    text += "one Straße that spans the cut between two pieces ";
    text += &"other ".repeat(PIECE / 6);
    text += "zanzibar";
    let lines = lines(["older zanzibar", &text, "newer zanzibar"].map(|text| json!({"text": text})));
    cliplog.feed(&["import", "-"], lines);
    let mut mcp = cliplog.mcp();
    for _ in ["by a scan", "by the index"] {
        let mut found = |query, mode| ids(&mcp.search(json!({"query": query, "mode": mode})));
        assert_eq!(found("ONE STRASSE that spans the cut between two", "substring"), [2]);
        assert_eq!(found("zanzibar", "substring"), [3, 2, 1]);
        assert_eq!(found("zanzibar filler", "words"), [2]);
        assert!(found("filler other", "substring").is_empty());
        cliplog.await_index();
    }
    assert_has(&cliplog.json(&["verify"]), json!({"sound": true, "damagedSegments": 0}));
}

#[test]
fn a_preview_shows_what_the_entry_would_and_follows_its_changes() {
    let cliplog = in_memory();
    let (secret, filler) = (token("a1"), "word ".repeat(40_000));
    let id = cliplog.copy(&format!("{secret} blue {filler}")).to_string();
    let mut mcp = cliplog.mcp();
    let mut check = |start: &str| {
        for _ in ["before the preview is stored", "after"] {
            for query in ["", "word"] {
                let listed = mcp.search(json!({"query": query}))["entries"][0].clone();
                assert_has(&listed, json!({"length": start.len() + filler.len(), "truncated": true}));
                assert_eq!(listed["text"], format!("{start}{filler}")[..800]);
            }
            cliplog.await_index();
        }
    };
    check("[secret: github-token] blue ");
    assert!(!cliplog.run(&["search", "--menu"]).contains(&secret));
    assert_holds(&cliplog.run(&["search"]), &secret);
    cliplog.run(&["allow", &id]);
    check(&format!("{secret} blue "));
    cliplog.run(&["disallow", &id]);
    cliplog.configure("[patterns]\ncolour = 'blue'");
    check("[secret: github-token] [secret: colour] ");
    cliplog.run(&["hide", &id]);
    assert!(mcp.texts(json!({})).is_empty());
}

#[test]
fn a_huge_image_is_made_smaller_as_it_is_read() {
    let cliplog = in_memory();
    let colour_at = |x, _| if x < 2001 { Rgba([255, 0, 0, 255]) } else { Rgba([0, 0, 0, 0]) };
    let mut png = std::io::Cursor::new(Vec::new());
    RgbaImage::from_fn(4001, 2401, colour_at).write_to(&mut png, ImageFormat::Png).unwrap();
    cliplog.feed(&["copy", "--format", "image"], png.get_ref());
    let reply = cliplog.mcp().call("clipboard_read", json!({}));
    let shown = image::load_from_memory(&from_base64(&reply["result"]["content"][0]["data"])).unwrap();
    assert_eq!(shown.dimensions(), (2000, 1200));
    assert_eq!(
        [shown.get_pixel(0, 0), shown.get_pixel(1999, 1199)],
        [Rgba([255, 0, 0, 255]), Rgba([255; 4])]
    );
    let cut = &png.get_ref()[..png.get_ref().len() / 2];
    assert_eq!(cliplog.output(&["copy", "--format", "image"], cut).status.code(), Some(2));
}
