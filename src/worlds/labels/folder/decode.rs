//! From a picture as people have it to an upright sRGB one.

use std::io::{BufRead, Cursor, Seek};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, Rgb, RgbImage};

use super::colour;
use crate::cores;

const MAX_MEGAPIXELS: u64 = 100;
/// Faults named at once, so that they can be mended together.
const MAX_FAULTS: usize = 10;

/// Reads every picture on every core, each with an item of its own, or names those that cannot be read.
pub fn each<'a, Item, Value: Send>(
    pictures: impl ExactSizeIterator<Item = (&'a Path, Item)> + Send,
    read: impl Fn(&Path, Item) -> Result<Value> + Sync,
) -> Result<Vec<Value>> {
    let failures = AtomicUsize::new(0);
    let outcomes = cores::map(pictures, |(path, item)| {
        (failures.load(Ordering::Relaxed) < MAX_FAULTS).then(|| {
            read(path, item).map_err(|error| {
                failures.fetch_add(1, Ordering::Relaxed);
                format!("cannot use the picture {}: {error}", path.display())
            })
        })
    });
    let faults: Vec<_> =
        outcomes.iter().flatten().filter_map(|it| it.as_ref().err().cloned()).take(MAX_FAULTS).collect();
    let more = if faults.len() == MAX_FAULTS { "\nthere may be more" } else { "" };
    ensure!(faults.is_empty(), "{}{more}", faults.join("\n"));
    Ok(outcomes.into_iter().flatten().flatten().collect())
}

/// The name of a format that phones and browsers save under the extension of another, and that is not read.
fn foreign_format(start: &[u8]) -> Option<String> {
    let brand = start.get(4..12).and_then(|bytes| bytes.strip_prefix(b"ftyp"));
    match image::guess_format(start) {
        Ok(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP) => None,
        Ok(other) => other.extensions_str().first().map(|extension| extension.to_uppercase()),
        Err(_) if matches!(brand, Some([b'h', b'e', ..] | b"mif1" | b"msf1")) => Some("HEIC".into()),
        Err(_) => start.trim_ascii_start().starts_with(b"<").then(|| "HTML or SVG".into()),
    }
}

/// The format goes by the content, as files are often renamed.
fn decoder<'a>(mut file: impl BufRead + Seek + 'a) -> Result<impl ImageDecoder + 'a> {
    ensure!(!file.fill_buf()?.is_empty(), "it is empty");
    if let Some(format) = foreign_format(file.fill_buf()?) {
        bail!("it is {format}, whatever its name says: convert it to PNG, JPEG or WebP");
    }
    let mut reader = ImageReader::new(file).with_guessed_format()?;
    ensure!(reader.format().is_some(), "it is not PNG, JPEG or WebP");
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

pub fn check_header(path: &Path) -> Result<()> {
    decoder(std::io::BufReader::new(std::fs::File::open(path)?)).map(drop)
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

/// The picture as a browser shows it on a white page.
pub fn picture(bytes: &[u8]) -> Result<RgbImage> {
    let is_jpeg = image::guess_format(bytes).is_ok_and(|format| format == ImageFormat::Jpeg);
    ensure!(!is_jpeg || is_whole_jpeg(bytes), "it is cut short");
    let mut decoder = decoder(Cursor::new(bytes))?;
    let (orientation, profile) = (decoder.orientation()?, decoder.icc_profile()?);
    let mut picture = colour::in_srgb(DynamicImage::from_decoder(decoder)?, profile, bytes)?;
    picture.apply_orientation(orientation);
    if !picture.has_alpha() {
        return Ok(picture.into_rgb8());
    }
    let picture = picture.into_rgba8();
    Ok(RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture[(x, y)].0.map(u16::from);
        Rgb([red, green, blue].map(|level| (255 - ((255 - level) * alpha + 127) / 255) as u8))
    }))
}
