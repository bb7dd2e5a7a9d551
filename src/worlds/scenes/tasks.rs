//! Seeded tasks. Each is read off a scene that the renderer could draw, so each can be satisfied.

use serde::Serialize;

use super::claim::Claim;
use super::description::{Description, Relation};
use crate::expression::Expression;
use crate::random::Random;
use crate::worlds::scenes::scene::{MAX_OBJECTS, Object, Scene};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// object at (x, y)
    Positions,
    /// red cube at (x, y)
    Placed,
    /// red cube
    Unplaced,
    /// red cube left of blue sphere
    Relations,
}

pub struct Task {
    pub expression: Expression,
    /// The scene that it was read off.
    pub witness: Scene,
    /// Objects that it names.
    pub objects: usize,
}

fn describe(object: &Object) -> Description {
    Description { colour: Some(object.colour), shape: Some(object.shape) }
}

/// A scene in which no description fits two objects.
fn distinct_scene(count: usize, random: &mut Random) -> Scene {
    loop {
        let scene = Scene::with_count(count, random);
        let is_new = |index| scene.objects[..index].iter().all(|other| !other.fits(describe(&scene.objects[index])));
        if (0..count).all(is_new) {
            return scene;
        }
    }
}

/// True relations between `count` different pairs of a scene's objects.
fn relations(count: usize, random: &mut Random) -> Task {
    let fewest = (2..).find(|objects| objects * (objects - 1) / 2 >= count).expect("pairs grow without bound");
    let witness = distinct_scene(fewest + random.below(MAX_OBJECTS + 1 - fewest), random);
    let mut pairs: Vec<_> = (0..witness.objects.len()).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
    random.shuffle(&mut pairs);
    pairs.truncate(count);
    let objects = (0..witness.objects.len()).filter(|index| pairs.as_flattened().contains(index)).count();
    let relate = |mut pair: [usize; 2]| {
        random.shuffle(&mut pair);
        let [subject, object] = pair.map(|index| &witness.objects[index]);
        let true_ones: Vec<_> =
            Relation::ALL.into_iter().filter(|it| it.holds(subject.centre, object.centre)).collect();
        Claim::Related(describe(subject), true_ones[random.below(true_ones.len())], describe(object))
    };
    Task { expression: all(pairs.into_iter().map(relate)), witness, objects }
}

fn all(concepts: impl Iterator<Item = Claim>) -> Expression {
    Expression::all(concepts.map(|claim| crate::worlds::scenes::scene::vocabulary().concept(claim).into()).collect())
}

impl Family {
    pub fn task(self, concepts: usize, random: &mut Random) -> Task {
        let (witness, concept): (_, fn(&Object) -> Claim) = match self {
            Self::Positions => {
                (Scene::with_count(concepts, random), |it| Claim::Placed(Description::default(), it.centre))
            }
            Self::Placed => (Scene::with_count(concepts, random), |it| Claim::Placed(describe(it), it.centre)),
            Self::Unplaced => (distinct_scene(concepts, random), |it| Claim::Object(describe(it))),
            Self::Relations => return relations(concepts, random),
        };
        Task { expression: all(witness.objects.iter().map(concept)), witness, objects: concepts }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluation::suite::Cell;
    use crate::worlds::scenes::truth::holds;

    #[test]
    fn every_task_has_its_number_of_concepts_and_holds_of_its_witness() {
        for Cell { family, concepts, .. } in Cell::all(None) {
            for seed in 0..200 {
                let task = family.task(concepts, &mut Random::new(&[seed]));
                assert_eq!(task.expression.concepts().len(), concepts);
                assert!(holds(&task.expression, &task.witness.objects), "{:?}", task.expression);
            }
        }
    }
}
