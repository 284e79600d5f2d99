//! One line of an export.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use cliplog_formats::{
    APP_BYTES_LIMIT, APP_TYPES_LIMIT, COPY_LIMIT, Content, Encoding, REPRESENTATION_LIMIT, RawValue,
    Representation, TYPE_NAME_LIMIT,
};
use cliplog_protocol::model::{Holding, Rule};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const NEWEST_VERSION: u32 = 2;

/// An entry, or with `name` a variable, a secret or a rule. Fields that are not known are ignored.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Line {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The exact bytes, where they are more than `text` as UTF-8. They win over `text`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub representations: Vec<Encoded>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub copied_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub first_copied_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy_count: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_url: Option<String>,
    /// The other device that it was copied on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub app_formats: Vec<AppFormat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<bool>,
    /// The pin is a guest's, which cancels no expiry. Version 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned_by_guest: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pin_name: Option<String>,
    /// Pins stand in the rising order of this. One that has none counts the microseconds of its first copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pin_position: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hidden: Option<bool>,
    /// Guests may read it with its credentials.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub expires_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recognised_text: Option<String>,
    /// Oldest first. Each has `text` or `representations`, and `replacedAt`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_values: Vec<Line>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub replaced_at: Option<Timestamp>,
    /// How many older entries hold the same value, as edits can bring about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub twin: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variable: Option<Holding>,
    /// The places, from 0, of the variable's texts that guests do not see. Version 2.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub private_items: Vec<usize>,
    /// For each of the variable's texts, the `copiedAt` of the entries that a rule made it from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Vec<String>>")]
    pub made_from: Vec<Vec<Timestamp>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Rule>,
    /// The client that made the rule, which then sees only what guests see. Version 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub made_by_guest: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Encoded {
    #[schemars(with = "String")]
    encoding: Encoding,
    base64: String,
}

/// A type that only its application understands.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct AppFormat {
    #[serde(rename = "type")]
    name: String,
    base64: String,
}

impl AppFormat {
    pub fn of(name: String, bytes: &[u8]) -> Self {
        Self { name, base64: BASE64_STANDARD.encode(bytes) }
    }
}

pub fn export_schema() -> schemars::Schema {
    schemars::schema_for!(Line)
}

impl Line {
    /// `None` for a blank line. No message quotes the line, which is copied text.
    pub fn read(text: &[u8]) -> Result<Option<Self>, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii();
        if text.is_empty() {
            return Ok(None);
        }
        let line = serde_json::from_slice::<Self>(text);
        let version = match &line {
            Ok(line) => line.version,
            Err(_) => serde_json::from_slice(text).ok().and_then(|line: Versioned| line.version),
        };
        if let Some(version) = version.filter(|&version| version > NEWEST_VERSION) {
            return Err(format!("it has format version {version}; upgrade cliplog to read it"));
        }
        let is_object = text.starts_with(b"{");
        match line {
            Ok(line) if is_object => Ok(Some(line)),
            _ if str::from_utf8(text).is_err() || text.contains(&0) => {
                Err("it is not UTF-8; save the file in that encoding".into())
            }
            _ if text.contains(&b'\r') => {
                Err("its lines end in CR alone; save the file with LF or CRLF".into())
            }
            Err(error) if error.is_data() && is_object => {
                Err(format!("the field that ends at column {} has a wrong type or value", error.column()))
            }
            _ => Err(r#"it is not one JSON object, such as {"text": "..."}"#.into()),
        }
    }

    pub fn is_definition(&self) -> bool {
        self.variable.is_some() || self.secret.is_some() || self.rule.is_some()
    }

    /// A reader of version 1 would pass over the newer fields, and give guests more than they had, or have
    /// a trigger match every copy.
    pub fn lowest_version(&self) -> u32 {
        let limits_guests =
            self.pinned_by_guest.is_some() || self.made_by_guest.is_some() || !self.private_items.is_empty();
        let tests_credentials = matches!(&self.rule, Some(Rule::Trigger(trigger)) if trigger.credential);
        if limits_guests || tests_credentials { 2 } else { 1 }
    }

    pub fn of(content: &Content) -> Self {
        let text = content.text().into_owned();
        let encode = |value: &Representation| Encoded {
            encoding: value.encoding,
            base64: BASE64_STANDARD.encode(&value.bytes),
        };
        let is_plain = *content == Content::from_text(text.clone());
        let representations = if is_plain { Vec::new() } else { content.iter().map(encode).collect() };
        Self { text: Some(text).filter(|text| !text.is_empty()), representations, ..Self::default() }
    }

    pub fn take_app_formats(&mut self) -> Result<Vec<RawValue>, &'static str> {
        let decode = |AppFormat { name, base64 }| {
            let bytes = BASE64_STANDARD.decode(base64).or(Err("an application's format is not base64"))?;
            Ok(RawValue { name, bytes: bytes.into() })
        };
        let formats: Vec<_> = self.app_formats.drain(..).map(decode).collect::<Result<_, &str>>()?;
        let size: usize = formats.iter().map(|format| format.bytes.len()).sum();
        if size > APP_BYTES_LIMIT || formats.len() > APP_TYPES_LIMIT {
            return Err("its application's formats are over the limit of 8 MiB or of 32 types");
        }
        if formats.iter().any(|format| format.name.len() > TYPE_NAME_LIMIT) {
            return Err("a type's name is over the limit of 1,024 bytes");
        }
        Ok(formats)
    }

    pub fn take_content(&mut self) -> Result<Content, String> {
        let decode = |value: Encoded| {
            let bytes = BASE64_STANDARD.decode(value.base64).or(Err("a representation is not base64"))?;
            Ok(Representation::new(value.encoding, bytes))
        };
        let content = match self.text.take() {
            Some(text) if self.representations.is_empty() => Content::from_text(text),
            _ => self.representations.drain(..).map(decode).collect::<Result<_, &str>>()?,
        };
        if content.size() == 0 {
            Err("it has no text and no representation".into())
        } else if content.size() > COPY_LIMIT
            || content.iter().any(|value| value.bytes.len() > REPRESENTATION_LIMIT)
        {
            Err("it is over the limit of 64 MiB for a representation, or of 128 MiB in all".into())
        } else {
            Ok(content)
        }
    }
}
