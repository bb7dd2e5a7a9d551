//! Pictures with words beside them, for people to look at.

use image::imageops::{self, FilterType};

use crate::picture::{MARK, Picture};

const LINE_HEIGHT: usize = 16;
const INK: u8 = 32;
const PAPER: u8 = 255;
/// Between the parts of a figure, and around it.
pub const MARGIN: usize = 6;

pub fn blank(width: usize, height: usize) -> Picture {
    Picture { width: width.max(1), rgb: vec![PAPER; 3 * width.max(1) * height] }
}

fn paste(page: &mut Picture, part: &Picture, [left, top]: [usize; 2]) {
    for (y, line) in part.rgb.chunks_exact(3 * part.width).enumerate() {
        page.rgb[3 * ((top + y) * page.width + left)..][..line.len()].copy_from_slice(line);
    }
}

pub fn scaled_side(side: usize, scale: f32) -> usize {
    ((side as f32 * scale).round() as usize).max(1)
}

/// At a whole scale, each pixel becomes a sharp square.
pub fn scaled(picture: &Picture, scale: f32) -> Picture {
    let [width, height] = [picture.width, picture.height()].map(|side| scaled_side(side, scale) as u32);
    let source = image::RgbImage::from_raw(picture.width as u32, picture.height() as u32, picture.rgb.clone());
    let filter = if scale.fract() == 0.0 { FilterType::Nearest } else { FilterType::CatmullRom };
    let rgb = imageops::resize(&source.expect("a picture fills its size"), width, height, filter).into_raw();
    Picture { width: width as usize, rgb }
}

/// Side by side from the left, with their tops level.
pub fn row(parts: &[Picture], gap: usize) -> Picture {
    let width = parts.iter().map(|part| part.width + gap).sum::<usize>().saturating_sub(gap);
    let mut page = blank(width, parts.iter().map(Picture::height).max().unwrap_or(0));
    parts.iter().fold(0, |left, part| {
        paste(&mut page, part, [left, 0]);
        left + part.width + gap
    });
    page
}

/// One under another, from the top.
pub fn column(parts: &[Picture], gap: usize) -> Picture {
    let height = parts.iter().map(|part| part.height() + gap).sum::<usize>().saturating_sub(gap);
    let mut page = blank(parts.iter().map(|part| part.width).max().unwrap_or(0), height);
    parts.iter().fold(0, |top, part| {
        paste(&mut page, part, [0, top]);
        top + part.height() + gap
    });
    page
}

/// A column of parts, with a margin around it.
pub fn page(parts: &[Picture]) -> Picture {
    let body = column(parts, MARGIN);
    let mut page = blank(body.width + 2 * MARGIN, body.height() + 2 * MARGIN);
    paste(&mut page, &body, [MARGIN; 2]);
    page
}

fn glyph(letter: char) -> &'static unifont::Glyph {
    unifont::get_glyph(letter).or(unifont::get_glyph(char::REPLACEMENT_CHARACTER)).expect("the font has that glyph")
}

pub fn width_of(text: &str) -> usize {
    text.chars().map(|letter| glyph(letter).get_width()).sum()
}

/// Breaks between words where it can, and within one that is wider than a line.
fn lines(text: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split_whitespace() {
        let last = lines.last_mut().expect("there is a line");
        if !last.is_empty() && width_of(last) + width_of(" ") + width_of(word) <= width {
            last.push(' ');
        } else if !last.is_empty() {
            lines.push(String::new());
        }
        for letter in word.chars() {
            match lines.last_mut().filter(|last| width_of(last) + glyph(letter).get_width() <= width) {
                Some(last) => last.push(letter),
                None => lines.push(letter.into()),
            }
        }
    }
    lines
}

/// Lines of text, `width` pixels wide.
pub fn text(text: &str, width: usize) -> Picture {
    let width = width.max(LINE_HEIGHT);
    let lines = lines(text, width);
    let mut page = blank(width, LINE_HEIGHT * lines.len());
    for (line, top) in lines.iter().zip((0..).step_by(LINE_HEIGHT)) {
        line.chars().map(glyph).fold(0, |left, glyph| {
            let pixels = (0..LINE_HEIGHT).flat_map(|y| (0..glyph.get_width()).map(move |x| (x, y)));
            for (x, y) in pixels.filter(|&(x, y)| glyph.get_pixel(x, y)) {
                page.rgb[3 * ((top + y) * width + left + x)..][..3].fill(INK);
            }
            left + glyph.get_width()
        });
    }
    page
}

/// Rows of pictures, each with its name on the left.
pub fn named_rows(rows: &[(String, Vec<Picture>)]) -> Picture {
    const MAX_NAME_WIDTH: usize = 208;
    let width = rows.iter().map(|(name, _)| width_of(name)).max().unwrap_or(0).min(MAX_NAME_WIDTH);
    let draw = |(name, cells): &(String, Vec<Picture>)| row(&[text(name, width), row(cells, 2)], MARGIN);
    column(&rows.iter().map(draw).collect::<Vec<_>>(), 2)
}

/// An animated PNG of frames of one size. It rests on the last, which is also what a viewer of stills shows.
pub fn animation(frames: &[Picture]) -> Vec<u8> {
    const FRAMES_A_SECOND: u16 = 8;
    let (mut bytes, (last, earlier)) = (Vec::new(), frames.split_last().expect("there is a frame"));
    let mut encoder = png::Encoder::new(&mut bytes, last.width as u32, last.height() as u32);
    encoder.set_color(png::ColorType::Rgb);
    let write = || {
        encoder.add_itxt_chunk(MARK[0].into(), MARK[1].into())?;
        encoder.set_animated(frames.len() as u32, 0)?;
        encoder.set_sep_def_img(true)?;
        encoder.set_frame_delay(1, FRAMES_A_SECOND)?;
        let mut writer = encoder.write_header()?;
        [last].into_iter().chain(earlier).try_for_each(|frame| writer.write_image_data(&frame.rgb))?;
        writer.set_frame_delay(2, 1)?;
        writer.write_image_data(&last.rgb)?;
        writer.finish()
    };
    write().expect("the frames have one size, and memory takes any write");
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_wraps_between_words_and_any_script_leaves_ink() {
        assert_eq!(lines("red cube AND cylinders", 8 * 8), ["red cube", "AND", "cylinder", "s"]);
        assert_eq!(lines("帽子 шляпа", 40), ["帽子", "шляпа"]);
        let drawn = ["a", "b", "帽", "ш"].map(|letter| text(letter, 16));
        assert!(drawn.iter().all(|it| it.rgb.contains(&INK) && drawn.iter().filter(|other| *other == it).count() == 1));
    }

    #[test]
    fn a_whole_scale_keeps_pixels_sharp() {
        let picture = Picture { width: 2, rgb: vec![1, 2, 3, 200, 100, 0] };
        assert_eq!(
            scaled(&picture, 2.0),
            Picture { width: 4, rgb: [1, 2, 3, 1, 2, 3, 200, 100, 0, 200, 100, 0].repeat(2) }
        );
    }
}
