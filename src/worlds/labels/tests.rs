use image::{Rgb, RgbImage};

use super::catalogue::Catalogue;
use super::examples::Labelled;
use super::folder::Folder;
use super::nearness::Nearness;
use super::variation::Variety;
use super::vocabulary::Labels;
use crate::expression::parse;
use crate::networks::Alphabet;
use crate::picture::Picture;
use crate::random::Random;
use crate::sampling::Method;
use crate::training::examples::Examples;
use crate::vocabulary::{Request, Vocabulary};

/// Twenty pictures of 16×16 in each sub-folder. `level` is given the sub-folder's place, and a pixel's `x`.
fn folder(names: &[&str], level: impl Fn(usize, u32, &mut Random) -> u8) -> Folder {
    let (root, random) = (tempfile::tempdir().unwrap(), &mut Random::new(&[]));
    for (place, name) in names.iter().enumerate() {
        std::fs::create_dir_all(root.path().join(name)).unwrap();
        for index in 0..20 {
            let picture = RgbImage::from_fn(16, 16, |x, _| Rgb([level(place, x, random); 3]));
            picture.save(root.path().join(format!("{name}/{index}.png"))).unwrap();
        }
    }
    Folder::load(Catalogue::read(root.path(), None, &[]).unwrap(), None, false).unwrap()
}

/// Dark noise in the first sub-folder, and lighter in each next.
fn noise(place: usize, _: u32, random: &mut Random) -> u8 {
    (80 * place + random.below(80)) as u8
}

#[test]
fn an_and_that_no_picture_had_is_noted() {
    let labels = folder(&["cat", "cat/black", "dog"], noise).catalogue.vocabulary();
    let labels: Labels = serde_json::from_str(&serde_json::to_string(&labels).unwrap()).unwrap();
    let request = Request { method: Method::Logic, seed: 0, alphabet: labels.alphabet(), is_tiled: false };
    let notes = |text| labels.plan(&parse(text, &*labels.reader()).unwrap(), request).unwrap().notes;
    for text in ["cat AND dog", "black OR (cat AND dog)", "NOT (NOT cat OR NOT dog)"] {
        assert!(notes(text)[0].ends_with("write cat OR dog"), "{text}");
    }
    for text in ["cat AND black", "cat OR dog", "cat AND NOT dog", "cat AND cat", "cat IN (0, 0, 0.5, 1) AND dog"] {
        assert_eq!(notes(text), [""; 0], "{text}");
    }
}

#[test]
fn a_label_typed_without_its_hyphen_or_space_is_suggested() {
    let labels = Labels::new(["long sleeve", "shirt", "skirt", "t-shirt"].map(String::from).into());
    for (typed, meant) in
        [("tshirt", "\"t-shirt\""), ("tshirts", "\"t-shirt\""), ("longsleeve", "long sleeve"), ("shrit", "shirt")]
    {
        assert_eq!(parse(typed, &*labels.reader()).unwrap_err().suggestion.as_deref(), Some(meant));
    }
}

#[test]
fn variations_suit_the_pictures() {
    let variety = |level: fn(usize, u32, &mut Random) -> u8| Variety::suiting(&folder(&["a", "b"], level));
    std::assert_matches!(variety(noise), Variety { mirrors: true, warps: 0.1.. });
    let stripe_at_one_side = |place, x, _: &mut Random| if [3, 11][place] <= x && x < [6, 14][place] { 255 } else { 0 };
    assert_eq!(variety(stripe_at_one_side), Variety::default());
}

#[test]
fn an_example_is_a_training_picture_with_its_label_or_says_how_it_was_varied() {
    let folder = folder(&["train/a", "train/b", "test/a"], noise);
    let originals: Vec<_> = (0..folder.catalogue.training).map(|picture| folder.picture(picture)).collect();
    let no_room = Alphabet { summary: 2, token: 0, tokens: 0 };
    for alphabet in [None, Some(no_room)] {
        let (data, mut varied) = (Labelled::new(&folder, alphabet), 0);
        for seed in 0..100 {
            let example = data.draw(&mut Random::new(&[seed]));
            let label = (example.pixels[0] * 255.0 / 80.0 + 1e-3) as usize;
            assert!(label < 2 && example.condition.summary.iter().all(|&(index, _)| index == label || index >= 2));
            assert_eq!(example.probe.holds, example.probe.condition.summary[0].0 == label);
            assert_eq!(no_room.spells(&example.condition), originals.contains(&example.pixels));
            varied += usize::from(!no_room.spells(&example.condition));
        }
        assert_eq!(varied > 50, alphabet.is_none());
    }
}

#[test]
fn copies_are_told_from_new_and_from_blurred_pictures() {
    for names in [&["train", "test"][..], &["all"]] {
        let folder = folder(names, |_, _, random| random.bits() as u8);
        let copies = |level: &dyn Fn(usize, usize) -> u8| {
            let sample = |picture| Picture { width: 16, rgb: (0..768).map(|at| level(picture, at)).collect() };
            Nearness::of(&(0..10).map(sample).collect::<Vec<_>>(), &folder).copies
        };
        assert!(copies(&|picture, at| folder.levels(picture)[at].saturating_add(20)));
        assert!(copies(&|picture, at| folder.levels(picture)[at / 48 * 48 + 47 - at % 48]), "mirrored");
        assert!(!copies(&|picture, at| Random::new(&[picture as u64, at as u64 / 3]).bits() as u8));
        assert!(!copies(&|_, _| 128));
    }
}
