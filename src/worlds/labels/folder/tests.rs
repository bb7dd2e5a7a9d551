use std::fs;

use anyhow::Result;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use moxcms::{ColorProfile, DataColorSpace, LutDataType, LutStore, LutType, LutWarehouse, Matrix3d, ProfileClass};
use tempfile::tempdir;

use super::Folder;
use crate::random::Random;
use crate::worlds::labels::catalogue::Catalogue;

/// Files that are all called PNG, whatever they are.
fn load(files: &[Vec<u8>], size: Option<[usize; 2]>, crop: bool) -> Result<Folder> {
    let folder = tempdir().unwrap();
    for (index, bytes) in files.iter().enumerate() {
        fs::write(folder.path().join(format!("{index}.png")), bytes).unwrap();
    }
    Folder::load(Catalogue::read(folder.path(), None, &[])?, size, crop)
}

fn cropped(bytes: &[u8]) -> Result<Vec<u8>> {
    Ok(load(&[bytes.into()], Some([16, 16]), true)?.levels(0).into())
}

fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn noise(width: u32, height: u32) -> RgbImage {
    let random = &mut Random::new(&[width.into()]);
    RgbImage::from_fn(width, height, |_, _| Rgb([0; 3].map(|_| random.bits() as u8)))
}

fn assert_near(found: &[u8], expected: &[u8], tolerance: u8) {
    let worst = found.iter().zip(expected.iter().cycle()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!(worst <= tolerance, "{:?} is up to {worst} from what it should be", &found[..3]);
}

#[test]
fn pictures_as_people_have_them_decode_alike() {
    // Black above and white below, with red sides that the square leaves out.
    let shade = |y: u32, side: u32| if y < side / 2 { 0 } else { 255 };
    let wide =
        RgbImage::from_fn(128, 64, |x, y| Rgb(if (32..96).contains(&x) { [shade(y, 64); 3] } else { [255, 0, 0] }));
    let mut rotated = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut rotated, 95);
    // One EXIF entry, orientation 6: turn clockwise to view.
    encoder.set_exif_metadata(b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".into()).unwrap();
    encoder.encode_image(&imageops::rotate270(&wide)).unwrap();
    let expected = cropped(&encoded(wide.clone(), ImageFormat::Png)).unwrap();
    assert_eq!([expected[0], expected[3 * 256 - 1]], [0, 255]);
    for bytes in [
        encoded(wide.clone(), ImageFormat::WebP),
        encoded(DynamicImage::from(wide).into_rgb16(), ImageFormat::Png),
        encoded(GrayImage::from_fn(200, 200, |_, y| Luma([shade(y, 200)])), ImageFormat::Jpeg),
        encoded(RgbaImage::from_fn(64, 64, |_, y| Rgba([0, 0, 0, 255 - shade(y, 64)])), ImageFormat::Png),
        rotated,
    ] {
        assert_near(&cropped(&bytes).unwrap(), &expected, 11);
        assert!(cropped(&bytes[..bytes.len() * 3 / 4]).is_err());
    }
}

#[test]
fn the_size_follows_most_pictures() {
    for (sizes, expected) in [
        (&[[96, 128], [96, 128], [128, 96]][..], [48, 64]),
        (&[[320, 180]], [64, 40]),
        (&[[28, 28], [28, 28], [300, 300]], [28, 28]),
        (&[[10, 10]], [20, 20]),
        (&[[10, 400]], [16, 64]),
    ] {
        let files: Vec<_> =
            sizes.iter().map(|&[width, height]| encoded(noise(width, height), ImageFormat::Png)).collect();
        assert_eq!(load(&files, None, false).unwrap().size, expected);
    }
}

#[test]
fn a_picture_of_another_shape_is_kept_whole_unless_it_is_cropped() {
    // Grey, with a red mark near the top.
    let tall = RgbImage::from_fn(33, 99, |x, y| {
        Rgb(if (9..24).contains(&x) && (3..15).contains(&y) { [255, 0, 0] } else { [90; 3] })
    });
    let files = [encoded(tall, ImageFormat::Png)];
    let whole = load(&files, Some([33, 33]), false).unwrap();
    let at = |x: usize, y: usize| &whole.levels(0)[3 * (33 * y + x)..][..3];
    assert_eq!((at(16, 3), at(2, 3), whole.reshaped), (&[255, 0, 0][..], &[90; 3][..], 1));
    assert_near(load(&files, Some([33, 33]), true).unwrap().levels(0), &[90], 0);
}

#[test]
fn enlarged_pixel_art_is_read_as_its_own_pixels() {
    for [width, height] in [[16, 16], [24, 20], [96, 80]] {
        let art = noise(width, height);
        let enlarged = |times: u32| imageops::resize(&art, times * width, times * height, FilterType::Nearest);
        let files = [8, 3, 8].map(|times| encoded(enlarged(times), ImageFormat::Png));
        let folder = load(&files, None, false).unwrap();
        assert!(folder.is_pixel_art && (0..3).all(|picture| folder.levels(picture) == art.as_raw()));
        if width < 64 {
            let doubled = load(&files, Some([width, height].map(|side| 2 * side as usize)), false).unwrap();
            assert!(doubled.levels(0) == enlarged(2).as_raw());
        }
    }
}

#[test]
fn wide_gamuts_are_converted() {
    // sRGB's (200, 60, 40) in each space, by the matrices and curves of CSS Color 4.
    for (profile, stored) in
        [(ColorProfile::new_adobe_rgb(), [173, 62, 45]), (ColorProfile::new_display_p3(), [185, 71, 50])]
    {
        let (picture, mut png, mut jpeg) = (RgbImage::from_pixel(16, 16, Rgb(stored)), Vec::new(), Vec::new());
        let (mut png_encoder, mut jpeg_encoder) =
            (PngEncoder::new(&mut png), JpegEncoder::new_with_quality(&mut jpeg, 100));
        png_encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
        jpeg_encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
        picture.write_with_encoder(png_encoder).unwrap();
        picture.write_with_encoder(jpeg_encoder).unwrap();
        assert_near(&cropped(&png).unwrap(), &[200, 60, 40], 2);
        assert_near(&cropped(&jpeg).unwrap(), &[200, 60, 40], 3);
    }
}

#[test]
fn inks_are_read_through_their_profile() {
    // A press whose cyan prints a grey, which no formula would guess, and whose magenta and yellow print nothing.
    let light = |corner: usize| [[1.0, 0.1842][corner / 8], 0.0][corner % 2];
    let corner = |corner| [0.9642, 1.0, 0.8249].map(|white: f32| (32768.0 * white * light(corner)) as u16);
    let straight = |channels: usize| LutStore::Store16([0, u16::MAX].repeat(channels));
    let mut press = ColorProfile::default();
    (press.color_space, press.pcs, press.profile_class) =
        (DataColorSpace::Cmyk, DataColorSpace::Xyz, ProfileClass::OutputDevice);
    press.lut_a_to_b_perceptual = Some(LutWarehouse::Lut(LutDataType {
        num_input_channels: 4,
        num_output_channels: 3,
        num_clut_grid_points: 2,
        matrix: Matrix3d::IDENTITY,
        num_input_table_entries: 2,
        num_output_table_entries: 2,
        input_table: straight(4),
        clut_table: LutStore::Store16((0..16).flat_map(corner).collect()),
        output_table: straight(3),
        lut_type: LutType::Lut16,
    }));
    for layout in [jpeg_encoder::ColorType::Cmyk, jpeg_encoder::ColorType::CmykAsYcck] {
        for (inks, grey) in [([255, 0, 0, 0], 119), ([0, 255, 0, 0], 255)] {
            let mut bytes = Vec::new();
            let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 100);
            encoder.add_icc_profile(&press.encode().unwrap()).unwrap();
            encoder.encode(&inks.repeat(256), 16, 16, layout).unwrap();
            assert_near(&cropped(&bytes).unwrap(), &[grey], 4);
        }
    }
}

#[test]
fn a_broken_huge_or_foreign_picture_is_named() {
    let mut huge = Vec::new();
    png::Encoder::new(&mut huge, 20_000, 20_000).write_header().unwrap().write_chunk(png::chunk::IDAT, &[]).unwrap();
    let files = [Vec::new(), huge, b"\0\0\0\x18ftypheic\0\0\0\0mif1heic".into(), b"GIF89a".into()];
    let error = load(&files, None, false).err().unwrap().to_string();
    for part in
        ["0.png: it is empty", "1.png: it is 20000×20000, and the limit is", "2.png: it is HEIC", "3.png: it is GIF"]
    {
        assert!(error.contains(part), "{error}");
    }
}
