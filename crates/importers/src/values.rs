//! The raw values of one item, and what a live copy of them would keep.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use cliplog_formats::{
    APP_BYTES_LIMIT, COPY_LIMIT, Content, Format, Kind, Platform, REPRESENTATION_LIMIT, RawValue,
    Representation,
};

use crate::host::Host;
use crate::item::{Found, Item, LeftOut};
use crate::places::read_error;

/// More than a copy may have, since a source also keeps spare types of one format.
const HELD_LIMIT: usize = 2 * COPY_LIMIT;

pub struct Values {
    platform: Platform,
    names: Vec<String>,
    /// For each name. `None` is a value that is too large.
    bytes: Vec<Option<Vec<u8>>>,
    held: usize,
}

impl Values {
    pub fn new(platform: Platform) -> Self {
        Self { platform, names: Vec::new(), bytes: Vec::new(), held: 0 }
    }

    /// `None` is a value that was too large to read.
    pub fn add(&mut self, name: impl Into<String>, bytes: Option<Vec<u8>>) {
        let fits = |bytes: &Vec<u8>| bytes.len() <= REPRESENTATION_LIMIT.min(HELD_LIMIT - self.held);
        let bytes = bytes.filter(fits);
        self.held += bytes.as_ref().map_or(0, Vec::len);
        self.names.push(name.into());
        self.bytes.push(bytes);
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }

    /// The first value of that type, unless it is too large.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        let place = self.names.iter().position(|own| own == name)?;
        self.bytes[place].as_deref()
    }

    /// Removes the values whose types match, and gives them in order.
    pub fn take(&mut self, matches: impl Fn(&str) -> bool) -> Vec<Option<Vec<u8>>> {
        let all = self.names.drain(..).zip(self.bytes.drain(..));
        let (taken, kept): (Vec<_>, Vec<_>) = all.partition(|(name, _)| matches(name));
        (self.names, self.bytes) = kept.into_iter().unzip();
        taken.into_iter().map(|(_, bytes)| bytes).collect()
    }

    /// The same types, with other bytes.
    pub fn resolved(
        self,
        resolve: impl Fn(Option<Vec<u8>>) -> Result<Option<Vec<u8>>, LeftOut>,
    ) -> Result<Self, LeftOut> {
        let mut values = Self::new(self.platform);
        for (name, bytes) in self.names.into_iter().zip(self.bytes) {
            values.add(name, resolve(bytes)?);
        }
        Ok(values)
    }

    pub fn to_item(&self) -> Found {
        if self.names.iter().any(|name| self.platform.is_marker(name)) {
            return Err(LeftOut::Marked);
        }
        let content = self.content()?;
        let source_url = self.source_url(&content);
        // A file manager's own types say to move the files.
        let app_formats = if content.kind() == Kind::Files { Vec::new() } else { self.app_formats() };
        Ok(Item { content, app_formats, source_url, ..Item::default() })
    }

    fn content(&self) -> Result<Content, LeftOut> {
        let mut content = Content::default();
        for format in Format::OFFERED {
            let only_pictures_the_text = format == Format::Image && !content.wants_image();
            if !only_pictures_the_text && let Some(best) = self.best(format)? {
                content.insert(best);
            }
        }
        within_limits(content)
    }

    fn best(&self, format: Format) -> Result<Option<Representation>, LeftOut> {
        let mut is_too_large = false;
        for source in self.platform.sources(&self.names, format) {
            let Some(bytes) = self.get(source.name) else {
                is_too_large = true;
                continue;
            };
            let is_empty = bytes.iter().all(|&byte| byte == 0);
            let representation = source.representation(bytes.to_vec().into());
            // Browsers give web links in the type of a file list.
            let lists_no_file = format == Format::Files && representation.decode().is_err();
            if !is_empty && !lists_no_file {
                return Ok(Some(representation));
            }
        }
        if is_too_large { Err(LeftOut::TooLarge) } else { Ok(None) }
    }

    fn source_url(&self, content: &Content) -> Option<String> {
        let given = self.platform.address_types().find_map(|name| self.get(name));
        let in_html = || Some(content.get(Format::Html)?.source_address()?.to_owned());
        given.map(Platform::address_in).or_else(in_html)
    }

    fn app_formats(&self) -> Vec<RawValue> {
        let mut formats = Vec::new();
        let mut room = APP_BYTES_LIMIT;
        for name in self.platform.app_types(&self.names) {
            if let Some(bytes) = self.get(name).filter(|bytes| (1..=room).contains(&bytes.len())) {
                room -= bytes.len();
                formats.push(RawValue { name: name.to_owned(), bytes: bytes.to_vec().into() });
            }
        }
        formats
    }
}

fn within_limits(content: Content) -> Result<Content, LeftOut> {
    let has_large_value = content.iter().any(|value| value.bytes.len() > REPRESENTATION_LIMIT);
    if content.size() == 0 {
        Err(LeftOut::NoKnownFormat)
    } else if has_large_value || content.size() > COPY_LIMIT {
        Err(LeftOut::TooLarge)
    } else {
        Ok(content)
    }
}

/// For the Linux managers that keep one value of a copy. Its type may be empty, or unknown here.
pub fn single_value(mime: &str, bytes: Option<Vec<u8>>) -> Found {
    let bytes = bytes.ok_or(LeftOut::TooLarge)?;
    let mut values = Values::new(Platform::Linux);
    values.add(mime, Some(bytes.clone()));
    match values.to_item() {
        Err(LeftOut::NoKnownFormat) => Ok(Item { content: guessed(bytes)?, ..Item::default() }),
        found => found,
    }
}

fn guessed(bytes: Vec<u8>) -> Result<Content, LeftOut> {
    let is_binary = bytes.contains(&0) && str::from_utf8(&bytes).is_err();
    match Content::from_value(Format::Image, bytes.clone().into()) {
        Ok(image) => within_limits(image),
        Err(_) if is_binary => Err(LeftOut::NoKnownFormat),
        Err(_) => within_limits(Content::from_text(bytes)),
    }
}

/// Tells the user of a file that cannot be read.
pub fn read_file(host: &dyn Host, path: &Path) -> Result<Option<Vec<u8>>, LeftOut> {
    File::open(path).and_then(|file| read_value(&file)).map_err(|error| {
        host.tell(&read_error(path, error).to_string());
        LeftOut::Unreadable
    })
}

/// `None` where the file is too large for a value.
pub fn read_value(file: &File) -> io::Result<Option<Vec<u8>>> {
    let limit = REPRESENTATION_LIMIT as u64;
    if file.metadata()?.len() > limit {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}
