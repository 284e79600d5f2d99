//! The colours. Each text has a contrast of at least 4.5 to 1 on what it stands on.

pub type Colour = vello_cpu::peniko::Color;

const fn rgb(value: u32) -> Colour {
    let [_, red, green, blue] = value.to_be_bytes();
    Colour::from_rgb8(red, green, blue)
}

pub struct Palette {
    pub window: Colour,
    /// The preview and the footer.
    pub panel: Colour,
    /// What lies over the window.
    pub raised: Colour,
    pub tile: Colour,
    pub line: Colour,
    pub edge: Colour,
    pub hover: Colour,
    pub selected: Colour,
    pub text: Colour,
    pub faint: Colour,
    pub accent: Colour,
    pub on_accent: Colour,
    pub matched: Colour,
    pub text_selection: Colour,
    pub warning: Colour,
}

impl Palette {
    pub const LIGHT: Self = Self {
        window: rgb(0xffffff),
        panel: rgb(0xf6f7f9),
        raised: rgb(0xffffff),
        tile: Colour::from_rgba8(30, 45, 80, 18),
        line: rgb(0xe3e5ea),
        edge: rgb(0xb4b9c3),
        hover: rgb(0xf1f3f6),
        selected: rgb(0xdde9fd),
        text: rgb(0x1b1e24),
        faint: rgb(0x5c6370),
        accent: rgb(0x1d5fd1),
        on_accent: rgb(0xffffff),
        matched: rgb(0xffe28a),
        text_selection: rgb(0xb5d0fb),
        warning: rgb(0xa8400a),
    };

    pub const DARK: Self = Self {
        window: rgb(0x202227),
        panel: rgb(0x1a1c20),
        raised: rgb(0x2b2e35),
        tile: Colour::from_rgba8(255, 255, 255, 20),
        line: rgb(0x32353c),
        edge: rgb(0x50555f),
        hover: rgb(0x292c32),
        selected: rgb(0x2a3d5e),
        text: rgb(0xe9ebef),
        faint: rgb(0xa5acb9),
        accent: rgb(0x82b1ff),
        on_accent: rgb(0x10182a),
        matched: rgb(0x6f5a12),
        text_selection: rgb(0x35558a),
        warning: rgb(0xffab70),
    };
}
