//! The figures that `sample` exports.

use image::AnimationDecoder;
use image::codecs::png::PngDecoder;
use image::imageops::{FilterType, crop_imm, resize};

use crate::Shell;

const SAMPLE: &str = "sample|glasses AND NOT hat|--model|faces|--steps|5|--seed|3";

/// Whether `part` is somewhere in `figure`, pixel for pixel.
fn contains(figure: &image::RgbImage, part: &image::RgbImage) -> bool {
    let is_at =
        |x, y| part.enumerate_pixels().all(|(dx, dy, pixel)| figure.get_pixel_checked(x + dx, y + dy) == Some(pixel));
    figure.enumerate_pixels().any(|(x, y, _)| is_at(x, y))
}

#[test]
fn a_picture_is_exported_at_any_scale_and_with_captions() {
    let shell = Shell::new();
    shell.run(&format!("{SAMPLE}|--count|2|--out|plain"));
    shell.run(&format!("{SAMPLE}|--scale|2.5|--out|smooth.png"));
    shell.run(&format!("{SAMPLE}|--scale|3|--count|2|--captions|--out|sheet.png"));
    assert_eq!(shell.picture("smooth.png").dimensions(), (40, 40));
    for name in ["plain/0003.png", "plain/0004.png"] {
        assert!(contains(&shell.picture("sheet.png"), &resize(&shell.picture(name), 48, 48, FilterType::Nearest)));
    }
    assert!(shell.picture("sheet.png").height() >= 48 + 3 * 16);
    shell.run("sample|--from|smooth.png|--out|again.png");
    assert!(shell.read("again.png") == shell.read("plain/0003.png"));
    shell.refuses(&format!("{SAMPLE}|--scale|0|--out|no.png"), "--scale must be");
}

#[test]
fn the_animation_and_the_why_view_end_on_the_picture() {
    let shell = Shell::new();
    shell.run(&format!("{SAMPLE}|--best-of|3|--out|face.png|--animation|film.png|--why|why.png"));
    let film = PngDecoder::new(std::io::Cursor::new(shell.read("film.png"))).unwrap().apng().unwrap();
    let frames = film.into_frames().collect_frames().unwrap();
    let noisy =
        |frame: usize| image::DynamicImage::from(crop_imm(frames[frame].buffer(), 0, 0, 16, 16).to_image()).into_rgb8();
    let face = shell.picture("face.png");
    assert!(frames.len() == 5 && noisy(4) == face && noisy(0) != face);
    assert!(contains(&shell.picture("film.png"), &face) && contains(&shell.picture("why.png"), &face));
}
