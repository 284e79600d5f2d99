#![no_main]

use cliplog_formats::Encoding::*;
use cliplog_formats::{Content, Format, Platform, Representation, offers};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let encodings = [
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
    let Some((&choice, bytes)) = input.split_first() else { return };
    let value = Representation::new(encodings[usize::from(choice) % encodings.len()], bytes.to_vec());
    // A few bytes can declare an image that is within the limit, and only slow.
    if cliplog_formats::picture::dimensions(&value)
        .is_ok_and(|(width, height)| u64::from(width) * u64::from(height) > 1 << 16)
    {
        return;
    }
    for format in
        [value.format(), Format::Markdown].into_iter().filter(|format| format.source() == value.format())
    {
        assert!(
            format == Format::Image
                || value.value(format).ok().is_none_or(|text| str::from_utf8(&text).is_ok())
        );
    }
    let content = Content::from_iter([value]);
    drop((content.kind(), content.text()));
    for platform in [Platform::Linux, Platform::MacOs, Platform::Windows] {
        offers(platform, &content, false);
    }
});
