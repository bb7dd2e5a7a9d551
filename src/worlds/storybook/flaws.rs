//! Pictures with the flaws that guided sampling leaves. A network that has seen only sound pictures hands such a flaw
//! on from step to step; one that has learned to mend them does not.
//!
//! A flawed picture is a weighted mean of a few scenes that disagree, as a network's prediction is.

use super::caption::{Caption, Count, Thing};
use super::kinds::{Kind, pick, weighted};
use super::render::render;
use super::scene::{SIZE, Scene, anywhere};
use crate::random::Random;

const VERSIONS: usize = 6;

/// The scene with one flaw or two. Mending them gives the scene.
pub fn render_flawed(caption: &Caption, scene: &Scene, random: &mut Random) -> Vec<f32> {
    let versions = versions(caption, scene, random);
    let weights = [0; VERSIONS].map(|_| random.between(0.6, 1.4));
    let (total, mut mean) = (weights.iter().sum::<f32>(), vec![0.0; 3 * SIZE * SIZE]);
    for (version, weight) in versions.iter().zip(weights) {
        mean.iter_mut().zip(render(version)).for_each(|(mean, value)| *mean += weight / total * value);
    }
    mean
}

pub(super) fn versions(caption: &Caption, scene: &Scene, random: &mut Random) -> Vec<Scene> {
    let mut versions = vec![scene.clone(); VERSIONS];
    let is_counted = |thing: &&Thing| caption.mentions.iter().any(|it| it.fits(thing) && it.count != Count::Several);
    let counted: Vec<_> = scene.things.iter().filter(is_counted).copied().collect();
    for _ in 0..1 + weighted(&[2, 1], random) {
        random.shuffle(&mut versions);
        match weighted(&[4, 3 * counted.len().min(1), 4 * scene.things.len().min(1)], random) {
            0 => add_blob(&mut versions, &counted, random),
            1 => add_ghost(&mut versions, pick(&counted, random), random),
            _ => wear(&mut versions, caption, pick(&scene.things, random), random),
        }
    }
    versions
}

/// Something that a network might take the thing for: another kind in its paint, or itself a cell away.
fn confused(thing: Thing, random: &mut Random) -> Thing {
    let mut kinds = std::iter::repeat_with(|| Kind::random(random));
    let other = kinds.find(|kind| kind.facts().flies == thing.kind.facts().flies).expect("there is no end of kinds");
    let kind = if random.chance(0.7) { other } else { thing.kind };
    let corner =
        thing.corner.map(|cell| cell + weighted(&[1, if kind == other { 4 } else { 1 }, 1], random) as i32 - 1);
    Thing { kind, colour: thing.colour.filter(|_| thing.colour != kind.facts().held_out), corner }
}

/// What is left of a thing that never settled on a kind and a place.
fn add_blob(versions: &mut [Scene], named: &[Thing], random: &mut Random) {
    let kind = Kind::random(random);
    let stranger = Thing { kind, colour: random.chance(0.5).then(|| kind.random_colour(random)), corner: [0, 0] };
    let like = if !named.is_empty() && random.chance(0.5) { pick(named, random) } else { stranger };
    let Some(blob) = anywhere(like, &versions[0], random) else { return };
    versions[..3 + random.below(VERSIONS - 2)].iter_mut().for_each(|it| it.things.push(confused(blob, random)));
}

/// One more of a thing than was asked for, and fainter than the others.
fn add_ghost(versions: &mut [Scene], thing: Thing, random: &mut Random) {
    let Some(ghost) = anywhere(thing, &versions[0], random) else { return };
    versions[..2 + random.below(VERSIONS - 2)].iter_mut().for_each(|it| it.things.push(ghost));
}

/// A thing that is faint, or blended with others. If it is named, little of it need be left.
fn wear(versions: &mut [Scene], caption: &Caption, thing: Thing, random: &mut Random) {
    let (most, fading) = (if caption.names(&thing) { VERSIONS - 1 } else { VERSIONS / 2 }, random.uniform());
    for version in &mut versions[..1 + random.below(most)] {
        version.things.retain(|other| *other != thing);
        version.things.extend((!random.chance(fading)).then(|| confused(thing, random)));
    }
}
