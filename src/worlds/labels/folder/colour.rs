//! Colours in the profile that a file names, as sRGB.

use anyhow::{Context, Result};
use image::{DynamicImage, RgbImage, RgbaImage};
use moxcms::{ColorProfile, DataColorSpace, Layout, TransformOptions};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

const GAMMA: f32 = 2.2;

fn convert(profile: &ColorProfile, from: Layout, values: &[u8], to: Layout) -> Result<Vec<u8>> {
    let transform = profile.create_transform_8bit(from, &ColorProfile::new_srgb(), to, TransformOptions::default());
    let mut converted = vec![0; values.len() / from.channels() * to.channels()];
    transform.and_then(|it| it.transform(values, &mut converted)).context("its colour profile cannot be applied")?;
    Ok(converted)
}

/// A JPEG's four inks, if it has them. The usual decoder would mix them into RGB by a formula, with no profile.
fn inks(jpeg: &[u8]) -> Option<Vec<u8>> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder =
        JpegDecoder::new_with_options(ZCursor::new(jpeg), options.jpeg_set_out_colorspace(ColorSpace::CMYK));
    decoder.decode_headers().ok().filter(|()| decoder.input_colorspace().is_some_and(|it| it.num_components() == 4))?;
    // Adobe's convention, which every writer follows, stores no ink as 255.
    Some(decoder.decode().ok()?.into_iter().map(|level| 255 - level).collect())
}

/// Inks as sRGB, with the darkest that the press prints as black, which is how viewers show it.
fn print(profile: &ColorProfile, mut inks: Vec<u8>) -> Result<Vec<u8>> {
    inks.extend([255; 4]);
    let mut rgb = convert(profile, Layout::Rgba, &inks, Layout::Rgb)?;
    let light = |level: u8| (f32::from(level) / 255.0).powf(GAMMA);
    let black = light(rgb.split_off(rgb.len() - 3)[1]);
    let stretched =
        |level| (255.0 * ((light(level) - black).max(0.0) / (1.0 - black)).powf(GAMMA.recip())).round() as u8;
    let table: Vec<_> = (0..=255).map(stretched).collect();
    Ok(rgb.into_iter().map(|level| table[usize::from(level)]).collect())
}

/// `picture` was decoded from `file`. A profile that is damaged or does not fit it is passed over, as browsers do.
pub fn in_srgb(picture: DynamicImage, profile: Option<Vec<u8>>, file: &[u8]) -> Result<DynamicImage> {
    let Some(profile) = profile.and_then(|bytes| ColorProfile::new_from_slice(&bytes).ok()) else {
        return Ok(picture);
    };
    let (width, height, has_colour) = (picture.width(), picture.height(), picture.color().has_color());
    let rgba = |values| RgbaImage::from_raw(width, height, values).map(DynamicImage::from);
    let converted = match profile.color_space {
        DataColorSpace::Rgb => rgba(convert(&profile, Layout::Rgba, &picture.into_rgba8(), Layout::Rgba)?),
        DataColorSpace::Gray if !has_colour => {
            rgba(convert(&profile, Layout::GrayAlpha, &picture.into_luma_alpha8(), Layout::Rgba)?)
        }
        DataColorSpace::Cmyk if let Some(inks) = inks(file) => {
            RgbImage::from_raw(width, height, print(&profile, inks)?).map(Into::into)
        }
        _ => Some(picture),
    };
    converted.context("its colours do not fill it")
}
