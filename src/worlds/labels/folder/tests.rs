use std::fs;
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use tempfile::{TempDir, tempdir};

use super::{Catalogue, Folder, decode};
use crate::random::Random;
use crate::training::examples::Examples;

const NAMES: [&str; 4] = ["a.png", "b.PNG", "more/café au lait.png", "more/d.png"];
const CLEAN: &str = "file,hat,hair\na.png,yes,brown\nb.PNG,no,red\nmore/café au lait.png,yes,red\nmore/d.png,no,\n";

fn folder(names: &[&str]) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, level) in names.iter().zip((0..).step_by(50)) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        RgbImage::from_pixel(20, 20, Rgb([level; 3])).save_with_format(path, ImageFormat::Png).unwrap();
    }
    folder
}

/// Each label, with the pictures that have it; or the whole message.
fn summary(folder: &Path, table: Option<&Path>) -> String {
    match Catalogue::read(folder, table) {
        Ok(found) => {
            found.labels.iter().zip(&found.members).map(|(label, members)| format!("{label}{members:?}")).collect()
        }
        Err(error) => format!("{error:#}"),
    }
}

fn read(table: impl AsRef<[u8]>) -> String {
    let folder = folder(&NAMES);
    fs::write(folder.path().join("labels.csv"), table).unwrap();
    summary(folder.path(), Some(&folder.path().join("labels.csv")))
}

#[test]
fn tables_as_people_save_them_read_as_the_clean_one() {
    let lines: Vec<_> = CLEAN.lines().collect();
    let each_line = |change: &dyn Fn(usize, &str) -> String| -> String {
        lines.iter().enumerate().map(|(index, line)| change(index, line) + "\n").collect()
    };
    for table in [
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\n\n,,\n"),
        format!("My pictures, sorted by hand\n\nExported;today\n{}", CLEAN.replace(',', ";")),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace("yes", "TRUE").replace("no", "False"),
        CLEAN.replace("yes", "1").replace("no", "-1"),
        CLEAN.replace("yes", "1.0").replace("no", "0"),
        CLEAN.replace("yes", "WAHR").replace("no", "FALSCH"),
        CLEAN.replace("yes", "x").replace("no", ""),
        CLEAN.replace("no,red", "no,Red").replace("no,\n", "no,N/A\n"),
        CLEAN.replace('é', "e\u{301}"),
        CLEAN.replace("no,red", "no.,ｒｅｄ."),
        CLEAN.replace("more/", "more\\"),
        CLEAN.replace("more/", "").replace("b.PNG", "./B.png"),
        CLEAN.replace("more/", "C:/pictures/more/"),
        CLEAN.replace(".png", "").replace(".PNG", ""),
        CLEAN.replace("no,\n", "no"),
        [0, 4, 2, 3, 1, 0, 2].map(|index| lines[index]).join("\n"),
        each_line(&|_, line| format!(",{line},,")),
        each_line(&|_, line| format!("\"{}\"", line.replace(',', "\", \""))),
        each_line(&|index, line| if index == 0 { format!(",{line}") } else { format!("{index},{line}") }),
        each_line(&|_, line| line.rsplit(',').collect::<Vec<_>>().join(",").replace("file", "file_name")),
    ] {
        assert_eq!(read(&table), "brown[0]hat[0, 2]red[1, 2]", "{table:?}");
    }
    let utf16: Vec<_> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16), read(CLEAN));
}

#[test]
fn shared_words_and_numbers_take_their_columns_name() {
    let table = "f,hair,eyes,class\na,brown,brown,0\nb,red,blue,1\nd,red,blue,2\n";
    assert_eq!(read(table), "blue[1, 2]class 0[0]class 1[1]class 2[2]eyes brown[0]hair brown[0]red[1, 2]");
}

