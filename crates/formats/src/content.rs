use std::borrow::Cow;

use bytes::Bytes;

use crate::{Encoding, Error, Format, Kind, Representation, files, html, picture, rtf};

/// The representations of one copy: at most one for each format, poorest first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Content(Vec<Representation>);

impl Content {
    pub fn from_text(text: impl Into<Bytes>) -> Self {
        Self(vec![Representation::new(Encoding::Utf8, text)])
    }

    /// What to offer for a value that someone writes. Markup comes with a clean plain text.
    pub fn from_value(format: Format, value: Bytes) -> Result<Self, Error> {
        let with_text = |text: String, rich| Self(vec![Representation::new(Encoding::Utf8, text), rich]);
        let decoded = || String::from_utf8_lossy(&value);
        Ok(match format {
            Format::Text => Self::from_text(value),
            Format::Markdown => {
                let markup = html::from_markdown(&decoded());
                with_text(html::to_text_with_addresses(&markup), Representation::new(Encoding::Html, markup))
            }
            Format::Html => {
                let markup = Representation::new(Encoding::Html, value);
                let text = html::to_text(&markup.decode()?);
                with_text(text, markup)
            }
            Format::Rtf => with_text(rtf::to_text(&value), Representation::new(Encoding::Rtf, value)),
            Format::Image => Self(vec![picture::identify(value)?]),
            Format::Files => {
                let paths = decoded();
                let list = Representation::new(Encoding::UriList, files::uri_list(&paths)?);
                let text = list.decode()?.into_owned();
                with_text(text, list)
            }
        })
    }

    /// Adds a representation, in place of any other of its format.
    pub fn insert(&mut self, representation: Representation) {
        match self.0.binary_search_by_key(&representation.format(), Representation::format) {
            Ok(at) => self.0[at] = representation,
            Err(at) => self.0.insert(at, representation),
        }
    }

    pub fn get(&self, format: Format) -> Option<&Representation> {
        self.0.iter().find(|representation| representation.format() == format.source())
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Representation> {
        self.0.iter()
    }

    pub fn size(&self) -> usize {
        self.iter().map(|representation| representation.bytes.len()).sum()
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.iter().all(|representation| other.0.contains(representation))
    }

    /// The plain text that stands for this copy in lists and searches.
    pub fn text(&self) -> Cow<'_, str> {
        let decoded = |format| self.get(format)?.decode().ok().filter(|text| !text.is_empty());
        decoded(Format::Files)
            .or_else(|| decoded(Format::Text))
            .or_else(|| Some(html::to_text(&decoded(Format::Html)?).into()))
            .or_else(|| Some(rtf::to_text(&self.get(Format::Rtf)?.bytes).into()))
            .unwrap_or_default()
    }

    /// As [`Self::text`]. A plain text that nothing else holds is not copied.
    pub fn into_text(mut self) -> String {
        let is_plain = |text: &mut Representation| text.encoding == Encoding::Utf8;
        if self.0.len() == 1
            && let Some(text) = self.0.pop_if(is_plain)
        {
            let bytes = Vec::from(text.bytes);
            return String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
        }
        self.text().into_owned()
    }

    pub fn kind(&self) -> Kind {
        let has = |format| self.get(format).is_some_and(|found| !found.bytes.is_empty());
        if has(Format::Files) && self.get(Format::Files).is_some_and(|list| list.decode().is_ok()) {
            Kind::Files
        } else if has(Format::Image) {
            Kind::Image
        } else if self.short_text().is_some_and(|text| is_url(text.trim())) {
            Kind::Url
        } else if has(Format::Html) || has(Format::Rtf) {
            Kind::Rich
        } else {
            Kind::Text
        }
    }

    /// Whether an image beside these formats is the copy itself. Beside any other text it is a
    /// picture of that text, which office programs freeze to render.
    pub fn wants_image(&self) -> bool {
        self.get(Format::Text).is_none()
            || self.short_text().is_some_and(|text| {
                let text = text.trim();
                text.is_empty() || is_url(text) || is_path(text)
            })
    }

    /// The text, unless it is far too long to be an address.
    fn short_text(&self) -> Option<Cow<'_, str>> {
        self.get(Format::Text).filter(|text| text.bytes.len() <= 1 << 16)?.decode().ok()
    }
}

impl FromIterator<Representation> for Content {
    fn from_iter<I: IntoIterator<Item = Representation>>(representations: I) -> Self {
        let mut content = Self::default();
        for representation in representations {
            content.insert(representation);
        }
        content
    }
}

fn is_url(text: &str) -> bool {
    let scheme_end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c)).unwrap_or(0);
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text[scheme_end..].strip_prefix("://").is_some_and(|rest| !rest.is_empty())
        && !text.contains(char::is_whitespace)
}

fn is_path(text: &str) -> bool {
    (files::is_absolute(text) || text.starts_with("~/")) && !text.contains(['\n', '\t'])
}
