//! What a scene holds, and the prior over scenes.

use super::description::Description;
use super::naming::Scenes;
pub use super::statement::{Object, distance};
use crate::concept::Point;
use crate::random::Random;

/// The width and height of a picture, in the units of its geometry. The judge reads a pixel to the unit.
pub const SIZE: usize = 64;
pub const COLOURS: [&str; 6] = ["red", "green", "blue", "yellow", "purple", "cyan"];
pub const SHAPES: [&str; 3] = ["cube", "sphere", "cylinder"];
/// Where centres lie, on both axes. Every object is then wholly inside the picture.
pub const RANGE: [f32; 2] = [0.15, 0.85];
/// The least distance between two centres. At it, one object hides at most a sliver of another.
pub const MIN_SEPARATION: f32 = 0.23;
/// The mean number of objects that fall, before scenes with overlaps are thrown away. About half as many are left.
const DENSITY: f32 = 4.5;
/// The most objects in the scene that a task of relations is read off.
pub const MAX_OBJECTS: usize = 5;
/// The most centres that random placement readily finds room for.
pub const MAX_PLACEABLE: usize = 10;

pub fn vocabulary() -> Scenes {
    Scenes { colours: COLOURS.map(String::from).into(), shapes: SHAPES.map(String::from).into(), range: RANGE }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub objects: Vec<Object>,
}

impl Scene {
    /// A draw from the prior: objects fall independently, and a scene is kept if it has some and none are too close.
    /// Objects in one part of the picture then say nothing about another part, which is what summing scores assumes.
    pub fn random(random: &mut Random) -> Self {
        Self::first_sound(|| scattered(random))
    }

    /// A draw from the prior, given that the object is there.
    pub fn around(object: Object, random: &mut Random) -> Self {
        Self { objects: vec![object] }.with_others(|_| true, random)
    }

    /// A draw from the prior, given these objects and that `is_allowed` holds of all the others.
    pub fn with_others(self, is_allowed: impl Fn(&Object) -> bool, random: &mut Random) -> Self {
        Self::first_sound(|| {
            let mut others = scattered(random);
            others.retain(|other| is_allowed(other) && self.objects.iter().all(|own| are_apart(own, other)));
            [&self.objects[..], &others].concat()
        })
    }

    /// `count` objects, at most [`MAX_PLACEABLE`], with independent colours and shapes.
    pub fn with_count(count: usize, random: &mut Random) -> Self {
        let looks: Vec<_> = (0..count).map(|_| random_look(random)).collect();
        let placed = looks.into_iter().zip(separated_centres(count, random));
        Self { objects: placed.map(|((colour, shape), centre)| Object { colour, shape, centre }).collect() }
    }

    fn first_sound(draw: impl FnMut() -> Vec<Object>) -> Self {
        let is_sound = |objects: &Vec<Object>| !objects.is_empty() && !any_pair(objects, |a, b| !are_apart(a, b));
        Self { objects: std::iter::repeat_with(draw).find(is_sound).expect("it never ends") }
    }
}

fn are_apart(first: &Object, second: &Object) -> bool {
    distance(first.centre, second.centre) >= MIN_SEPARATION
}

/// A Poisson process (by Knuth's product of uniform numbers), whose objects may overlap.
fn scattered(random: &mut Random) -> Vec<Object> {
    let (mut objects, mut product) = (Vec::new(), random.uniform() * DENSITY.exp());
    while product > 1.0 {
        let (colour, shape) = random_look(random);
        objects.push(Object { colour, shape, centre: random_point(random) });
        product *= random.uniform();
    }
    objects
}

fn random_look(random: &mut Random) -> (usize, usize) {
    (random.below(COLOURS.len()), random.below(SHAPES.len()))
}

pub fn random_point(random: &mut Random) -> Point {
    [random.between(RANGE[0], RANGE[1]), random.between(RANGE[0], RANGE[1])]
}

/// `count` centres, each uniform over the part of [`RANGE`] that is [`MIN_SEPARATION`] from those before it.
///
/// # Panics
/// If `count` is above [`MAX_PLACEABLE`].
pub fn separated_centres(count: usize, random: &mut Random) -> Vec<Point> {
    const TRIES: usize = 100;
    assert!(count <= MAX_PLACEABLE, "there is room for {MAX_PLACEABLE} objects, not {count}");
    let mut centres = Vec::with_capacity(count);
    while centres.len() < count {
        let free = (0..TRIES)
            .map(|_| random_point(random))
            .find(|&candidate| centres.iter().all(|&centre| distance(centre, candidate) >= MIN_SEPARATION));
        match free {
            Some(centre) => centres.push(centre),
            None => centres.clear(),
        }
    }
    centres
}

fn any_pair<T>(items: &[T], test: impl Fn(&T, &T) -> bool) -> bool {
    items.iter().enumerate().any(|(i, a)| items.iter().enumerate().any(|(j, b)| i != j && test(a, b)))
}

pub fn random_description(random: &mut Random) -> Description {
    let (colour, shape) = (Some(random.below(COLOURS.len())), Some(random.below(SHAPES.len())));
    match random.below(100) {
        0..60 => Description { colour, shape },
        60..73 => Description { colour, shape: None },
        73..86 => Description { colour: None, shape },
        _ => Description::default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn centres_are_in_range_and_apart() {
        let mut random = Random::new(&[2]);
        for count in (0..=MAX_PLACEABLE).cycle().take(110) {
            let centres = separated_centres(count, &mut random);
            assert_eq!(centres.len(), count);
            assert!(centres.as_flattened().iter().all(|value| (RANGE[0]..=RANGE[1]).contains(value)));
            assert!(!any_pair(&centres, |&a, &b| distance(a, b) < MIN_SEPARATION));
        }
    }

    /// What makes positions compose: knowing of one object is the same as finding it there.
    #[test]
    fn adding_others_to_an_object_is_conditioning_the_prior_on_it() {
        let random = &mut Random::new(&[3]);
        let centre = [0.4, 0.5];
        let mean = |counts: Vec<usize>| counts.iter().sum::<usize>() as f32 / counts.len() as f32;
        let has_it = |scene: &Scene| scene.objects.iter().any(|object| distance(object.centre, centre) < 0.05);
        let found = std::iter::repeat_with(|| Scene::random(random)).filter(has_it).take(3000);
        let found = mean(found.map(|scene| scene.objects.len()).collect());
        let planted = (0..3000).map(|_| Scene::around(Object { colour: 0, shape: 0, centre }, random).objects.len());
        let planted = mean(planted.collect());
        assert!((found - planted).abs() < 0.08 && (2.0..3.0).contains(&found), "{found} and {planted}");
    }
}
