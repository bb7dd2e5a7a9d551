//! What release 0.1.0 wrote still opens, and its summed pictures are drawn again.

use crate::Shell;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/version-1");

fn redraw(shell: &Shell, picture: &str, model: &str) -> String {
    shell.run(&format!("sample|--from|{FIXTURES}/{picture}.png|--model|{FIXTURES}/{model}.safetensors|--out|again.png"))
}

#[test]
fn every_summed_picture_is_drawn_again_within_one_grey_level() {
    let shell = Shell::new();
    let of_scenes =
        ["placed", "summed-sheet", "or-and-box", "dpmpp", "feynman-kac", "best-of"].map(|it| (it, "scenes"));
    for (picture, model) in of_scenes.into_iter().chain([("labels", "labels")]) {
        assert!(!redraw(&shell, picture, model).contains("differ"), "{picture}");
        let (before, after) = (image::open(format!("{FIXTURES}/{picture}.png")).unwrap(), shell.picture("again.png"));
        let before = before.into_rgb8();
        assert_eq!(before.dimensions(), after.dimensions(), "{picture}");
        let largest = before.iter().zip(after.iter()).map(|(before, after)| before.abs_diff(*after)).max();
        assert!(largest <= Some(1), "{picture} is off by {largest:?}");
    }
}

#[test]
fn a_grounded_picture_opens_with_a_note_and_a_mixture_opens_whole() {
    let shell = Shell::new();
    assert!(redraw(&shell, "grounded", "scenes").contains("the picture may differ"));
    shell.run(&format!("sample|a AND b|--model|{FIXTURES}/mixture.json|--count|5|--steps|20|--out|points.csv"));
    assert_eq!(shell.read("points.csv").split(|&byte| byte == b'\n').count(), 7);
}
