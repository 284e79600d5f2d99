//! Images: checking, converting and scaling.

use std::io::Cursor;

use bytes::Bytes;
use image::codecs::bmp::BmpDecoder;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::imageops::FilterType::CatmullRom;
use image::metadata::Orientation;
use image::{
    DynamicImage, GenericImageView, ImageBuffer, ImageDecoder, ImageFormat, ImageReader, Luma, Pixel, Rgb,
    RgbImage, RgbaImage,
};

use crate::shrinking::Shrinker;
use crate::{Encoding, Error, Representation, dib, png_rows};

pub const PIXEL_LIMIT: u64 = 100_000_000;
/// What assistants' clients accept in an image block.
const SIDE_LIMIT: u32 = 2000;
const BYTE_LIMIT: usize = 700_000;
/// A larger image is made smaller as it is read, to be shown or to have its text recognised.
const MOST_PIXELS_SHOWN: u64 = 9_000_000;
const MOST_PIXELS_RECOGNISED: u64 = 32_000_000;
/// An image up to this size is taken for a screenshot, whose text is too small to recognise well.
const LONGEST_SIDE_DOUBLED: u32 = 2600;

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
        Box::new(BmpDecoder::new(Cursor::new(dib::to_bmp(&image.bytes)?))?)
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

/// Damaged EXIF data does not spoil the pixels.
fn orientation_of(decoder: &mut impl ImageDecoder) -> Orientation {
    decoder.orientation().unwrap_or(Orientation::NoTransforms)
}

/// Windows' drawing leaves the alpha of a bitmap at zero, so a wholly clear one is meant to be solid.
fn pixels_of(decoder: impl ImageDecoder, encoding: Encoding) -> Result<DynamicImage, Error> {
    let pixels = DynamicImage::from_decoder(decoder)?;
    let is_bitmap = matches!(encoding, Encoding::Dib | Encoding::Bmp);
    let is_clear = |rgba: &RgbaImage| rgba.pixels().all(|pixel| pixel[3] == 0);
    Ok(if is_bitmap && pixels.as_rgba8().is_some_and(is_clear) { pixels.into_rgb8().into() } else { pixels })
}

fn decode(image: &Representation) -> Result<DynamicImage, Error> {
    let mut decoder = decoder(image)?;
    let orientation = orientation_of(&mut decoder);
    let mut decoded = pixels_of(decoder, image.encoding)?;
    decoded.apply_orientation(orientation);
    Ok(decoded)
}

fn is_png(image: &Representation) -> bool {
    image::guess_format(&image.bytes).is_ok_and(|format| format == ImageFormat::Png)
}

fn check(image: &Representation) -> Result<(), Error> {
    dimensions(image)?;
    if is_png(image) { png_rows::check(&image.bytes) } else { decode(image).map(drop) }
}

/// The image within `most_pixels`, over white, with each pixel as `convert` makes it.
fn decode_smaller<P: Pixel<Subpixel = u8>, const CHANNELS: usize>(
    image: &Representation,
    most_pixels: u64,
    convert: impl Fn(Rgb<u8>) -> [u8; CHANNELS],
) -> Result<DynamicImage, Error>
where
    DynamicImage: From<ImageBuffer<P, Vec<u8>>>,
{
    let mut decoder = decoder(image)?;
    let orientation = orientation_of(&mut decoder);
    let mut shrinker = Shrinker::new(decoder.dimensions(), most_pixels);
    let mut add = |x, y, samples: &[u8]| shrinker.add(x, y, convert(over_white(samples)));
    if is_png(image) {
        png_rows::each_pixel(&image.bytes, add)?;
    } else {
        for (x, y, pixel) in pixels_of(decoder, image.encoding)?.pixels() {
            add(x, y, &pixel.0);
        }
    }
    let (width, height, samples) = shrinker.finish();
    let pixels = ImageBuffer::<P, _>::from_raw(width, height, samples).ok_or(Error::Undecodable)?;
    let mut smaller = DynamicImage::from(pixels);
    smaller.apply_orientation(orientation);
    Ok(smaller)
}

