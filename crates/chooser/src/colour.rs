//! Texts that are a colour.

use color::{Srgb, parse_color};

/// A longer text is not looked at.
const LENGTH_LIMIT: usize = 64;

/// Red, green, blue and alpha, where the whole text is a CSS colour. A name such as `tan` is only a word.
pub fn colour_of(text: &str) -> Option<[u8; 4]> {
    let text = text.trim().trim_end_matches(';');
    // `#123` and `#4711` are more often the numbers of tickets.
    let is_number = text.len() < 6 && text.bytes().skip(1).all(|byte| byte.is_ascii_digit());
    let looks_like_colour = (text.starts_with('#') && !is_number) || text.ends_with(')');
    if !looks_like_colour || text.len() > LENGTH_LIMIT || !text.is_ascii() {
        return None;
    }
    Some(parse_color(text).ok()?.to_alpha_color::<Srgb>().to_rgba8().to_u8_array())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn css_colours_are_read_and_words_are_not() {
        for text in ["#f80", " #FF8800\n", "rgb(255, 136, 0);", "hsl(32 100% 50%)"] {
            assert_eq!(colour_of(text), Some([255, 136, 0, 255]), "{text}");
        }
        for text in ["tan", "#123", "#4711", "#ff88zz", "#ffé", "f(x)", "#", ""] {
            assert_eq!(colour_of(text), None, "{text}");
        }
    }
}
