//! What a scene holds, the prior over scenes, and labelled draws from it.

pub use super::statement::{Object, distance};
use crate::concept::{Concept, Description, Point, Relation, Vocabulary};
use crate::random::Random;

/// The width and height of a picture, in the units of its geometry. The judge reads a pixel to the unit.
pub const SIZE: usize = 64;
pub const COLOURS: [&str; 6] = ["red", "green", "blue", "yellow", "purple", "cyan"];
pub const SHAPES: [&str; 3] = ["cube", "sphere", "cylinder"];
/// Where centres lie, on both axes. Every object is then wholly inside the picture.
pub const RANGE: [f32; 2] = [0.15, 0.85];
/// The least distance between two centres. At it, one object hides at most a sliver of another.
pub const MIN_SEPARATION: f32 = 0.23;
/// The most objects in a scene from the prior.
pub const MAX_OBJECTS: usize = 5;
/// The most centres that random placement readily finds room for.
pub const MAX_PLACEABLE: usize = 10;

pub fn vocabulary() -> Vocabulary {
    Vocabulary::Scenes {
        colours: COLOURS.map(String::from).into(),
        shapes: SHAPES.map(String::from).into(),
        range: RANGE,
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub objects: Vec<Object>,
}

impl Scene {
    /// A draw from the prior: one to [`MAX_OBJECTS`] objects, every count as likely as any other.
    pub fn random(random: &mut Random) -> Self {
        Self::with_count(random_count(random), random)
    }

    /// `count` objects, at most [`MAX_PLACEABLE`], with independent colours and shapes.
    pub fn with_count(count: usize, random: &mut Random) -> Self {
        Self::place(&random_looks(count, random), random)
    }

    fn place(looks: &[Look], random: &mut Random) -> Self {
        let placed = looks.iter().zip(separated_centres(looks.len(), random));
        Self { objects: placed.map(|(&(colour, shape), centre)| Object { colour, shape, centre }).collect() }
    }
}

/// A colour and a shape: an object that has no place yet.
type Look = (usize, usize);

fn random_count(random: &mut Random) -> usize {
    1 + random.below(MAX_OBJECTS)
}

fn random_looks(count: usize, random: &mut Random) -> Vec<Look> {
    (0..count).map(|_| (random.below(COLOURS.len()), random.below(SHAPES.len()))).collect()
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
            .map(|_| [random.between(RANGE[0], RANGE[1]), random.between(RANGE[0], RANGE[1])])
            .find(|&candidate| centres.iter().all(|&centre| distance(centre, candidate) >= MIN_SEPARATION));
        match free {
            Some(centre) => centres.push(centre),
            None => centres.clear(),
        }
    }
    centres
}

/// Whether two different objects fit the descriptions and stand in the relation.
pub fn any_related(objects: &[Object], subject: Description, relation: Relation, object: Description) -> bool {
    any_pair(objects, |a, b| a.fits(subject) && b.fits(object) && relation.holds(a.centre, b.centre))
}

fn any_pair<T>(items: &[T], test: impl Fn(&T, &T) -> bool) -> bool {
    items.iter().enumerate().any(|(i, a)| items.iter().enumerate().any(|(j, b)| i != j && test(a, b)))
}

/// A label, or none, and a scene from the prior given that the label holds.
///
/// The label is drawn first, so it is a predicate and says nothing else about the scene. Only then is the product of
/// two conditionals their conjunction.
pub fn training_example(random: &mut Random) -> (Option<Concept>, Scene) {
    match random.below(100) {
        0..10 => (None, Scene::random(random)),
        10..30 => {
            let description = random_description(random);
            let (centre, scene) = given_placed(description, random);
            (Some(Concept::Placed(description, centre)), scene)
        }
        30..58 => {
            let description = random_description(random);
            (Some(Concept::Object(description)), given_object(description, random))
        }
        _ => {
            let (subject, object) = (random_description(random), random_description(random));
            let relation = Relation::ALL[random.below(Relation::ALL.len())];
            (Some(Concept::Related(subject, relation, object)), given_related(subject, relation, object, random))
        }
    }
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

/// A scene with n objects is n times as likely to have one at a given point, so the count is size-biased.
fn given_placed(description: Description, random: &mut Random) -> (Point, Scene) {
    loop {
        let (count, chosen) = (random_count(random), random.below(MAX_OBJECTS));
        if chosen < count {
            let mut scene = Scene::with_count(count, random);
            let object = &mut scene.objects[chosen];
            object.colour = description.colour.unwrap_or(object.colour);
            object.shape = description.shape.unwrap_or(object.shape);
            return (object.centre, scene);
        }
    }
}

fn given_object(description: Description, random: &mut Random) -> Scene {
    loop {
        let looks = random_looks(random_count(random), random);
        if looks.iter().any(|&(colour, shape)| description.fits(colour, shape)) {
            return Scene::place(&looks, random);
        }
    }
}

fn given_related(subject: Description, relation: Relation, object: Description, random: &mut Random) -> Scene {
    loop {
        let looks = random_looks(random_count(random), random);
        // Nearly all draws fail on their looks, before the cost of placing them.
        if any_pair(&looks, |a, b| subject.fits(a.0, a.1) && object.fits(b.0, b.1)) {
            let scene = Scene::place(&looks, random);
            if any_related(&scene.objects, subject, relation, object) {
                return scene;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn examples() -> Vec<(Option<Concept>, Scene)> {
        let mut random = Random::new(&[1]);
        (0..6000).map(|_| training_example(&mut random)).collect()
    }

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

    #[test]
    fn every_label_holds_and_the_kinds_come_in_their_shares() {
        let (examples, mut counts) = (examples(), [0.0; 4]);
        for (label, Scene { objects }) in &examples {
            let (kind, holds) = match *label {
                None => (0, true),
                Some(Concept::Placed(wanted, at)) => (1, objects.iter().any(|o| o.fits(wanted) && o.centre == at)),
                Some(Concept::Object(wanted)) => (2, objects.iter().any(|o| o.fits(wanted))),
                Some(Concept::Related(a, relation, b)) => (3, any_related(objects, a, relation, b)),
                Some(Concept::Label(_)) => panic!("scenes have no plain labels"),
            };
            assert!(holds && (1..=MAX_OBJECTS).contains(&objects.len()), "{label:?} of {objects:?}");
            counts[kind] += 1.0;
        }
        for (count, share) in counts.into_iter().zip([0.1, 0.2, 0.28, 0.42]) {
            assert!((count / examples.len() as f32 - share).abs() < 0.02, "{counts:?}");
        }
    }

    /// The expected means follow from Bayes' rule on a count that is uniform on 1 to 5.
    #[test]
    fn a_label_says_no_more_about_the_count_than_its_truth_implies() {
        let examples = examples();
        let assert_mean_count = |expected: f32, chosen: fn(Option<Concept>) -> bool| {
            let counts: Vec<_> = examples.iter().filter(|e| chosen(e.0)).map(|e| e.1.objects.len()).collect();
            let mean = counts.iter().sum::<usize>() as f32 / counts.len() as f32;
            assert!((mean - expected).abs() < 0.15, "{mean} is not {expected}");
        };
        assert_mean_count(3.0, |label| label.is_none());
        assert_mean_count(55.0 / 15.0, |label| matches!(label, Some(Concept::Placed(..))));
        assert_mean_count(3.62, |label| {
            matches!(label, Some(Concept::Object(Description { colour: Some(_), shape: Some(_) })))
        });
    }
}
