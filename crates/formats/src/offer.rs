//! The raw types under which a copy is put on a clipboard.

use bytes::Bytes;

use crate::raw_types::HTML_IN_UTF8;
use crate::{Content, Encoding, Format, Kind, Platform, Representation, files, picture, windows};

/// One raw type and its bytes.
#[derive(Clone)]
pub struct Offer {
    pub name: &'static str,
    pub bytes: Bytes,
}

/// Every type that `content` can be pasted as. A concealed offer asks others not to record it.
pub fn offers(platform: Platform, content: &Content, concealed: bool) -> Vec<Offer> {
    let mut offers: Vec<Offer> = Vec::new();
    for representation in content.iter().rev() {
        let types = platform.types().iter().filter(|(_, wanted)| wanted.format() == representation.format());
        let as_copy = files::nautilus_cut_as_copy(&representation.bytes);
        let as_copy = as_copy.map(|text| Representation::new(representation.encoding, text));
        let representation = as_copy.as_ref().unwrap_or(representation);
        for &(name, wanted) in types {
            let bytes = match name {
                // Windows derives it from the other bitmap.
                "CF_DIBV5" => None,
                windows::RTF => Some([&representation.bytes, &b"\0"[..]].concat().into()),
                // Java reads the plain type in its locale's charset.
                HTML_IN_UTF8 => representation.value(Format::Html).ok().filter(|html| !html.is_ascii()),
                _ => convert(representation, wanted),
            };
            if let Some(bytes) = bytes {
                offers.push(Offer { name, bytes });
            }
        }
    }
    if platform == Platform::Linux && content.kind() == Kind::Files {
        offers.push(Offer { name: "application/x-kde-cutselection", bytes: Bytes::from_static(b"0") });
    }
    if concealed {
        offers.extend(
            platform.markers().iter().map(|&name| Offer { name, bytes: Bytes::from_static(b"secret") }),
        );
    }
    offers
}

fn convert(from: &Representation, to: Encoding) -> Option<Bytes> {
    let uris = || match from.encoding {
        Encoding::WindowsFiles => files::uri_list(&from.decode().ok()?).ok(),
        _ => Some(String::from_utf8_lossy(&from.bytes).into_owned()),
    };
    Some(match to {
        // Never `cut`: pasting an old entry must not move files.
        Encoding::GnomeFiles => {
            from.decode().ok()?;
            ["copy"].into_iter().chain(files::uris(&uris()?)).collect::<Vec<_>>().join("\n").into()
        }
        // Bitmaps go out with a plain header, since the two DIB types share one encoding.
        Encoding::Dib => picture::to_dib(from).ok()?.into(),
        _ if to == from.encoding => from.bytes.clone(),
        Encoding::Utf8 | Encoding::Html => from.value(from.format()).ok()?,
        Encoding::Latin1 if from.encoding == Encoding::Utf8 && from.bytes.is_ascii() => from.bytes.clone(),
        Encoding::Latin1 => from.decode().ok()?.chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect(),
        Encoding::WindowsText => windows::encode_text(&from.decode().ok()?).into(),
        Encoding::WindowsHtml => windows::encode_html(&from.decode().ok()?).into(),
        Encoding::WindowsFiles => windows::encode_files(&from.decode().ok()?).into(),
        Encoding::UriList => files::uris(&uris()?).flat_map(|uri| [uri, "\r\n"]).collect::<String>().into(),
        Encoding::Png => from.value(Format::Image).ok()?,
        Encoding::Rtf | Encoding::Jpeg | Encoding::Webp | Encoding::Bmp | Encoding::Tiff => return None,
    })
}
