//! From a picture as people have it to a small upright RGB square.

use std::io::{BufRead, Cursor, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use image::imageops::{FilterType, resize};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, Rgb, RgbImage};

use crate::files;

const MAX_MEGAPIXELS: u64 = 100;
/// Faults named at once, so that they can be mended together.
const MAX_FAULTS: usize = 10;

/// Reads every picture, or names those that cannot be read.
pub fn each<Value>(paths: &[PathBuf], mut read: impl FnMut(&Path) -> Result<Value>) -> Result<Vec<Value>> {
    let (mut values, mut faults) = (Vec::new(), Vec::new());
    for path in paths {
        match read(path) {
            Ok(value) => values.push(value),
            Err(error) => faults.push(format!("cannot use the picture {}: {error}", path.display())),
        }
        if faults.len() == MAX_FAULTS {
            bail!("{}\nthere may be more", faults.join("\n"));
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(values)
}

/// The format goes by the content, as files are often renamed.
fn decoder<'a>(reader: ImageReader<impl BufRead + Seek + 'a>) -> Result<impl ImageDecoder + 'a> {
    let mut reader = reader.with_guessed_format()?;
    reader.limits(Limits::no_limits());
    let decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    let pixels = u64::from(width) * u64::from(height);
    ensure!(
        (1..=MAX_MEGAPIXELS * 1_000_000).contains(&pixels),
        "it is {width}×{height}, and the limit is {MAX_MEGAPIXELS} megapixels"
    );
    Ok(decoder)
}

pub fn shorter_side(path: &Path) -> Result<usize> {
    let (width, height) = decoder(ImageReader::open(path)?)?.dimensions();
    Ok(width.min(height) as usize)
}

/// The decoder fills the rest of a JPEG that is cut short with grey, and says nothing.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    // The segments before the scan may hold a thumbnail, with an end marker of its own.
    let mut rest = &bytes[2..];
    while let [0xFF, marker @ ..=0xFE, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xFF, 0xD9])
}

/// The middle of the picture, on white where it is transparent.
pub fn square(path: &Path, size: usize) -> Result<Vec<u8>> {
    let bytes = files::read(path)?;
    let is_jpeg = image::guess_format(&bytes).is_ok_and(|format| format == ImageFormat::Jpeg);
    ensure!(!is_jpeg || is_whole_jpeg(&bytes), "it is cut short");
    let mut decoder = decoder(ImageReader::new(Cursor::new(&bytes)))?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    let picture = picture.into_rgba8();

    let side = picture.width().min(picture.height());
    let [left, top] = [picture.width(), picture.height()].map(|length| (length - side) / 2);
    let middle = RgbImage::from_fn(side, side, |x, y| {
        let [red, green, blue, alpha] = picture[(left + x, top + y)].0.map(u16::from);
        Rgb([red, green, blue].map(|level| (255 - ((255 - level) * alpha + 127) / 255) as u8))
    });
    Ok(resize(&middle, size as u32, size as u32, FilterType::CatmullRom).into_raw())
}
