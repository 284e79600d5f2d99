//! Reading a PNG row by row, so that a huge one never stands in memory whole.

use std::io::Cursor;

use png::{Decoder, Reader, Transformations};

use crate::Error;

/// The pixels of one pass over an image: every `step` from `first` on, across and down.
struct Pass {
    first: (u32, u32),
    step: (u32, u32),
}

const WHOLE: [Pass; 1] = [Pass { first: (0, 0), step: (1, 1) }];
const ADAM7: [Pass; 7] = [
    Pass { first: (0, 0), step: (8, 8) },
    Pass { first: (4, 0), step: (8, 8) },
    Pass { first: (0, 4), step: (4, 8) },
    Pass { first: (2, 0), step: (4, 4) },
    Pass { first: (0, 2), step: (2, 4) },
    Pass { first: (1, 0), step: (2, 2) },
    Pass { first: (0, 1), step: (1, 2) },
];

fn open(png: &[u8]) -> Result<Reader<Cursor<&[u8]>>, Error> {
    let mut decoder = Decoder::new(Cursor::new(png));
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.read_info().or(Err(Error::Undecodable))
}

pub(crate) fn check(png: &[u8]) -> Result<(), Error> {
    let mut reader = open(png)?;
    while reader.next_row().or(Err(Error::Undecodable))?.is_some() {}
    Ok(())
}

/// Visits each pixel with its place. Its samples are grey or red, green and blue, and then perhaps alpha.
pub(crate) fn each_pixel(png: &[u8], mut visit: impl FnMut(u32, u32, &[u8])) -> Result<(), Error> {
    let mut reader = open(png)?;
    let (width, height) = reader.info().size();
    let samples = reader.output_color_type().0.samples();
    let passes: &[Pass] = if reader.info().interlaced { &ADAM7 } else { &WHOLE };
    for Pass { first, step } in passes.iter().filter(|pass| pass.first.0 < width) {
        for y in (first.1..height).step_by(step.1 as usize) {
            let row = reader.next_row().ok().flatten().ok_or(Error::Undecodable)?;
            let columns = (first.0..width).step_by(step.0 as usize);
            for (x, pixel) in columns.zip(row.data().chunks_exact(samples)) {
                visit(x, y, pixel);
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Grey and interlaced, 9 by 10 pixels. Each pixel's level is ten times its row, plus its column.
    const INTERLACED: &[u8] = include_bytes!("../tests/interlaced.png");

    #[test]
    fn each_pixel_of_an_interlaced_image_comes_once_in_its_place() {
        let mut places = Vec::new();
        let visit = |x, y, pixel: &[u8]| {
            assert_eq!(pixel, [(10 * y + x) as u8]);
            places.push((x, y));
        };
        each_pixel(INTERLACED, visit).unwrap();
        places.sort_unstable();
        places.dedup();
        assert_eq!(places.len(), 90);
    }
}