#[test]
fn what_is_ambiguous_or_wrong_names_its_row() {
    for (table, parts) in [
        (CLEAN.replace("b.PNG", "gone.png"), ["row 3", "gone.png"]),
        (CLEAN.replace("a.png", "gone.png"), ["row 2", "gone.png"]),
        (CLEAN.replace('\n', "\r\n\r\n").replace("b.PNG", "gone.png"), ["row 5", "gone.png"]),
        (CLEAN.replace("a.png", "gone"), ["row 2", "gone"]),
        (CLEAN.replace("no,red", "maybe,red"), ["row 3", "maybe"]),
        (CLEAN.replace("no,red", ",red"), ["row 3", "nothing under \"hat\""]),
        (CLEAN.replace("no,red", "no,red,curly"), ["row 3", "no heading"]),
        (CLEAN.replace("b.PNG", ""), ["row 3", "names no picture"]),
        (CLEAN.replace("b.PNG", "a.png"), ["rows 2 and 3", "hat"]),
        (CLEAN.replace("file,hat,hair\n", ""), ["row 1", "no header"]),
        (CLEAN.replace("hair", "Hat"), ["two columns", "hat"]),
        ("file\na.png\n".into(), ["no row names a picture", "first column"]),
    ] {
        let message = read(&table);
        assert!(parts.iter().all(|part| message.contains(part)), "{table:?} gave {message}");
    }
    assert!(read(b"file,hat\na.png,yes\ncaf\xe9.png,no").contains("row 3 is not UTF-8"));

    let twins = folder(&["x/a.png", "y/a.png"]);
    fs::write(twins.path().join("metadata.csv"), "file_name,hat\na.png,yes\n").unwrap();
    assert!(summary(twins.path(), None).contains("row 2: \"a.png\" could be \"x/a.png\" or \"y/a.png\""));
}

#[test]
fn folders_are_labels_and_litter_is_not() {
    let pets = folder(&["all/Cat/a.JPG", "all/Cat/black/b.png", "all/dog/c.webp"]);
    for litter in ["all/Cat/._a.JPG", ".DS_Store", "all/dog/notes.txt"] {
        fs::write(pets.path().join(litter), "no picture").unwrap();
    }
    assert_eq!(summary(pets.path(), None), "black[1]cat[0, 1]dog[2]");
    let catalogue = Catalogue::read(pets.path(), None).unwrap();
    assert_eq!(catalogue.unseen_pairs(), [[0, 2], [1, 2]]);
    assert!(catalogue.notes[0].contains("notes.txt") && catalogue.notes[1].contains("\"all\""));

    let loaded = Folder::load(catalogue, None).unwrap();
    assert_eq!(loaded.size, 20);
    for seed in 0..100 {
        let example = loaded.draw(&mut Random::new(&[seed]));
        let picture = (example.pixels[0] * 255.0 / 50.0).round() as usize;
        assert!(example.condition.summary.iter().all(|&(label, _)| loaded.catalogue.truths(picture)[label]));
    }
    assert!(summary(folder(&["a.png"]).path(), None).contains("sort them into sub-folders"));
}

fn decoded(bytes: &[u8]) -> anyhow::Result<Vec<u8>> {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("renamed.png"), bytes).unwrap();
    decode::square(&folder.path().join("renamed.png"), 16)
}

fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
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
    encoder.encode_image(&image::imageops::rotate270(&wide)).unwrap();
    let expected = decoded(&encoded(wide.clone(), ImageFormat::Png)).unwrap();
    assert_eq!([expected[0], expected[3 * 256 - 1]], [0, 255]);
    for bytes in [
        encoded(wide.clone(), ImageFormat::WebP),
        encoded(DynamicImage::from(wide).into_rgb16(), ImageFormat::Png),
        encoded(GrayImage::from_fn(200, 200, |_, y| Luma([shade(y, 200)])), ImageFormat::Jpeg),
        encoded(RgbaImage::from_fn(64, 64, |_, y| Rgba([0, 0, 0, 255 - shade(y, 64)])), ImageFormat::Png),
        rotated,
    ] {
        assert!(decoded(&bytes).unwrap().iter().zip(&expected).all(|(a, b)| a.abs_diff(*b) < 12));
        assert!(decoded(&bytes[..bytes.len() * 3 / 4]).is_err());
    }
}

#[test]
fn a_broken_or_huge_picture_is_named() {
    let pets = folder(&["cat/a.png", "dog/b.png", "dog/c.png"]);
    fs::write(pets.path().join("dog/b.png"), "").unwrap();
    let mut huge = Vec::new();
    png::Encoder::new(&mut huge, 20_000, 20_000).write_header().unwrap().write_chunk(png::chunk::IDAT, &[]).unwrap();
    fs::write(pets.path().join("dog/c.png"), huge).unwrap();
    let error = Folder::load(Catalogue::read(pets.path(), None).unwrap(), Some(16)).err().unwrap().to_string();
    assert!(error.contains("b.png") && error.contains("c.png: it is 20000×20000, and the limit is"), "{error}");
}
