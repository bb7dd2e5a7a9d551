use std::f32::consts::TAU;

use super::distortions::*;
use super::*;
use crate::random::Random;
use crate::worlds::scenes::scene::{COLOURS, SHAPES, Scene, distance};

/// Whether the picture reads as just these objects, each centred to within a pixel.
fn reads_as(picture: &[f32], objects: &[Object]) -> bool {
    let reading = read(picture);
    let found = |object: &Object| {
        let alike = |read: &&Object| (read.colour, read.shape) == (object.colour, object.shape);
        reading.objects.iter().filter(alike).any(|read| distance(read.centre, object.centre) * (SIZE as f32) < 1.0)
    };
    reading.well_formed() && reading.objects.len() == objects.len() && objects.iter().all(found)
}

/// How many of `count` scenes, of one to eight objects, are misread once changed.
fn misread_scenes(count: usize, change: impl Fn(&[f32], &mut Random) -> Picture) -> usize {
    let mut random = Random::new(&[1]);
    let misread = |index: &usize| {
        let Scene { objects } = Scene::with_count(1 + index % 8, &mut random);
        !reads_as(&change(&draw(&objects), &mut random), &objects)
    };
    (0..count).filter(misread).count()
}

/// Every colour in every shape, each at a random place.
fn for_every_object(mut check: impl FnMut(Object, &mut Random)) {
    let mut random = Random::new(&[2]);
    for colour in 0..COLOURS.len() {
        for shape in 0..SHAPES.len() {
            check(Object { colour, shape, ..lone_object(&mut random) }, &mut random);
        }
    }
}

/// Something is there, and it is no object.
#[track_caller]
fn assert_rejected(picture: &[f32]) {
    let reading = read(picture);
    assert!(reading.objects.is_empty() && !reading.malformed.is_empty(), "{reading:?}");
}

fn flaws(picture: &[f32]) -> Vec<Flaw> {
    read(picture).malformed.iter().map(|malformed| malformed.flaw).collect()
}

#[test]
fn reads_rendered_scenes() {
    assert_eq!(misread_scenes(240, |picture, _| rounded(picture)), 0);
}

#[test]
#[ignore = "the published measurement; it takes half a minute"]
fn reads_five_thousand_rendered_scenes() {
    let misread =
        [misread_scenes(5000, |picture, _| picture.to_vec()), misread_scenes(5000, |picture, _| rounded(picture))];
    println!("misread of 5000, exact and in 8 bits: {misread:?}");
    assert!(misread.iter().all(|&count| count <= 25));
}

#[test]
fn reads_soft_vivid_noisy_and_slightly_bent_scenes() {
    assert_eq!(misread_scenes(16, |picture, _| blurred(picture, 0.9)), 0);
    assert_eq!(misread_scenes(16, |picture, _| contrasted(picture, 0.8)), 0);
    assert_eq!(misread_scenes(16, |picture, _| contrasted(picture, 1.8)), 0);
    assert_eq!(misread_scenes(16, |picture, _| saturated(picture, 1.5)), 0);
    assert_eq!(misread_scenes(16, |picture, random| noisy(picture, 0.03, random)), 0);
    assert_eq!(misread_scenes(16, |picture, random| wobbled(picture, 0.5, random)), 0);
}

#[test]
fn reads_objects_of_slightly_wrong_size_with_every_other_fault_too() {
    for_every_object(|object, random| {
        for size in [0.85, 1.15] {
            let bent = wobbled(&zoomed(&draw(&[object]), object.centre, size), 0.4, random);
            let picture = noisy(&contrasted(&blurred(&bent, 0.5), 1.3), 0.02, random);
            assert!(reads_as(&picture, &[object]), "{object:?} at {size}: {:?}", read(&picture));
        }
    });
}

#[test]
fn rejects_two_colours_mixed_or_side_by_side() {
    for_every_object(|object, random| {
        for colour in 0..object.colour {
            let (ours, theirs) = (draw(&[object]), draw(&[Object { colour, ..object }]));
            assert_rejected(&half_and_half(&ours, &theirs));
            assert!(!flaws(&spliced(&ours, &theirs, object.centre, random.below(2))).is_empty());
        }
    });
}

#[test]
fn rejects_two_shapes_mixed() {
    for_every_object(|object, _| {
        let other = Object { shape: (object.shape + 1) % SHAPES.len(), ..object };
        assert_eq!(flaws(&half_and_half(&draw(&[object]), &draw(&[other]))), [Flaw::MixedShape]);
    });
}

#[test]
fn rejects_two_objects_fused() {
    for_every_object(|object, random| {
        for colour in [object.colour, (object.colour + 1) % COLOURS.len()] {
            let (angle, apart) = (random.between(0.0, TAU), random.between(0.06, 0.11));
            let centre = [object.centre[0] + apart * angle.cos(), object.centre[1] + apart * angle.sin()];
            let other = Object { colour, centre, ..lone_object(random) };
            assert!(!flaws(&draw(&[object, other])).is_empty(), "{object:?} with {other:?}");
        }
    });
}

#[test]
fn rejects_blobs() {
    for_every_object(|object, random| {
        assert_rejected(&gaussian_blob(object, random));
        assert_rejected(&shapeless_blob(object, random));
        assert_rejected(&blurred(&shapeless_blob(object, random), 1.0));
        assert_rejected(&flat_disc(object));
    });
}

#[test]
fn rejects_melted_faint_grey_and_far_too_small_or_large_objects() {
    for_every_object(|object, random| {
        let picture = draw(&[object]);
        assert_eq!(flaws(&blurred(&picture, 2.0)), [Flaw::Blurred]);
        assert_eq!(flaws(&half_and_half(&picture, &draw(&[]))), [Flaw::Faint]);
        assert_rejected(&wobbled(&picture, 2.0, random));
        assert_rejected(&saturated(&picture, 0.0));
        assert_rejected(&zoomed(&picture, object.centre, 0.65));
        assert_rejected(&zoomed(&picture, object.centre, 1.4));
    });
}

#[test]
fn one_blob_spoils_a_picture_of_good_objects() {
    let good = Object { colour: 0, shape: 0, centre: [0.2, 0.5] };
    let blob = gaussian_blob(Object { centre: [0.75, 0.5], ..good }, &mut Random::new(&[3]));
    let reading = read(&spliced(&draw(&[good]), &blob, [0.5, 0.5], 0));
    assert_eq!(reading.objects.len(), 1);
    assert!(!reading.well_formed());
}

#[test]
fn finds_nothing_in_blank_pictures_and_does_not_accept_them() {
    let flat = |value| vec![value; SIZE * SIZE * 3];
    for picture in [draw(&[]), noisy(&draw(&[]), 0.03, &mut Random::new(&[4])), flat(0.0), flat(0.5), flat(1.0)] {
        let reading = read(&picture);
        assert_eq!(reading, Reading::default());
        assert!(!reading.well_formed());
    }
}

#[test]
fn rejects_noise_floods_and_values_that_are_not_numbers() {
    let mut random = Random::new(&[5]);
    assert_rejected(&noisy(&draw(&[]), 0.5, &mut random));
    assert_rejected(&[0.9, 0.1, 0.1].repeat(SIZE * SIZE));
    let mut broken = draw(&[lone_object(&mut random)]);
    broken[100] = f32::NAN;
    assert_rejected(&broken);
}
