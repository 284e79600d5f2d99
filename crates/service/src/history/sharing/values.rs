//! Copies as they travel. What arrives is held to the limits of a copy.

use cliplog_formats::{
    APP_BYTES_LIMIT, APP_TYPES_LIMIT, COPY_LIMIT, Content, Encoding, Format, REPRESENTATION_LIMIT, RawValue,
    Representation, TYPE_NAME_LIMIT,
};
use cliplog_sync::merge::{ByteBuf, Details, Value};

use crate::settings::Config;

const LABEL_LIMIT: usize = 256;

pub(super) fn size_limit(config: &Config) -> usize {
    config.sync.max_entry.0.min(COPY_LIMIT as u64) as usize
}

/// A path means nothing on another device, or names another file there, so it travels as text.
fn without_files(content: Content) -> Content {
    let Some(files) = content.get(Format::Files) else { return content };
    let paths = files.decode().map(|paths| Representation::new(Encoding::Utf8, paths.into_owned()));
    let others = content.iter().filter(|value| value.format() != Format::Files).cloned();
    others.chain(paths.ok()).collect()
}

pub(super) fn value_of(content: Content) -> Value {
    without_files(content).iter().map(|value| (value.encoding, value.bytes.to_vec().into())).collect()
}

/// `None` where it is empty, or over a limit.
pub(super) fn content_of(value: Value, config: &Config) -> Option<Content> {
    let representation =
        |(encoding, bytes): (Encoding, ByteBuf)| Representation::new(encoding, bytes.into_vec());
    let content = without_files(value.into_iter().map(representation).collect());
    let fits = (1..=size_limit(config)).contains(&content.size())
        && content.iter().all(|value| value.bytes.len() <= REPRESENTATION_LIMIT);
    fits.then_some(content)
}

pub(super) fn formats_of(details: Details, config: &Config) -> Vec<RawValue> {
    let formats = details.formats;
    let fits = formats.len() <= APP_TYPES_LIMIT
        && formats.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() <= APP_BYTES_LIMIT
        && formats.iter().all(|(name, _)| name.len() <= TYPE_NAME_LIMIT);
    if !fits || !config.keep_app_formats {
        return Vec::new();
    }
    formats.into_iter().map(|(name, bytes)| RawValue { name, bytes: bytes.into_vec().into() }).collect()
}

/// The name of an application or of a device.
pub(super) fn label_of(name: &str) -> &str {
    &name[..name.floor_char_boundary(LABEL_LIMIT)]
}
