//! The kinds of clipboard.

use std::str::FromStr;

use cliplog_formats::Platform;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    X11,
    Wayland,
    Windows,
    MacOs,
    Memory,
}

impl Backend {
    pub fn name(self) -> &'static str {
        match self {
            Self::X11 => "x11",
            Self::Wayland => "wayland",
            Self::Windows => "windows",
            Self::MacOs => "macos",
            Self::Memory => "memory",
        }
    }

    /// Whether an application can add a type to a copy that is on the clipboard already.
    pub fn copies_can_grow(self) -> bool {
        matches!(self, Self::Windows | Self::MacOs)
    }

    pub fn platform(self) -> Platform {
        match self {
            Self::X11 | Self::Wayland | Self::Memory => Platform::Linux,
            Self::Windows => Platform::Windows,
            Self::MacOs => Platform::MacOs,
        }
    }
}

impl FromStr for Backend {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let forcible = [Self::X11, Self::Wayland, Self::Memory];
        forcible.into_iter().find(|backend| backend.name() == name).ok_or("expected x11, wayland or memory")
    }
}