fn decode_to_show(image: &Representation) -> Result<DynamicImage, Error> {
    let (width, height) = dimensions(image)?;
    if u64::from(width) * u64::from(height) <= MOST_PIXELS_SHOWN {
        return decode(image);
    }
    decode_smaller::<Rgb<u8>, 3>(image, MOST_PIXELS_SHOWN, |pixel| pixel.0)
}

fn over_white(samples: &[u8]) -> Rgb<u8> {
    let (colour, alpha) = match *samples {
        [red, green, blue] => return Rgb([red, green, blue]),
        [red, green, blue, alpha] => ([red, green, blue], alpha),
        [grey, alpha] => ([grey; 3], alpha),
        _ => return Rgb([samples[0]; 3]),
    };
    let alpha = u32::from(alpha);
    Rgb(colour.map(|channel| ((u32::from(channel) * alpha + 255 * (255 - alpha)) / 255) as u8))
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
    RgbImage::from_fn(rgba.width(), rgba.height(), |x, y| over_white(&rgba.get_pixel(x, y).0))
}

/// The width and the height as it is shown.
pub fn dimensions(image: &Representation) -> Result<(u32, u32), Error> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let mut decoder = decoder(image)?;
    let (width, height) = decoder.dimensions();
    let is_on_its_side =
        matches!(orientation_of(&mut decoder), Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    Ok(if is_on_its_side { (height, width) } else { (width, height) })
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
    check(&image)?;
    Ok(image)
}

/// A PNG keeps its exact bytes; anything else is converted.
pub(crate) fn to_png(image: &Representation) -> Result<Bytes, Error> {
    if is_png(image) {
        check(image)?;
        return Ok(image.bytes.clone());
    }
    let pixels = match decode(image)? {
        // PNG has no floating-point samples.
        float @ (DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) => float.into_rgba16().into(),
        pixels => pixels,
    };
    encode_png(&pixels, CompressionType::Fast)
}

pub(crate) fn to_dib(image: &Representation) -> Result<Vec<u8>, Error> {
    let mut bmp = Cursor::new(Vec::new());
    flatten(decode(image)?).write_to(&mut bmp, ImageFormat::Bmp)?;
    Ok(bmp.into_inner().split_off(dib::FILE_HEADER))
}

/// Returns a PNG as it is where clients accept it, and else the sharpest copy that they do.
pub fn fit(png: Bytes) -> Result<Fitted, Error> {
    let whole = Representation::new(Encoding::Png, png.clone());
    let (width, height) = dimensions(&whole)?;
    let mut image = decode_to_show(&whole)?;
    let longest = image.width().max(image.height());
    if width.max(height) <= SIDE_LIMIT && png.len() <= BYTE_LIMIT {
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
    let image = decode_to_show(image)?;
    Ok(flatten(image.thumbnail(width.clamp(1, image.width()), height.clamp(1, image.height()))))
}

/// A grey PNG as text recognisers read it best: dark on light, and screen text at twice its size.
pub fn for_recognition(image: &Representation) -> Result<Bytes, Error> {
    let mut grey = decode_smaller::<Luma<u8>, 1>(image, MOST_PIXELS_RECOGNISED, |pixel| pixel.to_luma().0)?;
    let pixels = grey.as_bytes();
    let is_mostly_dark = pixels.iter().filter(|&&level| level < 128).count() > pixels.len() / 2;
    if is_mostly_dark {
        grey.invert();
    }
    if grey.width().max(grey.height()) <= LONGEST_SIDE_DOUBLED {
        grey = grey.resize(grey.width() * 2, grey.height() * 2, CatmullRom);
    }
    encode_png(&grey, CompressionType::Fast)
}
