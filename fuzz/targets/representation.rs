//! What an application puts on the clipboard, and what a caller writes.

#![no_main]

use std::io::Cursor;

use cliplog_formats::Encoding::{self, *};
use cliplog_formats::{Content, Format, Platform, Representation, offers, picture};
use cliplog_fuzz::{Parser, fixture, literals_in, target, texts};
use image::{DynamicImage, ImageFormat, RgbaImage};

target!(&[
    Parser { check: markup, seeds: markup_seeds },
    Parser { check: representation, seeds: representation_seeds },
    Parser { check: raw_types, seeds: raw_types_seeds },
]);

const ENCODINGS: [Encoding; 15] = [
    Utf8,
    Latin1,
    WindowsText,
    Html,
    WindowsHtml,
    Rtf,
    Png,
    Jpeg,
    Webp,
    Bmp,
    Tiff,
    Dib,
    UriList,
    GnomeFiles,
    WindowsFiles,
];
const PLATFORMS: [Platform; 3] = [Platform::Linux, Platform::MacOs, Platform::Windows];
const MARKUP: [Format; 4] = [Format::Html, Format::Rtf, Format::Markdown, Format::Files];
/// A few bytes can declare an image that is within the product's limit, and only slow.
const PIXEL_LIMIT: u64 = 1 << 12;

fn markup(input: &[u8]) {
    let Some((&choice, bytes)) = input.split_first() else { return };
    let format = MARKUP[usize::from(choice) % MARKUP.len()];
    let Ok(content) = Content::from_value(format, bytes.to_vec().into()) else { return };
    if let Some(html) = content.get(Format::Html) {
        check_text(html, Format::Markdown);
    }
}

fn markup_seeds() -> Vec<Vec<u8>> {
    let pages = ["calc.html", "chromium.html"].map(fixture);
    let with_choice = |seed: Vec<u8>| {
        let choice = match () {
            () if seed.contains(&b'<') => 0,
            () if seed.contains(&b'\\') => 1,
            () => 2,
        };
        [vec![choice], seed].concat()
    };
    literals_in("crates/formats/tests").into_iter().chain(pages).map(with_choice).collect()
}

fn representation(input: &[u8]) {
    let Some((&choice, bytes)) = input.split_first() else { return };
    let encoding = ENCODINGS[usize::from(choice) % ENCODINGS.len()];
    let value =
        Representation::new(encoding, if encoding == Png { with_checksums(bytes) } else { bytes.into() });
    if value.format() == Format::Image {
        let Ok((width, height)) = picture::dimensions(&value) else { return };
        if u64::from(width) * u64::from(height) > PIXEL_LIMIT {
            return;
        }
        check_image(&value, (width, height));
    } else {
        check_text(&value, value.format());
    }
    _ = value.source_address();
    let content = Content::from_iter([value]);
    drop((content.kind(), content.text()));
    for platform in PLATFORMS {
        offers(platform, &content, false);
    }
}

fn check_text(value: &Representation, format: Format) {
    if let Ok(text) = value.value(format) {
        assert!(str::from_utf8(&text).is_ok());
    }
}

fn check_image(image: &Representation, (width, height): (u32, u32)) {
    if let Ok(thumbnail) = picture::thumbnail(image, 4, 4) {
        assert!(thumbnail.width() <= 4 && thumbnail.height() <= 4);
    }
    // Only this reads a PNG row by row, and it is slow.
    if width * height <= 256 {
        _ = picture::for_recognition(image);
    }
}

/// The same PNG, with each chunk's CRC put right.
fn with_checksums(png: &[u8]) -> Vec<u8> {
    let mut png = png.to_vec();
    let mut rest = png.get_mut(8..).unwrap_or_default();
    while let Some((length, chunk)) = rest.split_first_chunk_mut()
        && let Some((covered, after)) = chunk.split_at_mut_checked(4 + u32::from_be_bytes(*length) as usize)
        && let Some((checksum, next)) = after.split_first_chunk_mut()
    {
        *checksum = crc32(covered).to_be_bytes();
        rest = next;
    }
    png
}

fn crc32(bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| (crc >> 1) ^ (0xEDB8_8320 * (crc & 1));
    !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))
}

fn representation_seeds() -> Vec<Vec<u8>> {
    let pixels = DynamicImage::from(RgbaImage::from_fn(3, 2, |x, y| [x as u8, y as u8, 9, 200].into()));
    let mut values =
        vec![Representation::new(Png, &include_bytes!("../../crates/formats/tests/interlaced.png")[..])];
    for pixels in [pixels.to_rgb8().into(), pixels.to_luma8().into(), pixels] {
        use ImageFormat as F;
        for (encoding, format) in
            [(Png, F::Png), (Jpeg, F::Jpeg), (Webp, F::WebP), (Bmp, F::Bmp), (Tiff, F::Tiff)]
        {
            let mut file = Cursor::new(Vec::new());
            if pixels.write_to(&mut file, format).is_ok() {
                values.push(Representation::new(encoding, file.into_inner()));
            }
        }
    }
    let bitmaps = values.iter().filter(|value| value.encoding == Bmp);
    values.extend(Vec::from_iter(bitmaps.map(|bmp| Representation::new(Dib, bmp.bytes.slice(14..)))));
    for (format, text) in
        [(Format::Html, "<b>é</b>"), (Format::Rtf, r"{\rtf1 a}"), (Format::Files, "/a b\n/c")]
    {
        let content = Content::from_value(format, text.into()).unwrap();
        for platform in PLATFORMS {
            for offer in offers(platform, &content, false) {
                values.extend(
                    platform.encoding_of(offer.name).map(|own| Representation::new(own, offer.bytes)),
                );
            }
        }
    }
    let choice = |encoding| ENCODINGS.iter().position(|&own| own == encoding).unwrap() as u8;
    values.iter().map(|value| [&[choice(value.encoding)], &value.bytes[..]].concat()).collect()
}

/// The first line has the offered types, with tabs between them. The rest is the value of each.
fn raw_types(input: &[u8]) {
    let Some(end) = input.iter().position(|&byte| byte == b'\n') else { return };
    let names = Vec::from_iter(String::from_utf8_lossy(&input[..end]).split('\t').map(str::to_owned));
    let bytes = &input[end + 1..];
    Platform::address_in(bytes);
    for platform in PLATFORMS {
        for name in platform.app_types(&names) {
            assert!(!platform.is_marker(name), "a password's marker is kept as a format");
        }
        for format in Format::OFFERED {
            for source in platform.sources(&names, format) {
                source.representation(bytes.to_vec().into());
            }
        }
    }
}

fn raw_types_seeds() -> Vec<Vec<u8>> {
    let others = texts(&[
        "TARGETS\tUTF8_STRING\tx-kde-passwordManagerHint\timage/svg+xml\timage/png\na",
        "CF_UNICODETEXT\tHTML Format\tBiff8\tExcludeClipboardContentFromMonitorProcessing\na\0",
        "public.utf8-plain-text\tpublic.file-url\torg.nspasteboard.ConcealedType\nfile:///a",
    ]);
    [others, vec![b"text/html;charset=utf-16\n\xff\xfea\0".into()]].concat()
}
