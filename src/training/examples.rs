//! What training asks of a source of pictures, and the scenes as one.

use crate::concept::{Concept, Description, Relation};
use crate::random::Random;
use crate::worlds::scenes::render::render;
use crate::worlds::scenes::scene::{self, Object, Scene};

pub struct Example {
    /// `None` one time in ten, which trains the unconditional.
    pub concept: Option<Concept>,
    /// RGB, from 0 to 1.
    pub pixels: Vec<f32>,
    /// The ground truth, where there is any.
    pub objects: Vec<Object>,
}

/// A picture, and concepts to ask about it.
pub struct Described {
    pub pixels: Vec<f32>,
    pub concepts: Vec<Concept>,
}

pub trait Examples {
    /// A concept first, and then a picture given that it holds.
    fn draw(&self, random: &mut Random) -> Example;

    /// `count` concepts: ones that hold, where there are enough. They may repeat.
    fn with_concepts(&self, count: usize, random: &mut Random) -> Described;

    /// `count` concepts that hold together in some picture.
    fn concepts(&self, count: usize, random: &mut Random) -> Vec<Concept>;
}

/// Scenes, rendered as they are needed.
pub struct Scenes;

impl Examples for Scenes {
    fn draw(&self, random: &mut Random) -> Example {
        let (concept, scene) = scene::training_example(random);
        Example { concept, pixels: render(&scene, scene::SIZE), objects: scene.objects }
    }

    fn with_concepts(&self, count: usize, random: &mut Random) -> Described {
        let scene = Scene::random(random);
        let concepts = (0..count).map(|_| truth(&scene.objects, random)).collect();
        Described { pixels: render(&scene, scene::SIZE), concepts }
    }

    fn concepts(&self, count: usize, random: &mut Random) -> Vec<Concept> {
        let scene = Scene::with_count(2 + random.below(scene::MAX_OBJECTS - 1), random);
        (0..count).map(|_| truth(&scene.objects, random)).collect()
    }
}

fn truth(objects: &[Object], random: &mut Random) -> Concept {
    let pick = |random: &mut Random| {
        let object = objects[random.below(objects.len())];
        let Description { colour, shape } = scene::random_description(random);
        (Description { colour: colour.and(Some(object.colour)), shape: shape.and(Some(object.shape)) }, object.centre)
    };
    let kind = random.below(10);
    loop {
        let ((subject, at), (object, other)) = (pick(random), pick(random));
        let relation = Relation::ALL[random.below(Relation::ALL.len())];
        match kind {
            0..3 => return Concept::Placed(subject, at),
            5.. if relation.holds(at, other) => return Concept::Related(subject, relation, object),
            5.. if objects.len() > 1 => {}
            _ => return Concept::Object(subject),
        }
    }
}
