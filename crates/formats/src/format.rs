use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

/// A way to read a copy. The order runs from poorest to richest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Rtf,
    Markdown,
    Html,
    Image,
    Files,
}

impl Format {
    /// The formats that applications offer, poorest first.
    pub const OFFERED: [Self; 5] = [Self::Text, Self::Rtf, Self::Html, Self::Image, Self::Files];

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Rtf => "rtf",
            Self::Markdown => "markdown",
            Self::Html => "html",
            Self::Image => "image",
            Self::Files => "files",
        }
    }

    /// The offered format that this one is read from.
    pub fn source(self) -> Self {
        if self == Self::Markdown { Self::Html } else { self }
    }
}

/// What a person would call a copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Text,
    Url,
    Rich,
    Image,
    Files,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Url => "url",
            Self::Rich => "rich",
            Self::Image => "image",
            Self::Files => "files",
        }
    }
}

macro_rules! named {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $name {
            type Err = serde::de::value::Error;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                Self::deserialize(name.into_deserializer())
            }
        }
    )*};
}
named!(Format, Kind);
