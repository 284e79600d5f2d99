//! Images: checking, converting and scaling.

use std::io::Cursor;

use bytes::Bytes;
use image::codecs::bmp::BmpDecoder;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::imageops::FilterType::CatmullRom;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};

use crate::{Encoding, Error, Representation};

pub const PIXEL_LIMIT: u64 = 100_000_000;
/// What assistants' clients accept in an image block.
const SIDE_LIMIT: u32 = 2000;
const BYTE_LIMIT: usize = 700_000;
const BMP_FILE_HEADER: usize = 14;

/// An image within the bounds that clients accept.
pub struct Fitted {
    pub bytes: Bytes,
    pub mime_type: &'static str,
    pub scaled: bool,
}

impl From<image::ImageError> for Error {
    fn from(_: image::ImageError) -> Self {
        Self::Undecodable
    }
}

/// Reads the header only, so that a decompression bomb is refused before it costs memory.
fn decoder(image: &Representation) -> Result<Box<dyn ImageDecoder + '_>, Error> {
    let bytes = Cursor::new(&image.bytes[..]);
    let decoder: Box<dyn ImageDecoder> = if image.encoding == Encoding::Dib {
        Box::new(BmpDecoder::new_without_file_header(bytes)?)
    } else {
        Box::new(ImageReader::new(bytes).with_guessed_format().or(Err(Error::Undecodable))?.into_decoder()?)
    };
    let (width, height) = decoder.dimensions();
    match u64::from(width) * u64::from(height) {
        0 => Err(Error::Undecodable),
        pixels if pixels > PIXEL_LIMIT => Err(Error::TooManyPixels(pixels)),
        _ => Ok(decoder),
    }
}

fn decode(image: &Representation) -> Result<DynamicImage, Error> {
    let mut decoder = decoder(image)?;
    let orientation = decoder.orientation()?;
    let mut decoded = DynamicImage::from_decoder(decoder)?;
    decoded.apply_orientation(orientation);
    Ok(decoded)
}

fn encode_png(image: &DynamicImage, compression: CompressionType) -> Result<Bytes, Error> {
    let mut png = Vec::new();
    image.write_with_encoder(PngEncoder::new_with_quality(&mut png, compression, FilterType::Adaptive))?;
    Ok(png.into())
}

/// The image's pixels over white, as a page would show them.
fn flatten(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let rgba = image.into_rgba8();
    RgbImage::from_fn(rgba.width(), rgba.height(), |x, y| {
        let [red, green, blue, alpha] = rgba.get_pixel(x, y).0.map(u32::from);
        [red, green, blue].map(|channel| ((channel * alpha + 255 * (255 - alpha)) / 255) as u8).into()
    })
}

pub fn dimensions(image: &Representation) -> Result<(u32, u32), Error> {
    Ok(decoder(image)?.dimensions())
}

/// Names the encoding of an image file, once it has been seen to decode.
pub(crate) fn identify(bytes: Bytes) -> Result<Representation, Error> {
    let encoding = match image::guess_format(&bytes)? {
        ImageFormat::Png => Encoding::Png,
        ImageFormat::Jpeg => Encoding::Jpeg,
        ImageFormat::WebP => Encoding::Webp,
        ImageFormat::Bmp => Encoding::Bmp,
        ImageFormat::Tiff => Encoding::Tiff,
        _ => return Err(Error::Undecodable),
    };
    let image = Representation { encoding, bytes };
    decode(&image)?;
    Ok(image)
}

/// A PNG keeps its exact bytes; anything else is converted.
pub(crate) fn to_png(image: &Representation) -> Result<Bytes, Error> {
    let decoded = decode(image)?;
    let is_png = image::guess_format(&image.bytes).is_ok_and(|format| format == ImageFormat::Png);
    if is_png { Ok(image.bytes.clone()) } else { encode_png(&decoded, CompressionType::Fast) }
}

pub(crate) fn to_dib(image: &Representation) -> Result<Vec<u8>, Error> {
    let mut bmp = Cursor::new(Vec::new());
    flatten(decode(image)?).write_to(&mut bmp, ImageFormat::Bmp)?;
    Ok(bmp.into_inner().split_off(BMP_FILE_HEADER))
}

/// Returns a PNG as it is where clients accept it, and else the sharpest copy that they do.
pub fn fit(png: Bytes) -> Result<Fitted, Error> {
    let mut image = decode(&Representation::new(Encoding::Png, png.clone()))?;
    let longest = image.width().max(image.height());
    if longest <= SIDE_LIMIT && png.len() <= BYTE_LIMIT {
        return Ok(Fitted { bytes: png, mime_type: "image/png", scaled: false });
    }
    // The sharp filter needs a floating-point copy, so a cheap pass bounds its input.
    if longest > 2 * SIDE_LIMIT {
        image = image.thumbnail(2 * SIDE_LIMIT, 2 * SIDE_LIMIT);
    }
    let mut side = longest.min(SIDE_LIMIT);
    loop {
        image = image.resize(side, side, CatmullRom);
        let bytes = encode_png(&image, CompressionType::Default)?;
        if bytes.len() <= BYTE_LIMIT {
            return Ok(Fitted { bytes, mime_type: "image/png", scaled: true });
        }
        let flat = flatten(image.clone());
        for quality in [88, 70, 50] {
            let mut jpeg = Vec::new();
            flat.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, quality))?;
            if jpeg.len() <= BYTE_LIMIT {
                return Ok(Fitted { bytes: jpeg.into(), mime_type: "image/jpeg", scaled: true });
            }
        }
        side = side * 2 / 3;
    }
}

/// The image's pixels, shrunk to fit a box.
pub fn thumbnail(image: &Representation, width: u32, height: u32) -> Result<RgbImage, Error> {
    let image = decode(image)?;
    Ok(flatten(image.thumbnail(width.clamp(1, image.width()), height.clamp(1, image.height()))))
}

/// A grey PNG as text recognisers read it best: dark on light, and screen text at twice its size.
pub fn for_recognition(image: &Representation) -> Result<Bytes, Error> {
    let mut grey = DynamicImage::from(DynamicImage::from(flatten(decode(image)?)).into_luma8());
    let pixels = grey.as_bytes();
    if pixels.iter().filter(|&&level| level < 128).count() > pixels.len() / 2 {
        grey.invert();
    }
    if grey.width().max(grey.height()) <= 2600 {
        grey = grey.resize(grey.width() * 2, grey.height() * 2, CatmullRom);
    }
    encode_png(&grey, CompressionType::Fast)
}
