//! Chooses the size of a model's pictures, and brings each picture to it.

use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};

pub const SIDES: std::ops::RangeInclusive<usize> = 16..=128;
/// With no size given, photographs are shrunk to at most this many pixels on their longer side.
const DEFAULT_SIDE: usize = 64;
/// A picture of fewer blocks a side is a flat drawing, and not enlarged pixel art.
const MIN_ART_SIDE: u32 = 8;

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// How many times pixel art has been enlarged: every change of colour lies on a grid of that pitch. Otherwise 1.
fn enlargement(picture: &RgbImage) -> u32 {
    let mut pitch = greatest_common_divisor(picture.width(), picture.height());
    for (x, y, pixel) in picture.enumerate_pixels() {
        if pitch == 1 {
            break;
        }
        for (place, before) in [(x, (x.saturating_sub(1), y)), (y, (x, y.saturating_sub(1)))] {
            if picture[before] != *pixel {
                pitch = greatest_common_divisor(pitch, place);
            }
        }
    }
    if picture.width().min(picture.height()) >= MIN_ART_SIDE * pitch { pitch } else { 1 }
}

/// A picture's width and height in its own pixels, and whether it is enlarged pixel art.
pub fn own_size(picture: &RgbImage) -> ([u32; 2], bool) {
    let pitch = enlargement(picture);
    ([picture.width() / pitch, picture.height() / pitch], pitch > 1)
}

/// The size that suits pictures of these own sizes: the middle one's shape, and no more pixels than it has.
pub fn usual_size(mut sizes: Vec<[u32; 2]>, is_art: bool) -> [usize; 2] {
    let (longer, shape) =
        (|size: &[u32; 2]| size[0].max(size[1]), |size: &[u32; 2]| f64::from(size[0]) / f64::from(size[1]));
    let middle = sizes.len() / 2;
    let longer = longer(sizes.select_nth_unstable_by_key(middle, longer).1) as usize;
    let shape = shape(sizes.select_nth_unstable_by(middle, |a, b| shape(a).total_cmp(&shape(b))).1);
    let shares = [shape.min(1.0), shape.recip().min(1.0)];
    let sides = |longer: usize| shares.map(|share| (share * longer as f64).round() as usize);
    let size = if longer <= if is_art { *SIDES.end() } else { DEFAULT_SIDE } {
        // Small pictures grow by a whole factor, which keeps their pixels square.
        sides(longer * SIDES.start().div_ceil(longer))
    } else {
        // The network works on blocks of pixels, so a side that is a whole number of them wastes nothing.
        sides(DEFAULT_SIDE).map(|side| (side + 4) / 8 * 8)
    };
    size.map(|side| side.clamp(*SIDES.start(), *SIDES.end()))
}

fn resize(picture: &RgbImage, [width, height]: [u32; 2]) -> RgbImage {
    let ([own_width, own_height], is_art) = own_size(picture);
    let is_tiny = (own_width.max(own_height) as usize) < *SIDES.start();
    if (is_art || is_tiny) && width >= own_width {
        imageops::resize(picture, width, height, FilterType::Nearest)
    } else if picture.width() > 8 * width && picture.height() > 8 * height {
        // Averaging first is several times as fast, and as good so far above the final size.
        imageops::resize(&imageops::thumbnail(picture, 4 * width, 4 * height), width, height, FilterType::CatmullRom)
    } else {
        imageops::resize(picture, width, height, FilterType::CatmullRom)
    }
}

/// The median colour of a picture's border, which is its background's if it has a plain one.
fn border_colour(picture: &RgbImage) -> Rgb<u8> {
    let [right, bottom] = [picture.width() - 1, picture.height() - 1];
    let border = picture.enumerate_pixels().filter(|(x, y, _)| [0, right].contains(x) || [0, bottom].contains(y));
    let border: Vec<_> = border.map(|(_, _, pixel)| pixel.0).collect();
    Rgb([0, 1, 2].map(|channel| {
        let mut levels: Vec<_> = border.iter().map(|pixel| pixel[channel]).collect();
        *levels.select_nth_unstable(border.len() / 2).1
    }))
}

/// The picture at exactly `size`, and whether its shape was another. It is kept whole, between bars of the colour of
/// its border, unless it is to be cropped to its middle.
pub fn frame(picture: &RgbImage, size: [usize; 2], crop: bool) -> (RgbImage, bool) {
    let (size, own) = (size.map(|side| side as u32), [picture.width(), picture.height()]);
    let [across, down] = [0, 1].map(|axis| f64::from(size[axis]) / f64::from(own[axis]));
    let whole = own.map(|side| ((f64::from(side) * across.min(down)).round() as u32).max(1));
    if whole == size {
        (resize(picture, size), false)
    } else if crop {
        let [width, height] = size.map(|side| ((f64::from(side) / across.max(down)).round() as u32).max(1));
        let middle = imageops::crop_imm(picture, (own[0] - width) / 2, (own[1] - height) / 2, width, height);
        (resize(&middle.to_image(), size), true)
    } else {
        let shrunk = resize(picture, whole);
        let mut framed = RgbImage::from_pixel(size[0], size[1], border_colour(&shrunk));
        imageops::replace(&mut framed, &shrunk, ((size[0] - whole[0]) / 2).into(), ((size[1] - whole[1]) / 2).into());
        (framed, true)
    }
}
